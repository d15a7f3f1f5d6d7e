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

// A logReader reads the lines of a log, whatever its encoding and line ends, and records the problems that it
// meets.
type logReader struct {
	name     string // name is the file's name, for messages.
	form     string // form says what a row should hold, for messages.
	line     int
	rows     int      // rows counts the lines that were understood.
	bad      nameList // bad has the lines that look like rows but were not understood.
	problems []Problem
}

// read calls row for each line that is not blank. row reports whether it understood the line.
func (r *logReader) read(content io.Reader, row func(line string) bool) {
	limited := &io.LimitedReader{R: content, N: maxLogSize}
	lines := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLogLine)
	lines.Split(anyLineEnd)
	var passedOver nameList
	titles := 0
	for lines.Scan() {
		r.line++
		line := strings.TrimPrefix(lines.Text(), "\ufeff")
		switch {
		case strings.Trim(line, " \t,;\"\x1a") == "":
		case row(line):
			r.rows++
		case r.looksLikeRow(line):
			r.bad.add(fmt.Sprintf("line %d", r.line))
		case r.rows > 0:
			passedOver.add(line)
		default:
			titles++
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		r.addDamage("line %d is longer than %d bytes, so the rest was not read", r.line+1, maxLogLine)
	case err != nil:
		r.addDamage("reading stopped after line %d: %v", r.line, err)
	case limited.N == 0:
		r.addDamage("it is larger than %d MiB, so the rest was not read", maxLogSize>>20)
	case r.rows == 0 && titles > 0:
		r.addDamage("no row of it could be read; it should be as the tool wrote it, in UTF-8 or with a byte order mark")
	}
	if passedOver.count > 0 {
		r.problems = append(r.problems, Problem{Message: r.name + ": " + passedOver.describe("line", "without a URL passed over")})
	}
	if r.bad.count > 0 {
		r.addDamage("%s", strings.ReplaceAll(r.bad.describe("row", "could not be read as "+r.form), `"`, ""))
	}
}

// looksLikeRow tells a broken row from a title or a comment, which may also have a URL in it.
func (r *logReader) looksLikeRow(line string) bool {
	hasSeparator := strings.Contains(line, "=>") || strings.Contains(line, "\thttp")
	return strings.Contains(line, "://") && (r.rows > 0 || hasSeparator)
}

func (r *logReader) addDamage(format string, args ...any) {
	r.problems = append(r.problems, Problem{Message: r.name + ": " + fmt.Sprintf(format, args...), Lost: true})
}

// problemsOrEmpty returns the log's problems. If the log was empty and has no other problem, that is one.
func (r *logReader) problemsOrEmpty(empty bool) []Problem {
	if empty && len(r.problems) == 0 {
		return []Problem{{Message: r.name + " has no rows, so URLs come from names, and most dates from file times"}}
	}
	return r.problems
}

// readFile opens a file of the tree and passes it to read.
func (r *logReader) readFile(t *tree, name string, row func(line string) bool) {
	r.name = path.Base(name)
	if !t.isFile(name) {
		r.addDamage("it is not an ordinary file, so it was not read")
		return
	}
	f, err := t.Open(name)
	if err != nil {
		r.addDamage("%v", err)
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
	case end < 0:
		return 0, nil, nil
	case end == len(data)-1 && data[end] == '\r' && !atEOF:
		return 0, nil, nil // An LF may follow.
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}
