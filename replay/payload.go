package replay

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"

	"revenant/index"
	"revenant/index/warc"
	"revenant/internal/charset"
)

var peekers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, charset.Window) }}

// A payload is a stored body whose start can be looked at before it is sent.
type payload struct {
	body   index.Body
	size   int64
	coding string        // its Content-Encoding
	peeker *bufio.Reader // set once head has been called

	// These two are set only for a file that was captured in ranges and has gaps.
	reach      func(start int64) (end int64) // returns how far the file can be read from start
	firstPiece int64                         // the offset of the first byte that was captured
}

func payloadOf(response *index.Response) *payload {
	return &payload{body: response.Body, size: response.Size, coding: response.Coding}
}

func (p *payload) Read(b []byte) (int, error) {
	if p.peeker != nil {
		return p.peeker.Read(b)
	}
	return p.body.Read(b)
}

func (p *payload) close() {
	if p.peeker != nil {
		p.peeker.Reset(nil)
		peekers.Put(p.peeker)
	}
	_ = p.body.Close() // Nothing was written, so nothing can be lost.
}

// head returns the start of the payload without its coding, and consumes nothing.
func (p *payload) head() ([]byte, error) {
	if p.peeker == nil {
		p.peeker = peekers.Get().(*bufio.Reader)
		p.peeker.Reset(p.body)
	}
	stored, err := p.peeker.Peek(charset.Window)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if p.coding == "" {
		return stored, nil
	}
	decoded, err := warc.Decode(bytes.NewReader(stored), p.coding)
	if err != nil {
		return nil, nil //nolint:nilerr // the client may still be able to decode it
	}
	defer decoded.Close()
	head, _ := io.ReadAll(io.LimitReader(decoded, charset.Window)) // The peek may have cut the stream short.
	return head, nil
}

// choosePart returns the range to send, and whether it must be sent as a 206. A file with gaps
// always is, and its range ends at the next gap.
func (p *payload) choosePart(r *http.Request, header http.Header) (part byteRange, isPart bool) {
	part, isPart = askedRange(r, header, p.size)
	if !isPart {
		part = byteRange{p.firstPiece, p.size}
	}
	if p.reach != nil {
		part.end = min(part.end, p.reach(part.start))
		isPart = true
	}
	return part, isPart
}

func (p *payload) copyPart(w io.Writer, part byteRange) error {
	skip := part.start
	if p.peeker != nil {
		skipped, _ := p.peeker.Discard(int(min(skip, int64(p.peeker.Buffered())))) // Discarding buffered bytes cannot fail.
		skip -= int64(skipped)
	}
	if skip > 0 {
		if err := p.body.Discard(skip); err != nil {
			return err
		}
	}
	if part.end == p.size {
		_, err := io.Copy(w, p) // The checksum is checked only on reading to the end.
		return err
	}
	_, err := io.CopyN(w, p, part.end-part.start)
	return err
}
