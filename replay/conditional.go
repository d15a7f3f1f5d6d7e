package replay

import (
	"hash/fnv"
	"net/http"
	"strconv"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

// setValidators sets the ETag and Last-Modified, and makes the browser check them before it reuses
// a response. The same address may give another capture after the date is changed, a source is
// added or a block is set. The version tells apart the forms in which one capture is sent.
func setValidators(header http.Header, c *index.Capture, body *payload, version string) {
	tag := fnv.New64a()
	// The size changes when a block takes a message's subject out of the page of another.
	tag.Write([]byte(c.Cursor() + c.Digest + version + strconv.FormatInt(body.size, 10)))
	header.Set("Etag", `"`+strconv.FormatUint(tag.Sum64(), 36)+`"`)
	header.Set("Cache-Control", "private, no-cache")
	if header.Get("Last-Modified") == "" {
		header.Set("Last-Modified", c.Time.Format(http.TimeFormat))
	}
}

// isSameForEveryone reports whether a shared cache may keep a stored payload. It must still ask before
// each use, so a block takes effect at once. The content host is left out because its pages have no
// sandbox, and caches take its name for the UI's.
func (x *exchange) isSameForEveryone(c *index.Capture, header http.Header) bool {
	isOpenToAll := x.options.Public && x.options.Password == "" && !c.Private && c.Message == ""
	isPersonal := x.visit.Key != "" || len(header["Set-Cookie"]) > 0
	return isOpenToAll && !isPersonal && !x.host.isContent && !isProxied(x.r)
}

// precondition returns the status that the request's conditions call for, or 0 (RFC 9110, 13.2.2).
func (x *exchange) precondition(header http.Header) int {
	asked := x.r.Header
	etag, modified := header.Get("Etag"), header.Get("Last-Modified")
	if !isUnchanged(asked, etag, modified) {
		return http.StatusPreconditionFailed
	}
	if tags := asked.Get("If-None-Match"); tags != "" {
		if listsTag(strings.ReplaceAll(tags, "W/", ""), etag) {
			return http.StatusNotModified
		}
		return 0
	}
	order, known := compareDates(modified, asked.Get("If-Modified-Since"))
	// The proxy's date can be set back, so through the proxy an older page is a changed page too.
	isCurrent := order == 0 || order < 0 && x.visit.Way != address.Proxy
	if known && isCurrent {
		return http.StatusNotModified
	}
	return 0
}

// isUnchanged reports whether If-Match holds or, if that was not sent, If-Unmodified-Since.
func isUnchanged(asked http.Header, etag, modified string) bool {
	if tags := asked.Get("If-Match"); tags != "" {
		return listsTag(tags, etag)
	}
	order, known := compareDates(modified, asked.Get("If-Unmodified-Since"))
	return !known || order <= 0
}

func listsTag(list, tag string) bool {
	for listed := range strings.SplitSeq(list, ",") {
		listed = strings.TrimSpace(listed)
		if listed == tag || listed == "*" {
			return true
		}
	}
	return false
}

// compareDates orders two HTTP dates as time.Time.Compare does. The order is not known if either is
// missing or malformed.
func compareDates(modified, asked string) (order int, known bool) {
	if asked == "" {
		return 0, false
	}
	asked, _, _ = strings.Cut(asked, ";") // Netscape adds "; length=1234"
	a, errA := http.ParseTime(modified)
	b, errB := http.ParseTime(asked)
	return a.Compare(b), errA == nil && errB == nil
}

// answeredByPrecondition sends a 304 or a 412 if the request's conditions call for one, and reports
// whether it did.
func (x *exchange) answeredByPrecondition(out *reply) bool {
	if out.status != http.StatusOK || !isRead(x.r) {
		return false
	}
	status := x.precondition(out.header)
	if status == 0 {
		return false
	}
	out.status = status
	out.header.Del("Content-Encoding")
	out.start()
	return true
}
