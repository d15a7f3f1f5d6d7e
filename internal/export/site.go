package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/internal/mediatype"
	"revenant/internal/watched"
)

// listName is the file that gives each file's URL, date and type. It is read when the folder is
// added to an archive.
const listName = "revenant-export.tsv"

// cachedLinks is the size of the caches of links that have been followed recently.
const cachedLinks = 4096

// A siteWriter writes a site's folder. It first names all that lies in the scope, and then writes
// the files from a queue, which grows by what they embed.
type siteWriter struct {
	*exporter
	names     namer
	folder    *os.Root
	list      *bufio.Writer              // for the file listName
	buffer    *bufio.Writer              // reused for each file
	queued    int64                      // the number of the last entry in queueTable
	postponed int64                      // how many of those entries repeat an earlier one
	targets   *lru.Cache[target, string] // the results of fileFor
}

// A siteFile is a file that is to be written. Its URLs are bytes, since JSON keeps only UTF-8.
type siteFile struct {
	Asked, URL   []byte // as in answer
	MIME, Digest string
	Redirects    bool // it is a page that stands for a redirect
	Name         string
	Shared       bool // an earlier file has the same name and content
	Waits        int  // how often it has gone to the end of the queue
}

func (e *exporter) writeSite(to *destination) error {
	folder, err := to.stageFolder()
	if err != nil {
		return err
	}
	defer folder.Close()
	var allowed rules
	if e.KeepNames {
		allowed = rulesOfDisk(folder)
	}
	names, err := e.fillFolder(folder, allowed)
	if err != nil {
		return err
	}
	if err := folder.Close(); err != nil {
		return err
	}
	return to.publishFolder(names)
}

// fillFolder writes the site into an empty folder, and returns the names that it gave out.
func (e *exporter) fillFolder(folder *os.Root, allowed rules) (*namer, error) {
	w := &siteWriter{exporter: e, folder: folder, names: namer{allowed, e.tables}, buffer: bufio.NewWriterSize(nil, 64<<10)}
	w.targets, _ = lru.New[target, string](cachedLinks) // Only a size below one is refused.
	if err := w.nameFiles(); err != nil {
		return nil, err
	}
	if err := w.writeFiles(); err != nil {
		return nil, err
	}
	return &w.names, e.conclude()
}

func (w *siteWriter) newFile(c *answer) *siteFile {
	f := &siteFile{Asked: []byte(c.asked), URL: []byte(c.URL), MIME: htmlType, Redirects: c.target() != ""}
	if !f.Redirects {
		f.MIME = w.typeOf(c)
		f.Digest = c.Digest
	}
	return f
}

func (w *siteWriter) put(key string, f *siteFile) error {
	encoded, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return w.tables.Put(key, encoded)
}

// enqueue names a file, and queues it to be written.
func (w *siteWriter) enqueue(f *siteFile) (name string, err error) {
	p := w.scope.placeOf(string(f.URL))
	if f.Name, f.Shared, err = w.names.file(p, f.MIME, f.Digest); err != nil {
		return "", err
	}
	w.queued++
	return f.Name, errors.Join(w.tables.Put(fileTable+p.key(), []byte(f.Name)), w.put(numbered(queueTable, w.queued), f))
}

func (w *siteWriter) writeFiles() error {
	list, err := w.folder.Create(listName)
	if err != nil {
		return err
	}
	defer list.Close()
	w.list = bufio.NewWriter(list)
	root := w.scope.root
	fmt.Fprintf(w.list, "url\tdate\tstatus\ttype\tfile\tlocation\n%s\t\t\t\t./\t\n", asciiURL(root.Origin()+root.Path))
	for done := int64(1); done <= w.queued; done++ {
		stored, _, err := w.tables.Get(numbered(queueTable, done))
		var f siteFile
		if err := cmp.Or(err, json.Unmarshal([]byte(stored), &f)); err != nil {
			return err
		}
		if err := w.writeOrPostpone(&f); err != nil {
			return err
		}
		w.progress(done-w.postponed, w.queued-w.postponed)
	}
	return errors.Join(w.list.Flush(), list.Close())
}

func (w *siteWriter) writeOrPostpone(f *siteFile) error {
	waits, err := w.mustWait(f)
	if err != nil {
		return err
	}
	if waits {
		f.Waits++
		w.postponed++
		w.queued++
		return w.put(numbered(queueTable, w.queued), f)
	}
	c, err := w.resolve(string(f.Asked), w.Date)
	if c == nil { // It may have been blocked meanwhile.
		return err
	}
	return w.leaveOut(&c.Capture, w.writeFile(f, c))
}

// writeFile writes a file, unless an identical one has its name, and adds its row to the list.
func (w *siteWriter) writeFile(f *siteFile, c *answer) error {
	_, err := w.folder.Lstat(f.Name)
	isWritten := (f.Shared || f.Waits > 0) && err == nil // A file that waits may be overtaken by its twin.
	if !isWritten {
		if err := w.create(f, c); err != nil {
			return err
		}
	}
	if c.Fragment {
		w.reportNote(c.URL, "only part of this file was captured")
	}
	if w.report.Start == "" && mediatype.IsPage(f.MIME) {
		w.report.Start = f.Name
	}
	date := c.Time.UTC().Format(time.RFC3339)
	if c.GuessedTime {
		date = ""
	}
	_, err = fmt.Fprintf(w.list, "%s\t%s\t%d\t%s\t%s\t%s\n",
		asciiURL(c.URL), date, c.Status, asciiURL(f.MIME), asLink(f.Name), asciiURL(c.target()))
	return fatal(err)
}

// create writes one file whole, or not at all.
func (w *siteWriter) create(f *siteFile, c *answer) error {
	if err := w.folder.MkdirAll(path.Dir(f.Name), 0o755); err != nil {
		return fatal(err)
	}
	file, err := w.folder.OpenFile(f.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fatal(err)
	}
	out := &watched.Writer{To: file}
	w.buffer.Reset(out)
	err = w.fill(w.buffer, f, c)
	// The buffer keeps a write error, so Flush reports it again whatever fill made of it.
	if err := errors.Join(err, fatal(w.buffer.Flush()), fatal(file.Close())); err != nil {
		return errors.Join(err, fatal(w.folder.Remove(f.Name)))
	}
	_ = w.folder.Chtimes(f.Name, c.Time, c.Time) // Some disks keep no dates; the list has them.
	w.report.Bytes += out.Count
	return w.countWritten(&c.Capture)
}

// fill writes a file's content.
func (w *siteWriter) fill(out io.Writer, f *siteFile, c *answer) error {
	r := &rewriter{site: w, url: c.URL, file: asLink(f.Name), mime: f.MIME}
	if f.Redirects {
		return r.writeRedirectPage(out, c.target())
	}
	d, err := w.openCleaned(c, f.MIME)
	if err != nil {
		return err
	}
	defer d.Close()
	if f.syntax() == notText || d.charset().IsBinary(d.head) {
		_, err := io.Copy(out, d)
		return err
	}
	if w.KeepCharset {
		return r.copyInOwnCharset(out, d)
	}
	read, err := w.readingOf(f, c, d)
	if err != nil {
		return err
	}
	return r.copyAsUTF8(out, d, f.syntax(), read)
}
