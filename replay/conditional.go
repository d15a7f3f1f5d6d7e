package replay

import (
	"hash/fnv"
	"net/http"
	"strconv"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

// setValidators makes the browser ask before it reuses a response, since the same address gives
// another capture once the date is changed, a source added or a block set. The version tells apart
// the forms in which one capture is sent.
func setValidators(header http.Header, c *index.Capture, version string) {
	tag := fnv.New64a()
	tag.Write([]byte(c.Cursor() + c.Digest + version))
	header.Set("Etag", `"`+strconv.FormatUint(tag.Sum64(), 36)+`"`)
	header.Set("Cache-Control", "private, no-cache")
	if header.Get("Last-Modified") == "" {
		header.Set("Last-Modified", c.Time.Format(http.TimeFormat))
	}
}

// precondition returns the status that the request's conditions call for, or 0 (RFC 9110, 13.2.2).
func (x *exchange) precondition(header http.Header) int {
	asked := x.r.Header
	if tags := asked.Get("If-Match"); tags != "" {
		if !listsTag(tags, header.Get("Etag")) {
			return http.StatusPreconditionFailed
		}
	} else if order, known := compareDates(header.Get("Last-Modified"), asked.Get("If-Unmodified-Since")); known && order > 0 {
		return http.StatusPreconditionFailed
	}
	if tags := asked.Get("If-None-Match"); tags != "" {
		if listsTag(strings.ReplaceAll(tags, "W/", ""), header.Get("Etag")) {
			return http.StatusNotModified
		}
		return 0
	}
	// The proxy's date can go back, so there an older page is a changed page.
	order, known := compareDates(header.Get("Last-Modified"), asked.Get("If-Modified-Since"))
	if known && (order == 0 || order < 0 && x.visit.Way != address.Proxy) {
		return http.StatusNotModified
	}
	return 0
}

func listsTag(list, tag string) bool {
	for listed := range strings.SplitSeq(list, ",") {
		if listed = strings.TrimSpace(listed); listed == tag || listed == "*" {
			return true
		}
	}
	return false
}

func compareDates(modified, asked string) (order int, known bool) {
	if asked == "" {
		return 0, false
	}
	asked, _, _ = strings.Cut(asked, ";") // Netscape adds "; length=1234"
	a, errA := http.ParseTime(modified)
	b, errB := http.ParseTime(asked)
	return a.Compare(b), errA == nil && errB == nil
}
