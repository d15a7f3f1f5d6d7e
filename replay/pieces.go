package replay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"revenant/index"
)

// maxPieces is how many captures of one URL are examined to put its file together.
const maxPieces = 500

// pieces is a file that was captured in ranges, as players fetch video. It reads as one body, and
// fails where there is a gap.
type pieces struct {
	ctx     context.Context
	archive *index.View
	all     []piece // sorted by start
	size    int64   // of the whole file

	position int64      // of the next byte to read
	open     index.Body // the piece that is being read, or nil
	openEnd  int64      // where in the file that piece ends
}

// A piece is one archived 206 response, and the range of the file that it holds.
type piece struct {
	byteRange
	capture index.Capture
}

// gatherPieces finds the other parts of the file that an archived 206 is a part of. It returns nil
// if that response does not say which part it is.
func (x *exchange) gatherPieces(chosen *index.Capture, header *index.Response) (*pieces, error) {
	_, size, ok := parseContentRange(header.Get("Content-Range"))
	if !ok {
		return nil, nil
	}
	p := &pieces{ctx: x.r.Context(), archive: x.view(), size: size}
	if err := p.add(chosen, header); err != nil {
		return nil, err
	}
	tried := 0
	for c, err := range x.view().Lookup(p.ctx, index.Query{Key: chosen.Key, Collection: x.visit.Collection}) {
		tried++
		if err != nil || tried > maxPieces {
			return p, err
		}
		if c.Status == http.StatusPartialContent && (chosen.Private || !c.Private) {
			_ = p.add(&c, header) // A piece that cannot be read is a gap.
		}
	}
	return p, nil
}

// add makes a capture one of the pieces, if its header shows that it belongs to the same version of
// the file as the given response.
func (p *pieces) add(c *index.Capture, version *index.Response) error {
	response, err := p.archive.Read(p.ctx, *c)
	if err != nil {
		return err
	}
	start, size, ok := parseContentRange(response.Get("Content-Range"))
	if ok && size == p.size && isSameVersion(response, version) {
		at, _ := slices.BinarySearchFunc(p.all, start, func(other piece, start int64) int {
			return cmp.Compare(other.start, start)
		})
		end := start + min(response.Size, size-start)
		p.all = slices.Insert(p.all, at, piece{byteRange{start, end}, *c})
	}
	return response.Body.Close()
}

func isSameVersion(a, b *index.Response) bool {
	for _, name := range []string{"Etag", "Last-Modified", "Content-Encoding"} {
		if a.Get(name) != b.Get(name) {
			return false
		}
	}
	return true
}

// reach returns how far the file can be read from start without a gap.
func (p *pieces) reach(start int64) int64 {
	for _, piece := range p.all {
		if piece.start <= start {
			start = max(start, piece.end)
		}
	}
	return start
}

func (p *pieces) Read(b []byte) (int, error) {
	if p.position >= p.size {
		return 0, io.EOF
	}
	if p.open == nil || p.position == p.openEnd {
		if err := errors.Join(p.Close(), p.openPiece()); err != nil {
			return 0, err
		}
	}
	n, err := io.ReadFull(p.open, b[:min(int64(len(b)), p.openEnd-p.position)])
	p.position += int64(n)
	return n, err
}

// openPiece opens the piece that holds the current position, and skips to that position.
func (p *pieces) openPiece() error {
	i := slices.IndexFunc(p.all, func(piece piece) bool { return piece.start <= p.position && p.position < piece.end })
	if i < 0 {
		return errors.New("that part of the file was not captured")
	}
	response, err := p.archive.Read(p.ctx, p.all[i].capture)
	if err != nil {
		return err
	}
	p.open = response.Body
	p.openEnd = p.all[i].end
	return p.open.Discard(p.position - p.all[i].start)
}

func (p *pieces) Discard(n int64) error {
	p.position += n
	return p.Close()
}

// Close closes the piece that is open. A later Read opens the next one that it needs.
func (p *pieces) Close() error {
	if p.open == nil {
		return nil
	}
	err := p.open.Close()
	p.open = nil
	return err
}
