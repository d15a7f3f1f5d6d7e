package replay

import (
	"io"
	"net/http"
	"strconv"
	"strings"

	"revenant/index"
	"revenant/index/charset"
	"revenant/index/clean"
	"revenant/index/warc"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
	"revenant/replay/internal/rewrite"
)

// A plan is what happens to a payload on its way out.
type plan struct {
	contentType string // to send
	mime        string // to treat it as
	charset     charset.Charset
	cleaning    clean.Options

	decodes, cleans, rewrites bool
	version                   string // of all in the result that the capture does not decide
}

func (p *plan) changesBytes() bool { return p.decodes || p.cleans || p.rewrites }

// planContent decides a payload's type and charset, and whether it must be changed.
func (x *exchange) planContent(c *index.Capture, contentType string, body *payload, page *rewrite.Page) (plan, error) {
	p := plan{contentType: contentType, mime: mediatype.Of(contentType), decodes: !x.acceptsCoding(body.coding)}
	if x.modifier == address.Identity || body.size == 0 {
		return p, nil
	}
	switch expected := x.expectedType(); {
	case expected == "":
	case isVague(p.mime):
		p.contentType, p.mime = expected, expected
	case p.mime == "text/html":
		p.mime = expected // the label stays, since it keeps foreign pages from loading real HTML so
	}
	if p.mime != "" && !isLabelled(p.mime) && !rewrite.Applies(p.mime, *page) && !c.Recovered {
		return p, nil
	}
	head, err := body.head()
	if err != nil {
		return p, err
	}
	if p.mime == "" {
		p.mime = mediatype.Of(http.DetectContentType(head))
		p.contentType = p.mime
	}
	p.cleaning = clean.Options{Wayback: c.Recovered, Ads: x.options.Clean}
	p.cleans, p.rewrites = clean.Applies(p.mime, p.cleaning), rewrite.Applies(p.mime, *page)
	if p.mime == "text/html" && page.Destination == "empty" && !startsAsMarkup(head) {
		p.rewrites = false
	}
	if p.rewrites || isLabelled(p.mime) {
		p.charset = charset.Detect(head, p.contentType)
		x.label(&p)
	}
	if p.rewrites && page.Banner && mediatype.IsPage(p.mime) {
		p.version, err = x.addNeighbours(page, c)
	}
	p.version += page.Destination
	return p, err
}

func (p *plan) write(w io.Writer, body *payload, page rewrite.Page) error {
	var source io.Reader = body
	if body.coding != "" {
		decoded, err := warc.Decode(body, body.coding)
		if err != nil {
			return err
		}
		defer decoded.Close()
		source = decoded
	}
	if p.cleans {
		source = clean.Reader(source, p.mime, p.cleaning)
	}
	if p.rewrites {
		return rewrite.Body(w, source, p.mime, p.charset, page)
	}
	_, err := io.Copy(w, source)
	return err
}

// isLabelled reports whether a type is sent with its detected charset. Style sheets and scripts
// are not: without a label they take their page's, which is a better guess.
func isLabelled(mime string) bool { return mediatype.IsPage(mime) || mime == "text/plain" }

// isVague reports whether a type is one that servers gave to any file they did not know.
func isVague(mime string) bool {
	return mime == "" || mime == "text/plain" || mime == "application/octet-stream" || mime == "application/x-pointplus"
}

// expectedType returns the type of what a rewritten page is loading, if that is known.
func (x *exchange) expectedType() string {
	switch destination := destinationOf(x.r); {
	case x.visit.Way == address.Proxy:
	case x.modifier == "cs_" || destination == "style":
		return "text/css"
	case x.modifier == "js_" || destination == "script":
		return "text/javascript"
	}
	return ""
}

// label makes the Content-Type name the charset that the body has.
func (x *exchange) label(p *plan) {
	label := p.charset.Label
	archived := strings.ToLower(p.contentType)
	hadLabel := strings.Contains(archived, "charset")
	switch {
	case p.charset.Unknown, strings.HasSuffix(archived, "charset="+label):
		return
	case !hadLabel && !isLabelled(p.mime):
		return
	case !hadLabel && p.charset.Declared && !x.r.ProtoAtLeast(1, 1):
		return // the oldest browsers take a type with a parameter for one they do not know
	}
	p.contentType = mediatype.Of(p.contentType) + "; charset=" + label
}

// acceptsCoding reports whether the client can be sent a content coding. One that names none is
// taken to know none, as period browsers do not, unless it asked for the payload unchanged.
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
