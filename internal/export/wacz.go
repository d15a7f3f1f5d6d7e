package export

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/mediatype"
	"revenant/internal/watched"
)

// These are the files inside a WACZ.
const (
	waczArchive  = "archive/data.warc.gz"
	waczIndex    = "indexes/index.cdxj"
	waczPages    = "pages/pages.jsonl"
	waczManifest = "datapackage.json"
	waczDigest   = "datapackage-digest.json"
)

const pagesHeader = `{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}` + "\n"

// A manifest is the content of datapackage.json.
type manifest struct {
	Profile      string     `json:"profile"`
	Version      string     `json:"wacz_version"`
	Title        string     `json:"title"`
	Created      string     `json:"created"`
	Software     string     `json:"software"`
	MainPageURL  string     `json:"mainPageUrl,omitempty"`
	MainPageDate string     `json:"mainPageDate,omitempty"`
	Resources    []resource `json:"resources"`
}

// A resource describes one file of the WACZ in the manifest.
type resource struct {
	Name  string `json:"name,omitempty"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes *int64 `json:"bytes,omitempty"`
}

// A page is a line of pages.jsonl.
type page struct {
	ID    string `json:"id"`
	URL   string `json:"url"`
	Time  string `json:"ts"`
	Title string `json:"title,omitempty"`
}

// A waczWriter packs a WARC with its index and its list of pages, as WACZ 1.1.1 specifies.
type waczWriter struct {
	*exporter
	zip      *zip.Writer
	created  time.Time
	manifest manifest
}

func (e *exporter) writeWACZ(out io.Writer) error {
	w := &waczWriter{exporter: e, zip: zip.NewWriter(out), created: time.Now().UTC()}
	w.manifest = manifest{
		Profile: "data-package", Version: "1.1.1", Title: e.description(),
		Created: w.created.Format(time.RFC3339), Software: cmp.Or(e.Software, "Revenant"),
	}
	records := &warcWriter{exporter: e, listed: w.list}
	for _, member := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{waczArchive, func(out io.Writer) error { return records.write(out, path.Base(waczArchive)) }},
		{waczIndex, func(out io.Writer) error { return w.writeLines(out, "", indexTable) }},
		{waczPages, func(out io.Writer) error { return w.writeLines(out, pagesHeader, pageTable) }},
	} {
		added, err := w.add(member.name, member.write)
		if err != nil {
			return err
		}
		w.manifest.Resources = append(w.manifest.Resources, added)
	}
	added, err := w.add(waczManifest, func(out io.Writer) error { return json.NewEncoder(out).Encode(&w.manifest) })
	if err != nil {
		return err
	}
	digest := resource{Path: added.Path, Hash: added.Hash}
	if _, err := w.add(waczDigest, func(out io.Writer) error { return json.NewEncoder(out).Encode(digest) }); err != nil {
		return err
	}
	return w.zip.Close()
}

// add writes a member. The WARC is not compressed again, so that a reader can seek in it.
func (w *waczWriter) add(name string, write func(io.Writer) error) (resource, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.created}
	if name == waczArchive {
		header.Method = zip.Store
	}
	member, err := w.zip.CreateHeader(header)
	if err != nil {
		return resource{}, err
	}
	sum := sha256.New()
	out := &watched.Writer{To: io.MultiWriter(member, sum)}
	err = write(out)
	return resource{Name: path.Base(name), Path: name, Hash: fmt.Sprintf("sha256:%x", sum.Sum(nil)), Bytes: &out.Count}, err
}

// writeLines writes a header, and then the values of a table in key order, one on each line.
func (w *waczWriter) writeLines(out io.Writer, header string, table string) error {
	if _, err := io.WriteString(out, header); err != nil {
		return err
	}
	for row, err := range w.tables.Under(table) {
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s\n", row.Value); err != nil {
			return err
		}
	}
	return nil
}

// list enters a record in the index and, if it is a page, in the list of pages.
func (w *waczWriter) list(entry listing, record warc.Written) error {
	line, err := indexLine(entry, record)
	if err != nil {
		return err
	}
	if err := w.tables.Put(indexTable+line, []byte(line)); err != nil {
		return err
	}
	c := entry.Capture
	found, err := w.describe(c)
	if err != nil {
		return err
	}
	if !found.hasContent() || !mediatype.IsPage(found.MIME) || c.NotGET {
		return nil
	}
	if isOwn, err := w.isOwnPage(&c); !isOwn || err != nil {
		return err
	}
	listed := page{ID: record.ID, URL: browserURL(c.URL), Time: c.Time.UTC().Format(time.RFC3339)}
	listed.Title, _, _ = w.archive.Text(w.ctx, c) // A page needs no title.
	if c.Key == urlkey.Key(w.scope.url) {
		w.manifest.MainPageURL = listed.URL
		w.manifest.MainPageDate = listed.Time
	}
	encoded, err := json.Marshal(listed)
	if err != nil {
		return err
	}
	return w.tables.Put(numbered(pageTable, record.Offset), encoded)
}

// isOwnPage tells the pages that were asked for from other sites' frames, and from the originals of revisits.
func (w *waczWriter) isOwnPage(c *index.Capture) (bool, error) {
	if w.Query != "" || w.scope.contains(c.Key) {
		return true, nil
	}
	_, isAliasedIn, err := w.tables.Get(aliasedTable + c.Key)
	return isAliasedIn, err
}

// indexExtras are the fields of a line of the index that only some records have.
type indexExtras struct {
	Method      string `json:"method,omitempty"`
	RequestBody string `json:"requestBody,omitempty"`
	Spelling    bool   `json:"revenantSpelling,omitempty"`
}

// indexLine returns a record's line of CDXJ.
func indexLine(entry listing, record warc.Written) (string, error) {
	c := entry.Capture
	c.URL = browserURL(c.URL)
	c.Key = urlkey.Key(c.URL) // The parts of a message have keys that only this archive understands.
	c.Digest = record.PayloadDigest
	c.Filename = path.Base(waczArchive)
	c.Offset = record.Offset
	c.Length = record.Length
	extras := indexExtras{Spelling: entry.isSpelling}
	if r := entry.request; r != nil && r.method != http.MethodGet {
		c.Key = urlkey.RequestKey(c.URL, r.method, r.contentType(), r.body)
		extras.Method = r.method
		if r.method != http.MethodHead {
			extras.RequestBody = r.indexedBody()
		}
	}
	if extras == (indexExtras{}) {
		return c.CDXJ(), nil
	}
	encoded, err := json.Marshal(extras)
	return strings.TrimSuffix(c.CDXJ(), "}") + ", " + strings.TrimPrefix(string(encoded), "{"), err
}
