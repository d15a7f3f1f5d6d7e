package replay

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync"

	"revenant/index"
	"revenant/index/charset"
	"revenant/index/warc"
)

var peekers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, charset.Window) }}

// A payload is a stored body whose start can be looked at before it is sent.
type payload struct {
	body   index.Body
	size   int64
	coding string
	peeker *bufio.Reader

	// These are set for a file with gaps.
	reach      func(start int64) (end int64)
	firstPiece int64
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
	_ = p.body.Close() // it was only read
}

// head returns the start of the payload without its coding, and consumes nothing.
func (p *payload) head() ([]byte, error) {
	p.peeker = peekers.Get().(*bufio.Reader)
	p.peeker.Reset(p.body)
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
	head, _ := io.ReadAll(io.LimitReader(decoded, charset.Window)) // the stream may end where the peek did
	return head, nil
}

// choosePart returns the range to send. Of a file with gaps that is only ever a part.
func (p *payload) choosePart(r *http.Request, header http.Header) (part byteRange, isPart bool) {
	part, isPart = askedRange(r, header, p.size)
	if !isPart {
		part = byteRange{p.firstPiece, p.size}
	}
	if p.reach != nil {
		part.end, isPart = min(part.end, p.reach(part.start)), true
	}
	return part, isPart
}

func (p *payload) copyPart(w io.Writer, part byteRange) error {
	skip := part.start
	if p.peeker != nil {
		skipped, _ := p.peeker.Discard(int(min(skip, int64(p.peeker.Buffered())))) // buffered bytes cannot fail
		skip -= int64(skipped)
	}
	if skip > 0 {
		if err := p.body.Discard(skip); err != nil {
			return err
		}
	}
	if part.end == p.size {
		_, err := io.Copy(w, p) // reading to the end has the checksum checked
		return err
	}
	_, err := io.CopyN(w, p, part.end-part.start)
	return err
}
