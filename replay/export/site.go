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
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/mediatype"
)

// listName is the file that gives each file's URL, date and type. Adding the folder reads it.
const listName = "revenant-export.tsv"

const cachedLinks = 4096

// A siteWriter writes a site's folder. It first names all that lies in the scope, and then writes
// the files from a queue, which grows by what they embed.
type siteWriter struct {
	*exporter
	names   namer
	folder  *os.Root
	list    *bufio.Writer
	buffer  *bufio.Writer
	queued  int64
	targets *lru.Cache[target, string]
}

// A siteFile is a file that is to be written. Its URLs are bytes, since JSON keeps only UTF-8.
type siteFile struct {
	Asked, URL   []byte
	MIME, Digest string
	Redirects    bool
	Name         string
	Shared       bool // an earlier one has its name and content
}

func (e *exporter) writeSite(to *destination) error {
	folder, err := to.stageFolder()
	if err != nil {
		return err
	}
	defer folder.Close()
	w := &siteWriter{exporter: e, folder: folder, names: namer{tables: e.tables}, buffer: bufio.NewWriterSize(nil, 64<<10)}
	w.targets, _ = lru.New[target, string](cachedLinks) // Only a size below one is refused.
	if e.KeepNames {
		w.names.rules = rulesOfDisk(folder)
	}
	if err := w.plan(); err != nil {
		return err
	}
	if err := w.writeFiles(); err != nil {
		return err
	}
	if err := errors.Join(e.conclude(), folder.Close()); err != nil {
		return err
	}
	return to.publishFolder(&w.names)
}

// rulesOfDisk finds by trial which names can be kept in a folder.
func rulesOfDisk(folder *os.Root) rules {
	holds := func(name, twin string) bool {
		if folder.WriteFile(name, nil, 0o600) != nil {
			return false
		}
		_, err := folder.Lstat(twin)
		return folder.Remove(name) == nil && err != nil
	}
	return rules{keep: true, anyCharacter: holds("a?.", "a?"), caseSensitive: holds("A", "a")}
}

func (w *siteWriter) plan() error {
	if _, _, err := w.names.take("", listName, "", ""); err != nil {
		return err
	}
	var seen int64
	if err := w.eachURL(w.propose, func() { seen++; w.progress(seen, 0) }); err != nil {
		return err
	}
	for round := range claims {
		for row, err := range w.tables.Under(planTable) {
			var f siteFile
			if err := cmp.Or(err, w.ctx.Err(), json.Unmarshal(row.Value, &f)); err != nil {
				return err
			}
			claim, err := w.claimOf(&f)
			if err == nil && claim == round {
				_, err = w.enqueue(&f)
			}
			if err != nil {
				return err
			}
		}
	}
	start, err := w.fileFor(target{url: w.scope.url})
	w.report.Start = start
	return err
}

// A claim is a file's right to the name that it wants, the strongest first. When the folder is
// added again, a link to a name must not read as the URL of another file.
type claim int

const (
	verbatim  claim = iota // the name is its URL's path
	respelled              // but for its charset, or the case of a folder
	derived
	signpost
	claims
)

func (w *siteWriter) claimOf(f *siteFile) (claim, error) {
	p := w.scope.placeOf(string(f.URL))
	switch {
	case f.Redirects:
		return signpost, nil
	case p.external || p.query != "" || p.leaf != "" && w.names.wanted(p, f.MIME) != readable(p.leaf):
		return derived, nil
	}
	folder, err := w.names.folder(p)
	if folder+readable(p.leaf) != urlkey.Unescape(strings.Join(append(p.folders, p.leaf), "/")) {
		return respelled, err
	}
	return verbatim, err
}

func (w *siteWriter) newFile(c *answer) *siteFile {
	f := &siteFile{Asked: []byte(c.asked), URL: []byte(c.URL), MIME: htmlType, Redirects: c.target() != ""}
	if !f.Redirects {
		f.MIME, f.Digest = w.typeOf(c), c.Digest
	}
	return f
}

// propose offers a capture for its place. Content beats a redirect, and then the host that was
// named beats its aliases.
func (w *siteWriter) propose(c *answer) error {
	switch target := c.target(); {
	case c.Status == 0 && c.Revisit:
		return w.leaveOut(&c.Capture, index.ErrNoOriginal)
	case c.NotGET || !c.hasContent() && target == "":
		w.report.NoContent++
		return nil
	case target != "" && w.isSamePage(c.URL, target):
		return nil
	}
	p, f := w.scope.placeOf(c.URL), w.newFile(c)
	stored, taken, err := w.tables.Get(planTable + p.key())
	if err != nil {
		return err
	}
	if taken {
		var rival siteFile
		if err := json.Unmarshal([]byte(stored), &rival); err != nil || w.demerit(&rival) <= w.demerit(f) {
			return err
		}
	}
	if _, err := w.names.folder(p); err != nil {
		return err
	}
	return w.put(planTable+p.key(), f)
}

// isSamePage is true of a redirect that only adds a slash or an index's name, or changes the scheme.
func (w *siteWriter) isSamePage(url, target string) bool {
	bare := func(url string) string {
		p := w.scope.placeOf(url)
		return path.Join(path.Join(p.folders...), strings.TrimSuffix(p.leaf, "index.html")) + "?" + p.query
	}
	return bare(url) == bare(target)
}

func (w *siteWriter) demerit(f *siteFile) (points int) {
	if f.Redirects {
		points += 2
	}
	if parseAddress(string(f.URL)).host != w.scope.root.host {
		points++
	}
	return points
}

func (w *siteWriter) put(key string, f *siteFile) error {
	encoded, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return w.tables.Put(key, encoded)
}

// enqueue names a file, and has it written.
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
	fmt.Fprintf(w.list, "url\tdate\tstatus\ttype\tfile\tlocation\n%s\t\t\t\t./\t\n", asciiURL(root.scheme+"://"+root.host+root.path))
	for done := int64(1); done <= w.queued; done++ {
		stored, _, err := w.tables.Get(numbered(queueTable, done))
		var f siteFile
		if err := cmp.Or(err, json.Unmarshal([]byte(stored), &f)); err != nil {
			return err
		}
		c, err := w.resolve(string(f.Asked), w.Date)
		if c != nil { // It may have been blocked meanwhile.
			err = w.leaveOut(&c.Capture, w.writeFile(&f, c))
		}
		if err != nil {
			return err
		}
		w.progress(done, w.queued)
	}
	return errors.Join(w.list.Flush(), list.Close())
}

func (w *siteWriter) writeFile(f *siteFile, c *answer) error {
	if _, err := w.folder.Lstat(f.Name); !f.Shared || err != nil {
		if err := w.create(f, c); err != nil {
			return err
		}
	}
	if c.Fragment {
		w.problem(c.URL, false, "only part of this file was captured")
	}
	if w.report.Start == "" && mediatype.IsPage(f.MIME) {
		w.report.Start = f.Name
	}
	date := c.Time.UTC().Format(time.RFC3339)
	if c.GuessedTime {
		date = ""
	}
	_, err := fmt.Fprintf(w.list, "%s\t%s\t%d\t%s\t%s\t%s\n", asciiURL(c.URL), date, c.Status, asciiURL(f.MIME), asLink(f.Name), asciiURL(c.target()))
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
	out := &output{Writer: file}
	w.buffer.Reset(out)
	err = w.fill(w.buffer, f, c)
	if err := errors.Join(err, w.buffer.Flush(), fatal(file.Close())); err != nil {
		return errors.Join(err, fatal(w.folder.Remove(f.Name)))
	}
	_ = w.folder.Chtimes(f.Name, c.Time, c.Time) // Some disks keep no dates; the list has them.
	w.report.Bytes += out.size
	return w.count(&c.Capture)
}

func (w *siteWriter) fill(out io.Writer, f *siteFile, c *answer) error {
	r := &rewriter{site: w, url: c.URL, file: asLink(f.Name), mime: f.MIME}
	if f.Redirects {
		return r.signpost(out, c.target())
	}
	d, err := w.open(c)
	if err != nil {
		return err
	}
	defer d.Close()
	return r.copy(out, d)
}
