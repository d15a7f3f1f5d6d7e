package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/url"
	"path"
	"regexp"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/links"
)

// StrawberryMaster's downloader writes a query as __q and the first 12 hex digits of its SHA-256, before the
// file's ending. The query is found again by hashing those in the tool's list and in the site's links.

const hashMark = "__q"

var hashedQuery = regexp.MustCompile(hashMark + `([0-9a-f]{12})(?:/(?:index\.html)?$)?`)

// Bounds on the search of a site's links.
const (
	maxQueryFiles = 20_000
	maxQueryBytes = 1 << 20 // of each file
	maxQueries    = 500_000
)

// queryTable is keyed by a query's hash.
type queryTable map[string]string

// add enters a URL's query, as written and without escapes, since versions of the tool differ in that.
func (t queryTable) add(address string) {
	query := strings.TrimPrefix(urlkey.Split(address).Query, "?")
	if query == "" || len(t) >= maxQueries {
		return
	}
	plain, _ := url.QueryUnescape(query)
	for _, spelling := range []string{query, plain} {
		sum := sha256.Sum256([]byte(spelling))
		t[hex.EncodeToString(sum[:6])] = escape(query, "?[]")
	}
}

// queryOf returns the query that has a hash, or "". It reads the site's pages only if the list lacks it.
func (w *walker) queryOf(hash string) string {
	if w.queries == nil {
		w.queries = queryTable{}
		for _, capture := range w.site.captureList().latest {
			w.queries.add(capture.url)
		}
	}
	if w.queries[hash] == "" && !w.linksAreHashed {
		w.linksAreHashed = true
		w.hashLinks()
	}
	return w.queries[hash]
}

func (w *walker) hashLinks() {
	walker := links.Walker{Base: w.site.base, Visit: func(link links.Link) (string, bool) {
		w.queries.add(link.URL)
		return "", false
	}}
	read := 0
	for name, entry := range w.site.tree.walk(w.ctx, w.site.dir) {
		walk := walker.HTML
		if typeByName(entry.Name()) == "text/css" {
			walk = walker.CSS
		} else if !isPageName(entry.Name()) {
			continue
		}
		content := gunzipHead(w.site.tree.head(name, maxQueryBytes), maxQueryBytes)
		_ = walk(io.Discard, bytes.NewReader(content)) // Neither the reader nor the writer can fail.
		read++
		if read == maxQueryFiles {
			return
		}
	}
}

// restoreQuery gives a file whose URL holds a hash its query back.
func (w *walker) restoreQuery(f *File) {
	if !strings.Contains(f.URL, hashMark) {
		return
	}
	parts := hashedQuery.FindStringSubmatch(f.URL)
	if parts == nil {
		return
	}
	bare := strings.Replace(f.URL, parts[0], "", 1)
	query := w.queryOf(parts[1])
	if query != "" {
		f.Aliases = append(f.Aliases, f.URL)
		f.URL = bare + "?" + query
		return
	}
	w.unhashed.add(f.Name)
	if !isPageName(path.Base(f.Name)) {
		f.Aliases = append(f.Aliases, bare) // A script may ask for it, with a version that the resolver drops.
	}
}
