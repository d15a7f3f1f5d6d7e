package warc

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/period"
)

const versionPrefix = "WARC/"

var (
	errNoRecord     = errors.New("no record starts here")
	errHeaderSize   = fmt.Errorf("%w: a header is over %d MiB", ErrLimit, maxHeader>>20)
	errHeaderCut    = errors.New("the record's header is cut short")
	errHeaderSplice = errors.New("the record's header breaks off where another starts")
)

// versionLine returns the length of the line such as "WARC/1.0" that b starts with, or 0.
func versionLine(b []byte) int {
	if !bytes.HasPrefix(b, []byte(versionPrefix)) {
		return 0
	}
	const longest = len("WARC/0.17 \r\r\n")
	end := bytes.IndexByte(b[:min(len(b), longest)], '\n')
	if end < 0 {
		return 0
	}
	major, minor, _ := strings.Cut(trimBlanks(string(b[len(versionPrefix):end])), ".")
	if !allDigits(major) || !allDigits(minor) {
		return 0
	}
	return end + 1
}

func allDigits(s string) bool {
	for _, c := range []byte(s) {
		if c < '0' || c > '9' {
			return false
		}
	}
	return s != ""
}

// startsRecord reports whether b, where a record is expected, starts one.
func startsRecord(b []byte) bool {
	if versionLine(b) > 0 {
		return true
	}
	_, ok := parseARCLine(b)
	return ok
}

// opensRecord reports whether a member that starts with head starts a record, rather than going
// on with a payload that mentions a version of the format.
func opensRecord(head []byte) bool {
	n := versionLine(head)
	if n == 0 {
		return startsRecord(head)
	}
	line, _, whole := bytes.Cut(head[n:], []byte("\n"))
	return !whole || len(parseFields(nil, string(line))) > 0
}

// startsWARCHeader is the stricter test for places where no record is expected, since a page
// may well mention a version of the format.
func startsWARCHeader(b []byte) bool {
	n := versionLine(b)
	if n == 0 {
		return false
	}
	for line := range bytes.Lines(b[n:]) {
		name, _, isField := bytes.Cut(line, []byte(":"))
		if bytes.EqualFold(name, []byte(gowarc.WarcType)) {
			return true
		}
		if !isField && line[0] != ' ' && line[0] != '\t' {
			break
		}
	}
	return false
}

// startsCutRecord reports whether b, all that is left of a file, could grow into a record's first line.
func startsCutRecord(b []byte, arc bool) bool {
	if len(b) == 0 || len(b) >= lookahead || bytes.IndexByte(b, '\n') >= 0 {
		return false
	}
	if arc {
		return b[0] >= 'a' && b[0] <= 'z'
	}
	return startsLikeVersion(b)
}

func startsLikeVersion(b []byte) bool {
	return len(b) > 0 && strings.HasPrefix(versionPrefix, string(b[:min(len(b), len(versionPrefix))]))
}

// A lineSource is what header lines are read from: a stream, or a record's block.
type lineSource interface {
	available() []byte
	advance(n int)
}

// readLines takes header lines up to and including the blank one, and reports whether there
// was one. A line that starts with a tag is left: it is a page sent with no blank line before it.
func readLines(from lineSource, scratch *[]byte) (lines string, closed bool, err error) {
	head, lineStart := (*scratch)[:0], 0
	for !closed {
		chunk := from.available()
		if len(chunk) == 0 {
			break
		}
		before := len(head)
		for line := range bytes.Lines(chunk) {
			if closed = len(head) == lineStart && line[0] == '<'; closed {
				break
			}
			if head = append(head, line...); line[len(line)-1] != '\n' {
				break
			}
			if closed = isEmptyLine(head[lineStart:]); closed {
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
	r.declare(Get(r.Fields, gowarc.ContentLength))
	return r, nil
}

// isSpliced reports whether header lines hold the start of another record, as they do when a
// crawler died in the middle of a header and was started again. A URI may end like a version line.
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

// declare sets the length of the block from the header's word for it.
func (r *Reader) declare(length string) {
	n, err := strconv.ParseUint(length, 10, 62)
	if r.badLength = err != nil; !r.badLength {
		r.length, r.left = int64(n), int64(n)
	}
}

// Time returns a date field, such as WARC-Date, in UTC. A date cut short, as in "2014-01",
// is the start of its period. An absent or impossible one is the zero time.
func (r *Reader) Time(name string) time.Time { return ParseTime(Get(r.Fields, name)) }

// ParseTime reads the value of a date field, as Reader.Time does.
func ParseTime(value string) time.Time {
	if value == "" {
		return time.Time{}
	}
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime} {
		if t, err := time.Parse(layout, value); err == nil {
			return t.UTC()
		}
	}
	p, _ := period.Parse(value)
	return p.Start
}

// IDs returns the record ids in the fields with a name, such as WARC-Concurrent-To.
func (r *Reader) IDs(name string) []string {
	var ids []string
	for _, field := range r.Fields {
		if field.is(name) && field.Value != "" {
			ids = append(ids, unbracket(field.Value))
		}
	}
	return ids
}
