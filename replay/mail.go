package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"revenant/index"
	"revenant/index/charset"
	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
	"revenant/replay/internal/rewrite"
)

// mailPolicy runs no script and loads only from this server. A new window leaves the sandbox,
// since a link may lead to an archived site.
const mailPolicy = "sandbox allow-popups allow-popups-to-escape-sandbox allow-downloads; default-src 'none'; script-src 'none'; " +
	"img-src 'self' data:; media-src 'self' data:; font-src 'self' data:; style-src 'self' data: 'unsafe-inline'; frame-src 'self'; " +
	"form-action 'none'; base-uri 'none'"

// isMailPage reports whether a path is one of the reader's own pages.
func isMailPage(path string) bool {
	_, part, _, ok := address.ParseMessage(path)
	return path == "/mail" || path == "/mail/" || ok && (part == "" || part == address.MessageThread)
}

// serveMailPart answers for a message's content, and reports whether the path was one of those.
func (h *Handler) serveMailPart(w http.ResponseWriter, r *http.Request, host host, path string) bool {
	id, part, rest, ok := address.ParseMessage(path)
	if !ok || h.options.Public || isMailPage(path) || !isRead(r) {
		return false
	}
	x := &exchange{Handler: h, w: w, r: r, url: path, visit: address.Visit{Way: address.Path, Port: host.port, Labels: h.labels}}
	m, err := h.archive.Message(string(id))
	if err == nil {
		err = x.sendMailPart(&m, part, rest)
	}
	switch {
	case errors.Is(err, index.ErrNoMessage):
		x.problem(http.StatusNotFound, "There is no such message or attachment", "It may have been removed or withheld.")
	case errors.Is(err, index.ErrMessageBlocked):
		x.fail(ErrBlocked)
	case err != nil:
		x.fail(err)
	}
	return true
}

func (x *exchange) sendMailPart(m *index.Message, part, rest string) error {
	switch part {
	case address.MessageBody:
		return x.sendMailBody(m, x.mailReply("text/html"))
	case address.MessageResource, address.MessageLink:
		return x.sendEnclosed(m, urlkey.Normalize(x.r.URL.Query().Get("url")), part == address.MessageLink)
	case address.MessageAttachment:
		number, _, _ := strings.Cut(rest, "/")
		if i := slices.IndexFunc(m.Attachments, func(a index.Attachment) bool { return strconv.Itoa(a.Number) == number }); i >= 0 {
			return x.sendAttachment(&m.Attachments[i])
		}
	}
	return index.ErrNoMessage
}

func (x *exchange) mailReply(mediaType string) *reply {
	header := http.Header{
		"Content-Security-Policy": {mailPolicy + "; frame-ancestors 'self'"}, "X-Content-Type-Options": {"nosniff"}, "Referrer-Policy": {"no-referrer"},
		"X-Dns-Prefetch-Control": {"off"}, "Cache-Control": {"private, no-cache"},
	}
	// A sandboxed body is a stranger to what it embeds. Only the message's id guards that.
	if !isEmbeddable(mediaType) {
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
	}
	return &reply{w: x.w, status: http.StatusOK, header: header}
}

func isEmbeddable(mediaType string) bool {
	family, _, _ := strings.Cut(mediaType, "/")
	return family == "image" || family == "audio" || family == "video" || mediaType == "text/css" || mediaType == "application/octet-stream"
}

func (x *exchange) sendMailBody(m *index.Message, out *reply) error {
	id := address.Message(m.ID)
	body, err := x.archive.MessageBody(x.r.Context(), m, func(a *index.Attachment) string {
		return rewrite.MailBase + id.Attachment(a.Number, "inline")[1:]
	})
	if err != nil {
		return err
	}
	out.header.Set("Content-Type", "text/html; charset=utf-8")
	return x.send(out, func(w io.Writer) error { return rewrite.MailBody(w, bytes.NewReader(body), id) })
}

// messageOfBody returns the message whose body a wayback path asks for, which needs its images.
func (x *exchange) messageOfBody(c *index.Capture) (*index.Message, bool) {
	if c.Message == "" || x.visit.Way != address.Path || x.modifier == address.Identity || !mediatype.IsPage(c.MIME) {
		return nil, false
	}
	m, err := x.archive.Message(c.Message) // without it, the body is served as any page is
	return &m, err == nil && !slices.ContainsFunc(m.Attachments, func(a index.Attachment) bool { return a.Capture.Cursor() == c.Cursor() })
}

func (x *exchange) sendAttachment(a *index.Attachment) error {
	response, err := x.archive.Read(x.r.Context(), a.Capture)
	if err != nil {
		return err
	}
	body := &payload{body: response.Body, size: response.Size, coding: response.Coding}
	defer body.close()
	out := x.mailReply(a.Capture.MIME)
	out.header.Set("Content-Type", cmp.Or(response.Get("Content-Type"), "application/octet-stream"))
	out.header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.Name}))
	return x.sendStored(&a.Capture, body, out)
}

// sendEnclosed serves what was captured with a message. A link to anything else leads to the
// archive's nearest capture.
func (x *exchange) sendEnclosed(m *index.Message, url string, isLink bool) error {
	if x.url = url; x.archive.Blocked(url) {
		return ErrBlocked
	}
	c, found, err := x.archive.Enclosed(m, url)
	if err != nil {
		return err
	}
	if found && c.Status/100 == 2 {
		return x.sendEnclosedCapture(m, &c)
	}
	detail := url + " was not captured with this message."
	if found {
		detail = fmt.Sprintf("%s was not captured: when the message was archived, its server answered %d %s.", url, c.Status, http.StatusText(c.Status))
	}
	if _, _, isWeb := address.SiteOf(url); isLink && isWeb {
		_, err := x.resolver.Resolve(x.r.Context(), Request{URL: url, Date: period.At(m.Date)})
		if !found || !errors.Is(err, ErrNotArchived) {
			redirect(x.w, address.Wayback{Date: period.Timestamp(m.Date), URL: url}.Path(), http.StatusFound)
			return nil
		}
	}
	x.problem(http.StatusNotFound, "Not captured", detail)
	return nil
}

func (x *exchange) sendEnclosedCapture(m *index.Message, c *index.Capture) error {
	response, err := x.archive.Read(x.r.Context(), *c)
	if err != nil {
		return err
	}
	body := &payload{body: response.Body, size: response.Size, coding: response.Coding}
	defer body.close()
	head, err := body.head()
	if err != nil {
		return err
	}
	p := plan{contentType: response.Get("Content-Type"), mime: c.MIME}
	if isVague(p.mime) && x.expectedType() == "text/css" {
		p.mime = "text/css"
	} else if p.mime == "" {
		p.mime = mediatype.Of(http.DetectContentType(head))
	}
	out := x.mailReply(p.mime)
	out.header.Set("Content-Type", p.mime)
	// The page that frames this one is sandboxed, and so matches no frame-ancestors.
	out.header.Set("Content-Security-Policy", mailPolicy)
	if !mediatype.IsPage(p.mime) && !isEmbeddable(p.mime) && p.mime != "text/plain" { // no viewer of documents works in a sandbox
		out.header.Set("Content-Disposition", "attachment")
	}
	cs := charset.Detect(head, p.contentType)
	if strings.HasPrefix(p.mime, "text/") && !cs.Unknown {
		out.header.Set("Content-Type", p.mime+"; charset="+cs.Label)
	}
	return x.send(out, func(w io.Writer) error {
		decoded, err := warc.Decode(body, body.coding)
		if err != nil {
			return err
		}
		defer decoded.Close()
		return rewrite.Enclosed(w, decoded, address.Message(m.ID), c.URL, p.mime, cs)
	})
}
