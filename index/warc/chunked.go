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

// A chunkLine is the outcome of reading what lies between two chunks.
type chunkLine uint8

const (
	soundLine chunkLine = iota
	partialLine
	brokenLine
)

// parseChunkLine reads the line that gives a chunk's size and, unless it is the first, the line
// end before it. It returns that size and how many bytes it took.
func parseChunkLine(b []byte, first bool) (size int64, taken int, outcome chunkLine) {
	rest := b[:min(len(b), maxChunkLine)]
	if !first {
		if rest = bytes.TrimPrefix(rest, []byte("\r")); len(rest) == 0 {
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
	switch {
	case len(extension) > 0 && extension[0] != ';', digits == 0 && len(rest) > 0, !whole && len(b) >= maxChunkLine:
		return 0, 0, brokenLine
	case !whole:
		return 0, 0, partialLine
	}
	return size, min(len(b), maxChunkLine) - len(after), soundLine
}

// A chunkWalk is what the start of a body shows when it is read as chunks.
type chunkWalk struct {
	chunks [][]byte // the last may be cut by the end of what was seen
	lines  int      // sound size lines
	broken bool
	ended  bool   // by a chunk of no bytes
	rest   []byte // after that
}

func walkChunks(b []byte) (w chunkWalk) {
	for {
		size, taken, outcome := parseChunkLine(b, w.lines == 0)
		if outcome != soundLine {
			w.broken = outcome == brokenLine
			return w
		}
		w.lines++
		if b = b[taken:]; size == 0 {
			w.ended, w.rest = true, b
			return w
		}
		size = min(size, int64(len(b)))
		w.chunks, b = append(w.chunks, b[:size]), b[size:]
	}
}

// isChunked tells from the body whether it is chunked. Crawlers keep the header and drop the
// framing, and the other way round; without the header it takes stronger signs.
func (m *Message) isChunked() (bool, error) {
	r := m.record
	body, err := r.peek(maxChunkLine)
	size, taken, outcome := parseChunkLine(body, true)
	if err != nil || outcome != soundLine {
		return false, err
	}
	if body, err = r.peek(framingWindow); err != nil {
		return false, err
	}
	walk := walkChunks(body)
	if !m.saysChunked() {
		if m.lengthAgrees() || walk.broken || !bytes.HasSuffix(body[:taken], []byte("\r\n")) {
			return false, nil
		}
		if walk.ended {
			return walk.lines > 1 && string(walk.rest) == "\r\n", nil
		}
		return walk.lines > 2 && int64(len(body)) < r.left, nil
	}
	data := body[taken:]
	switch {
	case walk.lines > 1:
		return true, nil
	case walk.broken, !bytes.HasSuffix(body[:taken], []byte("\r\n")):
		return false, nil
	case size == 0:
		return isEmptyLine(data) || len(parseFields(nil, string(data))) > 0, nil
	case size <= r.left-int64(taken):
		return true, nil
	}
	// The first chunk is cut short, or else a flat body starts with a word such as "2005".
	return Get(r.Fields, "WARC-Truncated") != "" || bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) || !isText(data), nil
}

func (m *Message) saysChunked() bool {
	for _, field := range m.Fields {
		if field.is("Transfer-Encoding") && strings.Contains(strings.ToLower(field.Value), "chunked") {
			return true
		}
	}
	return false
}

// chunks reads a block without its chunk framing. If the framing breaks down on the way,
// the rest is passed on as it is, so that nothing is lost.
type chunks struct {
	block      *Reader
	left       int64 // of this chunk
	started    bool
	ended      bool
	unfinished bool
}

// next leaves some bytes in c.left, or returns io.EOF.
func (c *chunks) next() error {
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
		case soundLine:
			c.block.advance(taken)
			c.left = min(size, c.block.left)
			c.unfinished = c.left < size
			c.ended = size == 0 || c.unfinished
		case partialLine:
			c.ended, c.unfinished = true, string(bytes.TrimSpace(b)) != "0"
		case brokenLine:
			c.ended = true
			if !isEmptyLine(b) {
				c.left = c.block.left
			}
		}
	}
	return nil
}

func (c *chunks) Read(p []byte) (int, error) {
	if err := c.next(); err != nil {
		return 0, err
	}
	n, err := c.block.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	return n, err
}

func (c *chunks) discard(n int64) error {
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
