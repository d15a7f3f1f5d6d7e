package letter

import (
	"bufio"
	"errors"
	"io"
)

// A lineScanner reads lines, and knows where each lies. A long line comes in several pieces.
type lineScanner struct {
	in         *bufio.Reader
	text       []byte // with its line end; valid until the next step
	start, end int64
	begins     bool // text is the start of a line
	err        error
}

func scanLines(r *io.SectionReader) *lineScanner {
	const longestPiece = 64 << 10
	return &lineScanner{in: bufio.NewReaderSize(io.NewSectionReader(r, 0, r.Size()), int(min(r.Size()+1, longestPiece)))}
}

func (s *lineScanner) next() bool {
	s.begins = s.end == 0 || s.ended()
	var err error
	if s.text, err = s.in.ReadSlice('\n'); err != nil && err != io.EOF && !errors.Is(err, bufio.ErrBufferFull) {
		s.err = err
		return false
	}
	s.start, s.end = s.end, s.end+int64(len(s.text))
	return len(s.text) > 0
}

func (s *lineScanner) ended() bool { return len(s.text) > 0 && s.text[len(s.text)-1] == '\n' }

// lineEndLength counts the bytes with which a line ends.
func lineEndLength(line []byte) int64 {
	switch n := len(line); {
	case n == 0 || line[n-1] != '\n':
		return 0
	case n > 1 && line[n-2] == '\r':
		return 2
	}
	return 1
}

func isBlankLine(line []byte) bool { return int64(len(line)) == lineEndLength(line) }

func between(r *io.SectionReader, from, to int64) *io.SectionReader {
	return io.NewSectionReader(r, from, max(to-from, 0))
}
