package folder

import (
	"bytes"
	"net/http"
	"path"
	"strings"
	"time"

	"revenant/index/urlkey"
)

// httrackComment returns the URL and time that HTTrack wrote into a page. The time may be zero.
func httrackComment(head []byte) (address string, mirrored time.Time, ok bool) {
	// The search for a capital letter is much faster in a page than one for a bracket.
	if !bytes.Contains(head, []byte("Mirrored from ")) {
		return "", time.Time{}, false
	}
	at := bytes.Index(head, []byte("<!-- Mirrored from "))
	if at < 0 {
		return "", time.Time{}, false
	}
	parts := mirroredFrom.FindSubmatch(head[at:])
	if parts == nil {
		return "", time.Time{}, false
	}
	mirrored, _ = http.ParseTime(string(parts[2]))
	address = escape(urlkey.Normalize(string(parts[1])), "?[]")
	return address, mirrored, isURL(address)
}

// readHTTrackComment dates a page, and gives it its URL when no log has.
func (f *File) readHTTrackComment(head []byte) {
	address, mirrored, ok := httrackComment(head)
	if !ok {
		return
	}
	if loggedHost(address) != loggedHost(f.URL) {
		return // The page is a copy of a copy, and the comment is about another site.
	}
	if !mirrored.IsZero() {
		f.Time = mirrored.UTC()
		f.GuessedTime = false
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

// httrackWithoutLog recognises a mirror's folder that was renamed and taken out of its project.
func (s *surveyor) httrackWithoutLog(dir string) *Site {
	address, _, ok := httrackComment(s.tree.head(path.Join(dir, indexName), window))
	if !ok {
		return nil
	}
	return s.newSite(dir, httrackLayout, urlkey.Resolve(address, "./"))
}
