package folder

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a log or a file of rules, whose rows are held in memory.
const (
	maxLogSize = 256 << 20
	maxLogLine = 1 << 20
)

// A ledger is what a tool's log says of the files in one folder.
type ledger struct {
	rows    map[string]*logRow // by the file's name
	renamed map[string]*logRow // by a name that the tool may have given the file later
	order   []string           // the keys of rows, as logged
	missing []string
	notes   []Note
}

// A logRow is the last word on one file.
type logRow struct {
	url        string
	aliases    []string
	mime       string
	time       time.Time
	status     int
	redirect   string
	failed     bool // the file, if there is one, holds an archive's error page
	optional   bool // the tool need not have saved a file
	keepsQuery bool // links to the file still end in the URL's query
	name       string
}

func newLedger() *ledger {
	return &ledger{rows: map[string]*logRow{}, renamed: map[string]*logRow{}}
}

// add enters a row. A later fetch overwrote the file, unless it was one that failed.
func (l *ledger) add(name string, row *logRow) {
	row.name = name
	earlier := l.rows[name]
	switch {
	case earlier == nil:
		l.order = append(l.order, name)
	case !row.isGood() && earlier.isGood():
		return
	case earlier.isGood():
		row.aliases = earlier.aliases
		if earlier.url != row.url {
			row.aliases = append(row.aliases, earlier.url)
		} else if row.time.IsZero() {
			row.time = earlier.time
		}
	}
	l.rows[name] = row
}

func (r *logRow) isGood() bool { return !r.failed && !r.optional && r.status == http.StatusOK }

// rowFor returns the row of a file on the shelf, or nil.
func (l *ledger) rowFor(name string, names *shelf) *logRow {
	if len(l.rows) == 0 {
		return nil
	}
	if row := l.rows[name]; row != nil {
		return row
	}
	plain := unescape(name)
	row := cmp.Or(l.rows[plain], l.renamed[name], l.renamed[plain])
	if row == nil || names.has(path.Base(row.name)) {
		return nil
	}
	return l.rows[row.name]
}

// applyTo replaces what a file's name suggested. literal is the URL of a link to that name.
func (r *logRow) applyTo(f *File, literal string) {
	f.Aliases = append([]string{literal}, r.aliases...)
	address, query, hasQuery := strings.Cut(r.url, "?")
	if hasQuery && r.keepsQuery {
		f.Aliases = append(f.Aliases, literal+"?"+query)
	} else if dir, file := path.Split(address); !hasQuery && isIndexName(file) && path.Base(r.name) == file {
		f.Aliases = append(f.Aliases, dir)
	}
	f.URL, f.Status, f.Redirect = r.url, r.status, r.redirect
	if r.mime != "" {
		f.MIME = r.mime
	}
	if !r.time.IsZero() {
		f.Time = r.time
	}
}

// stillMissing returns the lost URLs that no later run recovered, each once.
func (l *ledger) stillMissing() []string {
	lost := map[string]bool{}
	for _, address := range l.missing {
		lost[address] = true
	}
	for _, row := range l.rows {
		if row.isGood() {
			delete(lost, row.url)
		}
	}
	return slices.Sorted(maps.Keys(lost))
}

// A logReader hands over the lines of a log however it was saved, and keeps count of those
// that made no sense.
type logReader struct {
	name     string // for messages
	line     int
	rows     int
	bad      tally
	problems []Note
}

// read calls row for each line that is not blank. row reports whether it understood the line.
func (r *logReader) read(content io.Reader, row func(line string) bool) {
	limited := &io.LimitedReader{R: content, N: maxLogSize}
	lines := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLogLine)
	lines.Split(anyLineEnd)
	var remarks tally
	titles := 0
	for lines.Scan() {
		r.line++
		switch line := strings.TrimPrefix(lines.Text(), "\ufeff"); {
		case strings.Trim(line, " \t,;\"\x1a") == "":
		case row(line):
			r.rows++
		case strings.Contains(line, "://") && (r.rows > 0 || strings.Contains(line, "=>") || strings.Contains(line, "\thttp")):
			r.bad.add(fmt.Sprintf("line %d", r.line))
		case r.rows > 0:
			remarks.add(line)
		default:
			titles++
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		r.problem("line %d is longer than %d bytes, so the rest was not read", r.line+1, maxLogLine)
	case err != nil:
		r.problem("reading stopped after line %d: %v", r.line, err)
	case limited.N == 0:
		r.problem("it is larger than %d MiB, so the rest was not read", maxLogSize>>20)
	case r.rows == 0 && titles > 0:
		r.problem("no row of it could be read; it should be as the tool wrote it, in UTF-8 or with a byte order mark")
	}
	if remarks.count > 0 {
		r.problems = append(r.problems, Note{Message: r.name + ": " + remarks.describe("line", "without a URL passed over")})
	}
	if r.bad.count > 0 {
		r.problem("%s", strings.ReplaceAll(r.bad.describe("row", "could not be read"), `"`, ""))
	}
}

func (r *logReader) problem(format string, args ...any) {
	r.problems = append(r.problems, Note{Message: r.name + ": " + fmt.Sprintf(format, args...), Lost: true})
}

// readFile is read for a file of the tree.
func (r *logReader) readFile(t *tree, name string, row func(line string) bool) {
	r.name = path.Base(name)
	if !t.isFile(name) {
		r.problem("it is not an ordinary file, so it was not read")
		return
	}
	f, err := t.Open(name)
	if err != nil {
		r.problem("%v", err)
		return
	}
	defer f.Close()
	r.read(f, row)
}

// anyLineEnd splits at LF, CR LF or CR.
func anyLineEnd(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0 || end == len(data)-1 && data[end] == '\r' && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// afterFolder returns the part of a logged path that follows the named folder. The path is
// another machine's, so the name may occur more than once; the URL tells which is meant.
func afterFolder(logged, folder, address string) (string, bool) {
	_, host, rest := splitURL(address)
	rest, _, _ = strings.Cut(rest, "?")
	dir, _ := path.Split(unescape(rest))
	steps := strings.Split(logged, "/")
	name := ""
	for i := len(steps) - 2; i >= 0; i-- {
		if !strings.EqualFold(steps[i], folder) {
			continue
		}
		name = path.Join(steps[i+1:]...)
		if plain := unescape(name); strings.HasPrefix(plain, dir) || strings.HasPrefix(plain, host+"/"+dir) {
			break
		}
	}
	return name, name != ""
}
