package folder

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a log or a file of rules, whose rows are held in memory.
const (
	maxLogSize = 256 << 20
	maxLogLine = 1 << 20
)

// A logReader hands over the lines of a log however it was saved, and keeps count of those
// that made no sense.
type logReader struct {
	name     string // for messages
	form     string // what a row should hold, for messages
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
		r.problem("%s", strings.ReplaceAll(r.bad.describe("row", "could not be read as "+r.form), `"`, ""))
	}
}

func (r *logReader) problem(format string, args ...any) {
	r.problems = append(r.problems, Note{Message: r.name + ": " + fmt.Sprintf(format, args...), Lost: true})
}

// findings returns what went wrong, which includes a log that said nothing.
func (r *logReader) findings(empty bool) []Note {
	if empty && len(r.problems) == 0 {
		return []Note{{Message: r.name + " has no rows, so URLs come from names, and most dates from file times"}}
	}
	return r.problems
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
