package replay

import (
	"io"
	"net/http"
	"strconv"

	"revenant/index"
	"revenant/internal/mediatype"
	"revenant/replay/internal/address"
	"revenant/replay/internal/api"
	"revenant/replay/internal/incoming"
	"revenant/replay/internal/rewrite"
)

// serveCapture sends the capture that the resolver chose. If it returns an error, nothing has been
// sent.
func (x *exchange) serveCapture(result *index.Resolved) error {
	c := &result.Capture
	response, err := x.view().Read(x.r.Context(), *c)
	if err != nil {
		return err
	}
	body := payloadOf(response)
	defer body.close()
	page := x.page(c)
	out := &reply{w: x.w, status: response.Status, header: x.replyHeader(c, response, page)}
	if out.status == http.StatusProxyAuthRequired {
		out.status = http.StatusForbidden // A browser would think that this proxy had sent the 407, and show no page.
	}
	if m, isBody := x.messageOfBody(c); isBody {
		return x.sendMailBody(m, out)
	}
	if result.Condition == index.Partial {
		out.header.Set("Revenant-Fragment", "only part of this file was captured")
	}
	if response.Status == http.StatusPartialContent {
		if err := x.assemble(c, response, body, out); err != nil {
			return err
		}
	}
	if body.reach != nil {
		return x.sendStored(c, body, out)
	}

	if x.wantsPlayer(c, page, body, out) {
		return x.sendPlayer(c, page, out)
	}

	transform, err := x.chooseTransform(c, response.Get("Content-Type"), body, &page)
	if err != nil {
		return err
	}
	if x.modifier != address.Identity {
		transform.callback = result.Callback
	}
	out.header["Content-Type"] = nil // This keeps net/http from guessing a type.
	if transform.contentType != "" {
		out.header.Set("Content-Type", transform.contentType)
	}
	if !transform.changesBytes() {
		return x.sendStored(c, body, out)
	}
	return x.sendTransformed(c, body, &transform, page, out)
}

// sendTransformed sends a payload that is changed on its way.
func (x *exchange) sendTransformed(c *index.Capture, body *payload, t *transform, page rewrite.Page, out *reply) error {
	write := func(w io.Writer) error { return t.write(w, body, page) }
	if x.compresses(c, body, t) {
		write = gzipped(write)
		t.version += " gzip"
		out.header.Set("Content-Encoding", "gzip")
	}
	if page.Banner && mediatype.IsPage(t.mime) {
		x.w.Header().Add("Vary", "accept-language")
	}
	setValidators(out.header, c, body, x.runID+t.version)
	if x.answeredByPrecondition(out) {
		return nil
	}
	return x.send(out, write)
}

// forwardedHeaderSize leaves room for the fields that are set later within 4 KiB. By default, nginx answers
// 502 in place of a response whose header is longer.
const forwardedHeaderSize = 3400

// replyHeader returns the archived header, made safe to replay, with Memento's and our own fields.
func (x *exchange) replyHeader(c *index.Capture, response *index.Response, page rewrite.Page) http.Header {
	header := rewrite.Header(response.Fields, page)
	x.setContentPolicy(header, c)
	x.setRobotsTag(header, c)
	x.exposeHeaders(header)
	x.passCookies(header, response.Fields, &page)
	header.Set("Memento-Datetime", c.Time.Format(http.TimeFormat))
	base := x.home()
	if x.visit.Way == address.Path && x.homeAddress == "" {
		base = incoming.Base(x.r)
	}
	header["Link"] = append([]string{api.Links(base, x.visit.Collection, c)}, header["Link"]...)
	if x.options.isBehindProxy && x.visit.Way != address.Proxy {
		rewrite.FitHeader(header, forwardedHeaderSize)
	}
	return header
}

// assemble replaces the payload of an archived 206 response with its whole file, as far as that was
// captured.
func (x *exchange) assemble(c *index.Capture, archived *index.Response, body *payload, out *reply) error {
	file, err := x.gatherPieces(c, archived)
	if err != nil {
		return err
	}
	out.status = http.StatusOK
	if file == nil {
		return nil
	}
	body.close()
	*body = payload{body: file, size: file.size, coding: body.coding}
	if file.reach(0) == file.size {
		out.header.Del("Revenant-Fragment")
		return nil
	}
	body.reach = file.reach
	body.firstPiece = file.all[0].start
	return nil
}

// sendStored sends a payload as it was archived, or the range of it that was asked for.
func (x *exchange) sendStored(c *index.Capture, body *payload, out *reply) error {
	if body.coding != "" {
		out.header.Set("Content-Encoding", body.coding)
	}
	setValidators(out.header, c, body, "")
	if x.isSameForEveryone(c, out.header) {
		out.header.Set("Cache-Control", "public, no-cache")
	}
	if x.answeredByPrecondition(out) {
		return nil
	}
	part := byteRange{0, body.size}
	if out.status == http.StatusOK {
		out.header.Set("Accept-Ranges", "bytes")
		var isPart bool
		part, isPart = body.choosePart(x.r, out.header)
		if isPart && part.isEmpty() {
			out.status = http.StatusRequestedRangeNotSatisfiable
			out.header.Set("Content-Range", "bytes */"+strconv.FormatInt(body.size, 10))
			out.header.Del("Content-Encoding")
			return x.send(out, nil)
		}
		if isPart {
			out.status = http.StatusPartialContent
			out.header.Set("Content-Range", part.contentRange(body.size))
		}
	}
	out.header.Set("Content-Length", strconv.FormatInt(part.end-part.start, 10))
	return x.send(out, func(w io.Writer) error { return body.copyPart(w, part) })
}
