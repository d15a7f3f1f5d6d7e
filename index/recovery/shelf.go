package recovery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"revenant/index/recovery/internal/notebook"
	"revenant/index/warc"
)

// A shelf is a site's files in the output folder: the WARC of this run, those of earlier ones,
// and the summary. The WARCs alone say what has been recovered, so a kill can lose no record of it.
type shelf struct {
	options *Options
	book    *notebook.Notebook
	name    string
	summary summary
	held    notebook.Table[holding] // by identity

	current string // the name of this run's WARC, once it has one
	file    *checkedFile
	writer  *warc.Writer
	used    map[string]bool // the WARCs that hold the site
	changed bool            // since they were handed over
}

// A holding is where a URL's record lies.
type holding struct {
	File    string
	Extent  warc.Extent
	Earlier bool // in the WARC of another run
}

// A plan names the WARC of an unfinished run, and the options that chose its copies.
type plan struct{ File, Choice string }

func plans(book *notebook.Notebook) notebook.Table[plan] { return notebook.TableOf[plan](book, 'p') }

func newShelf(o *Options, book *notebook.Notebook, name string) *shelf {
	return &shelf{
		options: o, book: book, name: name, held: notebook.TableOf[holding](book, 'h'), used: map[string]bool{},
		summary: summary{path: filepath.Join(o.Out, name+"_reconstruct_log.txt")},
	}
}

func (s *shelf) path(file string) string { return filepath.Join(s.options.Out, file) }

func (s *shelf) choice() string {
	return fmt.Sprint(s.options.Dates.Start.Unix(), s.options.Dates.End.Unix(), s.options.PreferNewest)
}

// open finds what is there already.
func (s *shelf) open(ctx context.Context) error {
	unfinished, found, err := plans(s.book).Get("")
	if err = errors.Join(err, s.held.Clear()); err != nil {
		return err
	}
	if _, err := os.Stat(s.path(unfinished.File)); found && err == nil {
		if unfinished.Choice == s.choice() {
			s.current = unfinished.File
		} else {
			s.options.Note("Note: " + unfinished.File + " was begun with other dates or preferences, and is left as it is.")
		}
	}
	if s.options.NoClobber || !s.options.Dates.End.IsZero() {
		if err := s.readEarlier(ctx); err != nil {
			return err
		}
	}
	if s.current == "" {
		return nil
	}
	s.options.Note("Going on with the unfinished recovery in " + s.path(s.current) + ".")
	return s.resume(ctx)
}

// readEarlier notes what the WARCs of other runs hold, and warns of copies that would hide this one's.
func (s *shelf) readEarlier(ctx context.Context) error {
	entries, err := os.ReadDir(s.options.Out)
	if err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return len(a.Name()) - len(b.Name()) }) // oldest first
	ours := regexp.MustCompile(`^` + regexp.QuoteMeta(s.name) + `(-\d+)?\.warc\.gz$`)
	for _, entry := range entries {
		if !ours.MatchString(entry.Name()) || entry.Name() == s.current {
			continue
		}
		found, err := s.scan(ctx, entry.Name())
		if err != nil {
			return err
		}
		if found.later {
			s.options.Note(fmt.Sprintf(laterCopies, s.path(entry.Name())))
		}
	}
	return nil
}

const laterCopies = "Warning: %s has copies from after these dates, which replay and export take unless they are given a date. " +
	`To be rid of them, "revenant remove" that file, delete it, and recover again with --no-clobber.`

// resume cuts off a record that a kill left half written, and completes the summary.
func (s *shelf) resume(ctx context.Context) error {
	found, err := s.scan(ctx, s.current)
	if err == nil && found.end < found.size { // else its time would change, and it be indexed anew
		err = os.Truncate(s.path(s.current), found.end)
	}
	if err != nil || found.lastRow == "" {
		return err
	}
	s.used[s.current], s.changed = true, true
	return s.summary.complete(found.lastRow)
}

// An inventory is what scanning a WARC found.
type inventory struct {
	size, end int64  // of the file, and of its last whole record
	lastRow   string // of the summary, for its last response
	later     bool   // it has a copy from after the wanted dates
}

// scan notes the responses in a WARC that need not be fetched again.
func (s *shelf) scan(ctx context.Context, name string) (found inventory, err error) {
	file, err := os.Open(s.path(name))
	if err != nil {
		return found, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return found, err
	}
	container, err := warc.NewContainer(file, info.Size())
	if err != nil {
		return found, err
	}
	found.size = info.Size()
	var url, row string
	err = container.Scan(ctx, 0, info.Size(), func(r *warc.Reader) {
		if url = ""; r.Type != "response" {
			return
		}
		captured, dates := r.Time("WARC-Date"), s.options.Dates
		found.later = found.later || !dates.End.IsZero() && !captured.Before(dates.End)
		if !dates.Contains(captured) || name != s.current && !s.options.NoClobber {
			return
		}
		if m, err := r.Message(); err == nil {
			url, row = r.URL, recoveredRow(r.URL, m.MediaType(), name, captured, r.Fields)
		}
	}, func(step warc.Step) error {
		if !step.Whole {
			return nil
		}
		if found.end = step.Extent.Offset + step.Extent.Length; url == "" {
			return nil
		}
		found.lastRow = row
		return s.held.Put(s.options.identity(url), holding{name, step.Extent, name != s.current})
	})
	if err != nil {
		err = fmt.Errorf("reading %s: %w", file.Name(), err)
	}
	return found, err
}

// read gives use the response that a WARC holds.
func (s *shelf) read(h holding, use func(document) error) error {
	if !s.used[h.File] {
		s.used[h.File], s.changed = true, true
	}
	file, err := os.Open(s.path(h.File))
	if err != nil {
		return err
	}
	defer file.Close()
	record, err := warc.Open(file, 0, h.Extent)
	if err != nil {
		return err
	}
	defer record.Close()
	m, err := record.Message()
	if err != nil {
		return err
	}
	coding, err := m.Coding()
	if err != nil {
		return err
	}
	return use(document{record.URL, record.Time("WARC-Date"), m.Status, m.Fields, coding, m})
}

// handOver has the WARCs added, if there is anything new in them. A nil shelf has none.
func (s *shelf) handOver(ctx context.Context) error {
	if s == nil || !s.changed {
		return nil
	}
	if s.file != nil {
		if err := s.file.file.Sync(); err != nil {
			return err
		}
	}
	if s.changed = false; s.options.Add == nil {
		return nil
	}
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(s.used)) {
		paths = append(paths, s.path(name))
	}
	return s.options.Add(ctx, paths)
}

// written returns the paths of the files that this run has written to.
func (s *shelf) written() (warcPath, summaryPath string) {
	if s.used[s.current] {
		warcPath = s.path(s.current)
	}
	if s.summary.file != nil {
		summaryPath = s.summary.path
	}
	return warcPath, summaryPath
}

func (s *shelf) close() (err error) {
	if s.file != nil {
		err = s.file.file.Close()
	}
	return errors.Join(err, s.summary.close())
}
