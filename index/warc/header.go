package warc

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"revenant/internal/period"
)

const versionPrefix = "WARC/"

var (
	errNoRecord     = errors.New("no record starts here")
	errHeaderSize   = fmt.Errorf("%w: a header is over %d MiB", ErrLimit, maxHeader>>20)
	errHeaderCut    = errors.New("the record's header is cut short")
	errHeaderSplice = errors.New("the record's header breaks off where another starts")
)

func allDigits(s string) bool {
	for _, c := range []byte(s) {
		if c < '0' || c > '9' {
			return false
		}
	}
	return s != ""
}

// A lineSource is what header lines are read from: a stream, or a record's block.
type lineSource interface {
	available() []byte
	advance(n int)
}

// readLines consumes header lines up to and including the blank line, and reports whether the
// header was closed. A line that starts with "<" also closes the header and is left unread, since
// some servers send a page with no blank line before it. scratch is a buffer that is reused between
// calls.
func readLines(from lineSource, scratch *[]byte) (lines string, closed bool, err error) {
	head := (*scratch)[:0]
	lineStart := 0
	for !closed {
		chunk := from.available()
		if len(chunk) == 0 {
			break
		}
		before := len(head)
		for line := range bytes.Lines(chunk) {
			closed = len(head) == lineStart && line[0] == '<'
			if closed {
				break
			}
			head = append(head, line...)
			if line[len(line)-1] != '\n' {
				break
			}
			closed = isEmptyLine(head[lineStart:])
			if closed {
				break
			}
			lineStart = len(head)
		}
		from.advance(len(head) - before)
		if len(head) > maxHeader {
			return "", false, errHeaderSize
		}
	}
	*scratch = head
	return string(head), closed, nil
}

func isEmptyLine(line []byte) bool {
	for _, c := range line {
		if c != '\r' && c != '\n' {
			return false
		}
	}
	return true
}

// readRecord reads the header of the WARC or ARC record that comes next.
func (s *stream) readRecord() (*Reader, error) {
	head := s.peek(lookahead)
	for len(head) < lookahead && bytes.IndexByte(head, '\n') < 0 && s.join() {
		head = s.peek(lookahead)
	}
	if versionLine(head) == 0 {
		return s.readARCRecord(head)
	}
	lines, closed, err := readLines(s, &s.scratch)
	if err != nil {
		return nil, err
	}
	if !closed {
		return nil, errHeaderCut
	}
	version, rest, _ := strings.Cut(lines, "\n")
	r := &Reader{
		Fields:     parseFields(make([]Field, 0, 14), rest),
		stream:     s,
		version:    trimBlanks(version),
		header:     lines,
		headerSize: int64(len(lines)),
		separator:  "\r\n\r\n",
	}
	if lineEnd := lines[len(r.version) : len(version)+1]; lineEnd != "\r\n" {
		r.separator = strings.Repeat(strings.TrimLeft(lineEnd, " \t"), 2)
	}
	if isSpliced(rest, r.Fields) {
		return nil, errHeaderSplice
	}
	r.Type = strings.ToLower(Get(r.Fields, gowarc.WarcType))
	r.ID = unbracket(Get(r.Fields, gowarc.WarcRecordID))
	r.URL = unbracket(Get(r.Fields, gowarc.WarcTargetURI))
	r.setDeclaredLength(Get(r.Fields, gowarc.ContentLength))
	return r, nil
}

// isSpliced reports whether the header lines contain the start of another record. That happens when
// a crawler dies in the middle of a header and is restarted. A target URI that merely ends like a
// version line does not count.
func isSpliced(lines string, fields []Field) bool {
	if !strings.Contains(lines, versionPrefix) {
		return false
	}
	for line := range strings.Lines(lines) {
		at := strings.LastIndex(line, versionPrefix)
		if at < 0 || versionLine([]byte(line[at:])) == 0 {
			continue
		}
		name, _, _ := strings.Cut(strings.ToLower(line), ":")
		if !strings.HasSuffix(name, "target-uri") || repeats(fields, gowarc.WarcType) || repeats(fields, gowarc.WarcTargetURI) {
			return true
		}
	}
	return false
}

func repeats(fields []Field, name string) bool {
	count := 0
	for _, field := range fields {
		if field.is(name) {
			count++
		}
	}
	return count > 1
}

// setDeclaredLength sets the length of the block from the value in the header, or sets badLength if
// that is not a usable number.
func (r *Reader) setDeclaredLength(length string) {
	n, err := strconv.ParseUint(length, 10, 62)
	if err != nil {
		r.badLength = true
		return
	}
	r.resize(int64(n))
}

// Time returns a date field, such as WARC-Date, in UTC. A partial date, such as "2014-01", gives
// the start of that period. An absent or invalid date gives the zero time.
func (r *Reader) Time(name string) time.Time { return ParseTime(Get(r.Fields, name)) }

// timeLayouts are the standard's date format and the variants that crawlers write.
var timeLayouts = [...]string{
	time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime,
}

// ParseTime reads the value of a date field, as Reader.Time does.
func ParseTime(value string) time.Time {
	if value == "" {
		return time.Time{}
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, value); err == nil {
			return t.UTC()
		}
	}
	p, _ := period.Parse(value)
	return p.Start
}

// IDs returns the values of all fields with the given name, such as WARC-Concurrent-To, without
// their angle brackets.
func (r *Reader) IDs(name string) []string {
	var ids []string
	for _, field := range r.Fields {
		if field.is(name) && field.Value != "" {
			ids = append(ids, unbracket(field.Value))
		}
	}
	return ids
}
