package mailformat

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A lineScanner reads lines and knows their offsets. A line that is longer than its buffer comes
// in several pieces.
type lineScanner struct {
	in         *bufio.Reader
	text       []byte // the line or piece, with its line end; valid until next is called again
	start, end int64  // the offsets of text
	startsLine bool   // text is not a later piece of a long line
	err        error
}

func scanLines(r *io.SectionReader) *lineScanner {
	const longestPiece = 64 << 10
	bufferSize := int(min(r.Size()+1, longestPiece))
	return &lineScanner{in: bufio.NewReaderSize(between(r, 0, r.Size()), bufferSize)}
}

// next moves to the next line or piece. It returns false at the end, and after a failure.
func (s *lineScanner) next() bool {
	s.startsLine = s.end == 0 || lineEndLength(s.text) > 0
	var err error
	s.text, err = s.in.ReadSlice('\n')
	if err != nil && err != io.EOF && !errors.Is(err, bufio.ErrBufferFull) {
		s.err = err
		return false
	}
	s.start = s.end
	s.end += int64(len(s.text))
	return len(s.text) > 0
}

// lineEndLength returns 2 if a line ends in CRLF, 1 if it ends in LF, and otherwise 0.
func lineEndLength(line []byte) int64 {
	switch n := len(line); {
	case n == 0 || line[n-1] != '\n':
		return 0
	case n > 1 && line[n-2] == '\r':
		return 2
	}
	return 1
}

// cutLineEnd divides a line into its text and its line end, which may be empty.
func cutLineEnd(line []byte) (text, end []byte) {
	at := int64(len(line)) - lineEndLength(line)
	return line[:at], line[at:]
}

func isBlankLine(line []byte) bool {
	return int64(len(line)) == lineEndLength(line)
}

// between returns the range of r from one offset to another, with a read position of its own.
func between(r *io.SectionReader, from, to int64) *io.SectionReader {
	return io.NewSectionReader(r, from, max(to-from, 0))
}

func inMemory(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}
