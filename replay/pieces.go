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

// mostPieces is how many 206 responses of one file are put together.
const mostPieces = 500

// pieces is a file that was captured in ranges, as players fetch video. It reads as one body, and
// fails where there is a gap.
type pieces struct {
	ctx     context.Context
	archive *index.Archive
	all     []piece // by start
	size    int64

	position int64
	open     index.Body
	openEnd  int64
}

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
	p := &pieces{ctx: x.r.Context(), archive: x.archive, size: size}
	if err := p.add(chosen, header); err != nil {
		return nil, err
	}
	tried := 0
	for c, err := range x.archive.Lookup(p.ctx, index.Query{Key: chosen.Key, Collection: x.visit.Collection, Private: chosen.Private}) {
		if tried++; err != nil || tried > mostPieces {
			return p, err
		}
		if c.Status == http.StatusPartialContent {
			_ = p.add(&c, header) // a piece that cannot be read is a gap
		}
	}
	return p, nil
}

// add takes a capture if its header shows it to be of the same version of the file.
func (p *pieces) add(c *index.Capture, version *index.Response) error {
	response, err := p.archive.Read(p.ctx, *c)
	if err != nil {
		return err
	}
	start, size, ok := parseContentRange(response.Get("Content-Range"))
	for _, name := range []string{"Etag", "Last-Modified", "Content-Encoding"} {
		ok = ok && response.Get(name) == version.Get(name)
	}
	if ok && size == p.size {
		at, _ := slices.BinarySearchFunc(p.all, start, func(other piece, start int64) int { return cmp.Compare(other.start, start) })
		p.all = slices.Insert(p.all, at, piece{byteRange{start, start + min(response.Size, size-start)}, *c})
	}
	return response.Body.Close()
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

func (p *pieces) openPiece() error {
	i := slices.IndexFunc(p.all, func(piece piece) bool { return piece.start <= p.position && p.position < piece.end })
	if i < 0 {
		return errors.New("that part of the file was not captured")
	}
	response, err := p.archive.Read(p.ctx, p.all[i].capture)
	if err != nil {
		return err
	}
	p.open, p.openEnd = response.Body, p.all[i].end
	return p.open.Discard(p.position - p.all[i].start)
}

func (p *pieces) Discard(n int64) error {
	p.position += n
	return p.Close()
}

func (p *pieces) Close() error {
	open := p.open
	if p.open = nil; open == nil {
		return nil
	}
	return open.Close()
}
