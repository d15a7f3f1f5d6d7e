package warc

import (
	"bytes"
	"io"
	"strings"
)

const (
	maxChunkLine = 1 << 10
	// framingWindow is how much of a body is looked at to tell whether it is chunked.
	framingWindow = 48 << 10
)

// A lineState is the outcome of parsing the size line that comes before a chunk.
type lineState uint8

const (
	validLine   lineState = iota
	partialLine           // the input ends inside the line
	brokenLine            // it is not a size line
)

// parseChunkLine parses the line that gives a chunk's size. Unless the chunk is the first, b starts
// with the line end that closes the previous chunk. It returns the size and the number of bytes
// parsed.
func parseChunkLine(b []byte, first bool) (size int64, taken int, outcome lineState) {
	rest := b[:min(len(b), maxChunkLine)]
	if !first {
		rest = bytes.TrimPrefix(rest, []byte("\r"))
		if len(rest) == 0 {
			return 0, 0, partialLine
		}
		if rest[0] != '\n' {
			return 0, 0, brokenLine
		}
		rest = rest[1:]
	}
	line, after, whole := bytes.Cut(rest, []byte("\n"))
	digits := 0
	for ; digits < len(line) && size < 1<<56; digits++ {
		value := strings.IndexByte("0123456789abcdefABCDEF", line[digits])
		if value < 0 {
			break
		}
		if value > 15 {
			value -= 6
		}
		size = size<<4 | int64(value)
	}
	extension := bytes.TrimLeft(line[digits:], " \t\r")
	hasJunk := len(extension) > 0 && extension[0] != ';'
	lacksSize := digits == 0 && len(rest) > 0
	tooLong := !whole && len(b) >= maxChunkLine
	switch {
	case hasJunk, lacksSize, tooLong:
		return 0, 0, brokenLine
	case !whole:
		return 0, 0, partialLine
	}
	return size, min(len(b), maxChunkLine) - len(after), validLine
}

// A chunkPreview is the result of parsing the start of a body as chunks.
type chunkPreview struct {
	chunks [][]byte // the data of each chunk; the last may be incomplete
	lines  int      // the number of valid size lines
	broken bool     // parsing stopped at something that is not a size line
	ended  bool     // parsing reached the final, empty chunk
	rest   []byte   // the bytes after the final chunk's size line
}

func previewChunks(b []byte) (w chunkPreview) {
	for {
		size, taken, outcome := parseChunkLine(b, w.lines == 0)
		if outcome != validLine {
			w.broken = outcome == brokenLine
			return w
		}
		w.lines++
		b = b[taken:]
		if size == 0 {
			w.ended = true
			w.rest = b
			return w
		}
		size = min(size, int64(len(b)))
		w.chunks = append(w.chunks, b[:size])
		b = b[size:]
	}
}

// isChunked decides from the body itself whether it is chunked. Some crawlers keep the
// Transfer-Encoding header but remove the framing, and others do the opposite. If the header is
// absent, stronger evidence is required.
func (m *Message) isChunked() (bool, error) {
	r := m.record
	body, err := r.peek(maxChunkLine)
	size, taken, outcome := parseChunkLine(body, true)
	if err != nil || outcome != validLine {
		return false, err
	}
	if body, err = r.peek(framingWindow); err != nil {
		return false, err
	}
	preview := previewChunks(body)
	if !m.saysChunked() {
		if m.lengthAgrees() || preview.broken || !bytes.HasSuffix(body[:taken], []byte("\r\n")) {
			return false, nil
		}
		if preview.ended {
			return preview.lines > 1 && string(preview.rest) == "\r\n", nil
		}
		return preview.lines > 2 && int64(len(body)) < r.left, nil
	}
	data := body[taken:]
	switch {
	case preview.lines > 1:
		return true, nil
	case preview.broken, !bytes.HasSuffix(body[:taken], []byte("\r\n")):
		return false, nil
	case size == 0:
		return isEmptyLine(data) || len(parseFields(nil, string(data))) > 0, nil
	case size <= r.left-int64(taken):
		return true, nil
	}
	// Either the first chunk is cut short, or an unchunked body starts with a line such as "2005".
	truncated := Get(r.Fields, "WARC-Truncated") != ""
	startsMarkup := bytes.HasPrefix(bytes.TrimSpace(data), []byte("<"))
	return truncated || startsMarkup || !isText(data), nil
}

func (m *Message) saysChunked() bool {
	for _, field := range m.Fields {
		if field.is("Transfer-Encoding") && strings.Contains(strings.ToLower(field.Value), "chunked") {
			return true
		}
	}
	return false
}

// A chunkReader reads a block without its chunk framing. If the framing becomes invalid on the way,
// the rest is passed on unchanged, so that nothing is lost.
type chunkReader struct {
	block      *Reader
	left       int64 // the unread bytes of the current chunk
	started    bool
	ended      bool
	unfinished bool // the block ended before the final chunk
}

// next moves to the next chunk if the current one is used up. It returns io.EOF after the last.
func (c *chunkReader) next() error {
	for c.left == 0 {
		if c.ended {
			return io.EOF
		}
		b, err := c.block.peek(maxChunkLine)
		if err != nil {
			return err
		}
		size, taken, outcome := parseChunkLine(b, !c.started)
		c.started = true
		switch outcome {
		case validLine:
			c.block.advance(taken)
			c.left = min(size, c.block.left)
			c.unfinished = c.left < size
			c.ended = size == 0 || c.unfinished
		case partialLine:
			c.ended = true
			c.unfinished = string(bytes.TrimSpace(b)) != "0"
		case brokenLine:
			c.ended = true
			if !isEmptyLine(b) {
				c.left = c.block.left
			}
		}
	}
	return nil
}

func (c *chunkReader) Read(p []byte) (int, error) {
	if err := c.next(); err != nil {
		return 0, err
	}
	n, err := c.block.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	return n, err
}

func (c *chunkReader) discard(n int64) error {
	for n > 0 {
		if err := c.next(); err != nil {
			return err
		}
		step := min(n, c.left)
		if err := c.block.discard(step); err != nil {
			return err
		}
		c.left -= step
		n -= step
	}
	return nil
}
