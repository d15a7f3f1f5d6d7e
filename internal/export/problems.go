package export

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"revenant/index"
	"revenant/internal/period"
)

// An unreadableSource counts the captures that could not be read from one source, and keeps the first error.
type unreadableSource struct {
	first    error
	captures int
}

// conclude completes the report, and fails if the export is empty.
func (e *exporter) conclude() error {
	for _, path := range slices.Sorted(maps.Keys(e.unreadable)) {
		source := e.unreadable[path]
		e.reportDamage("", "%d of the captures could not be read: %v", source.captures, source.first)
	}
	for row, err := range e.tables.Under(laterTable) {
		if err != nil {
			return err
		}
		if len(row.Value) == 0 {
			e.report.Later++
		}
	}
	if err := e.countPrivateFiles(); err != nil {
		return err
	}
	switch {
	case e.report.Written > 0:
		return e.ctx.Err()
	case e.report.Incomplete:
		return fmt.Errorf("%w: none of it could be read", ErrNothing)
	case e.report.PrivateFiles > 0 && e.Query != "":
		return fmt.Errorf(`%w: only private files match, which "revenant share URL" makes public`, ErrNothing)
	case e.Query != "":
		return fmt.Errorf("%w: nothing matches %q", ErrNothing, e.Query)
	case e.report.Later > 0:
		return fmt.Errorf("%w: all under %s was captured after that date", ErrNothing, e.scope.url)
	}
	return e.explainEmptyScope()
}

// countPrivateFiles counts the URLs in the scope that have a private file. A query counts its own as it goes.
func (e *exporter) countPrivateFiles() error {
	if e.Query != "" {
		return nil
	}
	var key string
	counted := map[string]bool{} // the URLs with that key
	for c, err := range e.owner.Lookup(e.ctx, e.inScope()) {
		if err != nil {
			return err
		}
		if !c.Private || c.Message != "" || !c.HasContent() {
			continue
		}
		if c.Key != key {
			key = c.Key
			clear(counted)
		}
		if !counted[c.URL] {
			counted[c.URL] = true
			e.report.PrivateFiles++
		}
	}
	return nil
}

// explainEmptyScope returns the error for a URL under which the public view has no content.
func (e *exporter) explainEmptyScope() error {
	hasMail := false
	for c, err := range e.owner.Lookup(e.ctx, e.inScope()) {
		switch {
		case err != nil:
			return err
		case c.Message != "":
			hasMail = true
		case c.Private && c.HasContent():
			return e.explainPrivateFiles()
		}
	}
	if hasMail {
		return fmt.Errorf("%w: the content under %s is mail, which only --query exports", ErrNothing, e.scope.url)
	}
	return fmt.Errorf("%w: the archive has no content under %s", ErrNothing, e.scope.url)
}

func (e *exporter) explainPrivateFiles() error {
	status, err := e.owner.Status(e.ctx)
	if err != nil {
		return err
	}
	if status.Unscreened > 0 {
		return fmt.Errorf(`%w: the content under %s counts as private, and some sources are still to be checked `+
			`for private files; "revenant serve" does that for those that are online`, ErrNothing, e.scope.url)
	}
	return fmt.Errorf(`%w: all the content under %s is private; "revenant share URL" makes it public`, ErrNothing, e.scope.url)
}

// reportDamage tells the caller that something which belongs in the export is missing from it.
func (e *exporter) reportDamage(url, format string, values ...any) {
	e.report.Incomplete = true
	if e.Problem != nil {
		e.Problem(index.Problem{Path: url, Offset: -1, Message: fmt.Sprintf(format, values...), Lost: true})
	}
}

// reportNote tells the caller of a problem that does not make the export incomplete.
func (e *exporter) reportNote(url, format string, values ...any) {
	if e.Problem != nil {
		e.Problem(index.Problem{Path: url, Offset: -1, Message: fmt.Sprintf(format, values...)})
	}
}

// leaveOut records why a capture is not in the export. If the cause must end the whole export, it
// returns an error instead. A nil cause does nothing.
func (e *exporter) leaveOut(c *index.Capture, cause error) error {
	var source *index.SourceError
	switch {
	case cause == nil:
	case e.ctx.Err() != nil:
		return e.ctx.Err()
	case errors.As(cause, new(fatalError)):
		return cause
	case errors.As(cause, &source):
		path := source.Path // The files of a recovered site are counted under its folder.
		if strings.HasPrefix(path, c.Source+string(filepath.Separator)) {
			path = c.Source
		}
		if e.unreadable[path] == nil {
			e.unreadable[path] = &unreadableSource{first: source}
		}
		e.unreadable[path].captures++
	case errors.Is(cause, index.ErrNoOriginal):
		e.reportNote(c.URL, "its capture of %s is left out: %v", period.Timestamp(c.Time), index.ErrNoOriginal)
	default:
		e.reportDamage(c.URL, "its capture of %s is left out: %v", period.Timestamp(c.Time), cause)
	}
	return nil
}

// A fatalError ends the export, because it comes from the output or the index. Any other error
// costs only the capture that was being written.
type fatalError struct{ error }

func (f fatalError) Unwrap() error { return f.error }

// fatal marks an error as a fatalError. It returns nil for nil.
func fatal(err error) error {
	if err == nil {
		return nil
	}
	return fatalError{err}
}
