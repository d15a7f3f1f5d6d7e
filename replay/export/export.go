// Package export writes part of an archive out: as a folder that needs no server, as a WARC, or
// as a WACZ. What it must remember of each URL it keeps on disk.
package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"revenant/index"
	"revenant/index/period"
	"revenant/internal/scratch"
	"revenant/replay"
)

// A Format is a form that an export can take.
type Format string

// The formats.
const (
	Site Format = "site"
	WARC Format = "warc"
	WACZ Format = "wacz"
)

var (
	// ErrExists is returned when something is in the way and Force is not set.
	ErrExists = errors.New("is already there")
	// ErrNothing is returned when there was nothing to write, or none of it could be read.
	ErrNothing = errors.New("there is nothing to export")
)

// Options say what is exported, and how.
type Options struct {
	URL   string // with all that lies beneath it, and what its pages embed
	Query string // a search, in place of URL; its matches include mail
	// Date chooses one capture of each URL, as it does in replay. Without it a site gets the
	// latest, and the other formats get every capture.
	Date       period.Period
	Collection string // empty for all

	Out       string
	Format    Format
	KeepNames bool   // name a site's files as its URLs do, as far as the disk allows
	Force     bool   // replace what is at Out
	Software  string // the name and version to record

	// Problem, if set, is called for each thing that is left out or is not whole.
	Problem func(index.Problem)
	// Progress, if set, is called several times a second.
	Progress func(index.Progress)
}

// Validate says what is wrong with the options, if anything.
func (o *Options) Validate() error {
	hasURL, hasQuery := strings.TrimSpace(o.URL) != "", strings.TrimSpace(o.Query) != ""
	switch {
	case hasURL == hasQuery:
		return errors.New("an export takes either a URL or a query")
	case o.Out == "":
		return errors.New("an export needs a path to write to")
	case o.Format != Site && o.Format != WARC && o.Format != WACZ:
		return fmt.Errorf("%q is not a format: choose site, warc or wacz", o.Format)
	case hasQuery && o.Format == Site:
		return errors.New("what a query matches is not a site: choose the format warc or wacz")
	case o.KeepNames && o.Format != Site:
		return errors.New("only the format site has file names to keep")
	}
	return nil
}

// A Report says what an export did.
type Report struct {
	Written  int64  // files of a site, or else captures
	Messages int64  // whose parts are among those
	Bytes    int64  // on disk
	Start    string // the file to open first in a site, from its folder and with slashes

	Later     int64 // URLs left out since they were first captured after the date, and nothing links to them
	NoContent int64 // URLs left out of a site since they gave only errors, or answered a form
	DeadLinks int64 // places where a site links to its own missing pages, or embeds what is missing

	Incomplete bool // something that belongs in the export could not be read
}

// The tables of an export's scratch space. Each letter starts the keys of one.
const (
	laterTable   = "l" // URL key: empty until a link has brought it in after all
	planTable    = "p" // place: the best siteFile for it so far
	fileTable    = "f" // place: its file's name
	nameTable    = "n" // folded name: what has taken it
	queueTable   = "q" // number: a file to write, or a link to follow
	writtenTable = "w" // identity of a capture: its record
	walkedTable  = "k" // identity of a capture whose links are queued
	messageTable = "m" // id
	indexTable   = "x" // CDXJ line
	pageTable    = "g" // number: a line of pages.jsonl
)

// An exporter is one call of Write.
type exporter struct {
	Options
	ctx      context.Context
	archive  *index.Archive
	resolver *replay.Resolver
	scope    scope
	tables   *scratch.Sorter
	report   Report

	away       map[string]*absence // by the source's path
	progressAt time.Time
}

// An absence is a source that could not give some captures.
type absence struct {
	first    error
	captures int
}

// Write exports. Nothing appears under Out until it is whole. Blocked captures are never written,
// and private ones only for a query. A capture that cannot be read is a Problem, and no error.
func Write(ctx context.Context, a *index.Archive, o Options) (_ Report, err error) {
	if err := o.Validate(); err != nil {
		return Report{}, err
	}
	e := &exporter{Options: o, ctx: ctx, archive: a, resolver: replay.NewResolver(a), away: map[string]*absence{}}
	if e.Query = strings.TrimSpace(o.Query); e.Query == "" {
		if e.scope, err = newScope(ctx, a, o.URL); err != nil {
			return Report{}, err
		}
	}
	to, err := newDestination(a, &o)
	if err != nil {
		return Report{}, err
	}
	if e.tables, err = scratch.New(filepath.Join(a.Dir(), scratch.Folder)); err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, e.tables.Close(), to.discard()) }()
	if o.Format == Site {
		err = e.writeSite(to)
	} else {
		err = e.writeContainer(to)
	}
	return e.report, err
}

// conclude completes the report, and fails if the export is empty.
func (e *exporter) conclude() error {
	for _, path := range slices.Sorted(maps.Keys(e.away)) {
		gone := e.away[path]
		e.problem("", true, "%d of the captures could not be read: %v", gone.captures, gone.first)
	}
	for row, err := range e.tables.Under(laterTable) {
		if err != nil {
			return err
		}
		if len(row.Value) == 0 {
			e.report.Later++
		}
	}
	switch {
	case e.report.Written > 0:
		return e.ctx.Err()
	case e.report.Incomplete:
		return fmt.Errorf("%w: none of it could be read", ErrNothing)
	case e.Query != "":
		return fmt.Errorf("%w: nothing matches %q", ErrNothing, e.Query)
	case e.report.Later > 0:
		return fmt.Errorf("%w: all under %s was captured after that date", ErrNothing, e.scope.url)
	}
	return fmt.Errorf("%w: the archive has no content under %s", ErrNothing, e.scope.url)
}

func (e *exporter) problem(url string, lost bool, format string, values ...any) {
	e.report.Incomplete = e.report.Incomplete || lost
	if e.Problem != nil {
		e.Problem(index.Problem{Path: url, Offset: -1, Message: fmt.Sprintf(format, values...), Lost: lost})
	}
}

// leaveOut records why a capture is not in the export. It returns the errors that end the export.
func (e *exporter) leaveOut(c *index.Capture, cause error) error {
	var source *index.SourceError
	switch {
	case cause == nil:
	case e.ctx.Err() != nil:
		return e.ctx.Err()
	case errors.As(cause, new(fatalError)):
		return cause
	case errors.As(cause, &source):
		path := source.Path
		if strings.HasPrefix(path, c.Source+string(filepath.Separator)) {
			path = c.Source
		}
		if e.away[path] == nil {
			e.away[path] = &absence{first: source}
		}
		e.away[path].captures++
	case errors.Is(cause, index.ErrNoOriginal):
		e.problem(c.URL, false, "its capture of %s is left out: %v", period.Timestamp(c.Time), index.ErrNoOriginal)
	default:
		e.problem(c.URL, true, "its capture of %s is left out: %v", period.Timestamp(c.Time), cause)
	}
	return nil
}

// A fatalError comes from the output or the index, and not from the capture in hand.
type fatalError struct{ error }

func (f fatalError) Unwrap() error { return f.error }

func fatal(err error) error {
	if err == nil {
		return nil
	}
	return fatalError{err}
}

func (e *exporter) progress(done, total int64) {
	if now := time.Now(); e.Progress != nil && (done == total || now.Sub(e.progressAt) >= 100*time.Millisecond) {
		e.progressAt = now
		e.Progress(index.Progress{Phase: index.Exporting, Done: done, Total: total})
	}
}

// numbered returns a key that sorts by its number.
func numbered(table string, n int64) string { return table + scratch.Ordered(n) }
