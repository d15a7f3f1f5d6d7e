package warc

import (
	"bytes"
	"strings"

	"github.com/nlnwa/gowarc/v3"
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

// startsRecord reports whether b, where a record is expected, starts one.
func startsRecord(b []byte) bool {
	if versionLine(b) > 0 {
		return true
	}
	_, ok := parseARCLine(b)
	return ok
}

// opensRecord reports whether a member that begins with head starts a new record. If not, it
// continues the previous record's payload, which may happen to contain a line such as "WARC/1.0".
func opensRecord(head []byte) bool {
	n := versionLine(head)
	if n == 0 {
		return startsRecord(head)
	}
	line, _, whole := bytes.Cut(head[n:], []byte("\n"))
	return !whole || len(parseFields(nil, string(line))) > 0
}

// startsWARCHeader reports whether b starts with a version line and a header that has a WARC-Type.
// It is stricter than startsRecord and is used where no record is expected, since a page may
// contain a version line.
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

// startsCutRecord reports whether b, which is all that remains of a file, could be the beginning of
// a record's first line.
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
