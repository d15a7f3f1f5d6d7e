package replay

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"revenant/index"
	"revenant/index/warc"
	"revenant/internal/charset"
	"revenant/internal/clean"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
	"revenant/replay/internal/jsonp"
	"revenant/replay/internal/rewrite"
)

// A transform is what is done to a payload on its way to the client.
type transform struct {
	contentType string // the Content-Type to send
	mime        string // the media type to treat the payload as
	charset     charset.Charset
	cleaning    clean.Options

	decodes  bool // the content coding must be removed, since the client does not accept it
	cleans   bool // advertising or a web archive's toolbar is removed
	rewrites bool // links are rewritten, or the shim is added

	callback index.Callback // of a JSONP reply; it is renamed unless it is zero

	// version stands for everything besides the capture that shapes the result. It goes into the ETag.
	version string
}

func (t *transform) changesBytes() bool {
	return t.decodes || t.cleans || t.rewrites || t.callback != index.Callback{}
}

// chooseTransform decides a payload's type and charset, and whether it must be changed.
func (x *exchange) chooseTransform(c *index.Capture, contentType string, body *payload, page *rewrite.Page) (transform, error) {
	t := transform{contentType: contentType, mime: mediatype.Of(contentType), decodes: !x.acceptsCoding(body.coding)}
	if x.modifier == address.Identity || body.size == 0 {
		return t, nil
	}
	t.correctType(x.expectedType(), x.visit.Key != "")
	needsHead := t.mime == "" || getsCharset(t.mime) || rewrite.Applies(t.mime, *page) || c.Recovered
	if !needsHead {
		return t, nil
	}
	head, err := body.head()
	if err != nil {
		return t, err
	}
	if t.mime == "" {
		t.mime = mediatype.Of(http.DetectContentType(head))
		t.contentType = t.mime
	}
	if x.visit.Way != address.Proxy && t.mime == "text/html" {
		t.correctMedia(head)
	}
	t.cleaning = clean.Options{Wayback: c.Recovered, Ads: x.options.Clean}
	t.cleans = clean.Applies(t.mime, t.cleaning)
	isFetchedData := t.mime == "text/html" && page.Destination == "empty" && !startsAsMarkup(head)
	t.rewrites = rewrite.Applies(t.mime, *page) && !isFetchedData
	if t.rewrites || getsCharset(t.mime) {
		t.charset = charset.Detect(head, t.contentType)
		x.labelCharset(&t)
	}
	if t.rewrites && page.Banner {
		x.labelBanner(page, c)
		if mediatype.IsPage(t.mime) {
			t.version, err = x.addNeighbours(page, c)
		}
	}
	t.version += page.Destination + page.Language
	return t, err
}

// correctType treats a script or a style sheet that its server mislabelled as the type that the
// page expects, if that is known.
func (t *transform) correctType(expected string, hasKey bool) {
	switch {
	case expected == "":
	case isGenericType(t.mime), t.mime == "text/html" && hasKey:
		// A sandboxed page is refused HTML as a style sheet, and no foreign page has a key.
		t.contentType, t.mime = expected, expected
	case t.mime == "text/html":
		// The Content-Type stays, since it keeps a foreign page from loading real HTML as a script.
		t.mime = expected
	}
}

// correctMedia gives a picture, a sound or a font that was labelled as HTML its own type. Rewriting
// would damage it, and browsers refuse to embed HTML from another origin.
func (t *transform) correctMedia(head []byte) {
	sniffed := http.DetectContentType(head)
	family, _, _ := strings.Cut(sniffed, "/")
	isBinary := bytes.IndexByte(head, 0) >= 0 // A text may well start with "BM" or "ID3".
	if isBinary && slices.Contains([]string{"image", "audio", "video", "font"}, family) {
		t.contentType = sniffed
		t.mime = sniffed
	}
}

// write copies the payload to w, decoded, and cleaned and rewritten if t says so.
func (t *transform) write(w io.Writer, body *payload, page rewrite.Page) error {
	var source io.Reader = body
	if body.coding != "" {
		decoded, err := warc.Decode(body, body.coding)
		if err != nil {
			return err
		}
		defer decoded.Close()
		source = decoded
	}
	if t.callback != (index.Callback{}) {
		source = jsonp.Rename(source, t.callback.Captured, t.callback.Asked)
	}
	if t.cleans {
		source = clean.Reader(source, t.mime, t.cleaning)
	}
	if t.rewrites {
		return rewrite.Body(w, source, t.mime, t.charset, page)
	}
	_, err := io.Copy(w, source)
	return err
}

// getsCharset reports whether a type is sent with its detected charset. Style sheets and scripts
// are not, since without one they take the charset of their page, which is a better guess.
func getsCharset(mime string) bool { return mediatype.IsPage(mime) || mime == "text/plain" }

// isGenericType reports whether a type is one that servers gave to any file they did not know.
func isGenericType(mime string) bool {
	return mime == "" || mime == "text/plain" || mime == "application/octet-stream" || mime == "application/x-pointplus"
}

// expectedType returns the type of what a rewritten page is loading, if that is known.
func (x *exchange) expectedType() string {
	switch destination := x.destination.name(); {
	case x.visit.Way == address.Proxy:
		return ""
	case x.modifier == "cs_" || destination == "style":
		return "text/css"
	case x.modifier == "js_" || destination == "script":
		return "text/javascript"
	}
	return ""
}

// labelCharset makes the Content-Type name the charset that the body has.
func (x *exchange) labelCharset(t *transform) {
	label := t.charset.Label
	archived := strings.ToLower(t.contentType)
	hadLabel := strings.Contains(archived, "charset")
	switch {
	case t.charset.Unknown, strings.HasSuffix(archived, "charset="+label):
		return
	case !hadLabel && !getsCharset(t.mime):
		return
	case !hadLabel && t.charset.Declared && !x.r.ProtoAtLeast(1, 1):
		return // The oldest browsers do not recognise a type that has a parameter.
	}
	t.contentType = mediatype.Of(t.contentType) + "; charset=" + label
}

// acceptsCoding reports whether the client can be sent a content coding. A client that sends no
// Accept-Encoding is assumed to know none, as is true of old browsers, unless it asked for the
// payload unchanged.
func (x *exchange) acceptsCoding(coding string) bool {
	if coding == "" {
		return true
	}
	accepted, named := x.r.Header["Accept-Encoding"]
	if !named {
		return x.modifier == address.Identity
	}
	wildcard := false
	for item := range strings.SplitSeq(strings.ToLower(strings.Join(accepted, ",")), ",") {
		name, weight, _ := strings.Cut(item, ";")
		quality, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(weight), "q="), 64)
		wanted := err != nil || quality > 0
		switch strings.TrimPrefix(strings.TrimSpace(name), "x-") {
		case coding:
			return wanted
		case "*":
			wildcard = wanted
		}
	}
	return wildcard
}

// startsAsMarkup tells real HTML from the JSON and scripts that servers often label as HTML.
func startsAsMarkup(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<"))
}
