package warc

import (
	"bytes"
	"math"
)

// find returns the first stored offset in [from, until) that starts a record, or else until.
func (s *stream) find(from, until int64, arc bool) int64 {
	if s.compression == plain {
		s.begin(from)
		if next := s.nextBoundary(until-from, arc, ""); !next.last {
			return from + next.at
		}
		return until
	}
	return s.findMember(from, until, func(_ *stream, head []byte) bool { return opensRecord(head) })
}

// findMember returns the offset of the first member in [from, until) that wanted accepts, or until
// if there is none.
func (s *stream) findMember(from, until int64, wanted func(member *stream, head []byte) bool) int64 {
	probe, done := s.fork()
	defer done()
	magic := []byte(s.compression.magic())
	for s.seek(from); s.offset() < until && probe.failure == nil; {
		window, _ := s.in.Peek(max(s.in.Buffered(), len(magic)))
		if len(window) < len(magic) {
			break
		}
		at := bytes.Index(window, magic)
		if at < 0 {
			s.seek(s.offset() + int64(len(window)-len(magic)+1))
			continue
		}
		candidate := s.offset() + int64(at)
		if candidate < until && wanted(probe, probe.headAt(candidate)) {
			return candidate
		}
		s.seek(candidate + 1)
	}
	return until
}

// A boundary is a position in the uncompressed bytes where another record starts or the data ends.
type boundary struct {
	at        int64 // the distance from where the search began
	last      bool  // no record follows
	separated bool  // the expected record separator comes just before the boundary
	lineEnds  int   // the number of CR and LF bytes just before the boundary, up to 12
	stored    int64 // the offset in the file; meaningless inside a member
}

const noLimit = math.MaxInt64

// nextBoundary consumes bytes up to the start of the next record. It gives up after limit bytes.
func (s *stream) nextBoundary(limit int64, arc bool, separator string) boundary {
	const remembered = 12
	b := boundary{last: true}
	var recent []byte
	for b.last && b.at < limit {
		window := s.need(2 * lookahead)
		if len(window) == 0 {
			break
		}
		span := len(window)
		if span == 2*lookahead {
			span = lookahead
		}
		lineStart := len(recent) == 0 || recent[len(recent)-1] == '\n'
		at, found := indexRecord(window, int(min(int64(span), limit-b.at)), arc, lineStart)
		recent = append(recent, window[max(at-remembered, 0):at]...)
		recent = recent[max(len(recent)-remembered, 0):]
		s.advance(at)
		b.at += int64(at)
		b.last = !found
	}
	b.separated = bytes.HasSuffix(recent, []byte(separator))
	b.lineEnds = len(recent) - len(bytes.TrimRight(recent, "\r\n"))
	b.stored = s.offset()
	return b
}

// indexRecord returns where a record starts in the first span bytes of window, or else span.
func indexRecord(window []byte, span int, arc, lineStart bool) (at int, found bool) {
	if arc {
		for line := range bytes.Lines(window) {
			if at >= span {
				break
			}
			if header, ok := parseARCLine(line); ok && allDigits(header.length) && (at > 0 || lineStart) {
				return at, true
			}
			at += len(line)
		}
		return span, false
	}
	for {
		ahead := bytes.Index(window[at:], []byte(versionPrefix))
		at += ahead
		if ahead < 0 || at >= span {
			return span, false
		}
		if startsWARCHeader(window[at:]) {
			return at, true
		}
		at++
	}
}
