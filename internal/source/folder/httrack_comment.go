package folder

import (
	"strings"

	"revenant/internal/source/evidence"
)

// readHTTrackComment dates a page, and gives it its URL when no log has.
func (f *File) readHTTrackComment(head []byte) {
	address, mirrored, ok := evidence.MirroredFrom(head)
	if !ok {
		return
	}
	address = escape(address, "?[]")
	if loggedHost(address) != loggedHost(f.URL) {
		return // The page is a copy of a copy, and the comment is about another site.
	}
	if !mirrored.IsZero() {
		f.setTime(mirrored.UTC())
		f.dated = true
	}
	address = rootOf(f.URL) + afterHost(address)
	if !f.byName || address == f.URL || address == f.URL+indexName {
		return
	}
	f.Aliases = append(f.Aliases, f.URL)
	if _, query, ok := strings.Cut(address, "?"); ok {
		f.Aliases = append(f.Aliases, f.URL+"?"+query)
	}
	f.URL = address
}
