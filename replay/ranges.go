package replay

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A byteRange is the bytes from start up to, but not including, end.
type byteRange struct{ start, end int64 }

func (b byteRange) isEmpty() bool { return b.start >= b.end }

func (b byteRange) contentRange(size int64) string {
	return fmt.Sprintf("bytes %d-%d/%d", b.start, b.end-1, size)
}

// askedRange returns the part of a payload that the request asks for, which is empty if it lies
// past the end. As RFC 9110 allows, it ignores a Range header that is malformed or names several
// ranges, and one whose If-Range names another version.
func askedRange(r *http.Request, header http.Header, size int64) (part byteRange, asked bool) {
	spec, ok := strings.CutPrefix(strings.ToLower(r.Header.Get("Range")), "bytes=")
	version := r.Header.Get("If-Range")
	isOtherVersion := version != "" && version != header.Get("Etag") && version != header.Get("Last-Modified")
	if !ok || !isRead(r) || isOtherVersion {
		return byteRange{}, false
	}
	firstText, lastText, dashed := strings.Cut(strings.TrimSpace(spec), "-")
	first, hasFirst := parseOffset(firstText)
	last, hasLast := parseOffset(lastText)
	switch {
	case dashed && hasFirst && lastText == "":
		return byteRange{first, size}, true
	case hasLast && firstText == "":
		return byteRange{max(0, size-last), size}, true
	case hasFirst && hasLast && first <= last:
		return byteRange{first, min(last, size-1) + 1}, true
	}
	return byteRange{}, false
}

// parseOffset reads a string of digits. A number that is too large becomes the largest int64.
func parseOffset(text string) (int64, bool) {
	offset, _ := strconv.ParseInt(text, 10, 64)
	return offset, text != "" && strings.Trim(text, "0123456789") == ""
}

// parseContentRange reads where an archived 206 starts, and the size of its file.
func parseContentRange(value string) (start, size int64, ok bool) {
	var last int64
	_, err := fmt.Sscanf(strings.ToLower(value), "bytes %d-%d/%d", &start, &last, &size)
	return start, size, err == nil && 0 <= start && start <= last && last < size
}
