package segments

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// postings iterates over the documents that have a term. It also serves as the current posting, which
// saves an allocation for each document.
type postingsList struct {
	unmetered
	start postings
	count uint64 // deleted documents included
}

func (l *postingsList) Count() (count uint64) {
	if l.start.except == nil {
		return l.count
	}
	for p := l.start; p.step(); {
		count++
	}
	return count
}

func (l *postingsList) Iterator(_, _, _ bool, _ segment.PostingsIterator) segment.PostingsIterator {
	p := l.start
	return &p
}

// postings goes through the documents that have a term, and is itself the current posting.
type postings struct {
	unmetered
	encoded   reader
	except    *roaring.Bitmap // the deleted documents, or nil
	lengths   []byte
	field     byte
	document  uint32
	frequency byte
}

func (c *cursor) postings(except *roaring.Bitmap) postings {
	return postings{encoded: reader{rest: c.encoded}, except: except, lengths: c.lengths, field: c.key[0]}
}

// step moves to the next document that is not deleted, and reports whether there is one.
func (p *postings) step() bool {
	for len(p.encoded.rest) > 0 {
		step := p.encoded.number()
		p.document += uint32(step >> 1)
		p.frequency = 1
		if step&1 != 0 && len(p.encoded.rest) > 0 {
			p.frequency = p.encoded.take(1)[0]
		}
		if p.except == nil || !p.except.Contains(p.document) {
			return true
		}
	}
	return false
}

func (p *postings) Next() (segment.Posting, error) { return p.Advance(0) }

func (p *postings) Advance(to uint64) (segment.Posting, error) {
	for p.step() {
		if uint64(p.document) >= to {
			return p, nil
		}
	}
	return nil, nil
}

func (p *postings) Number() uint64 { return uint64(p.document) }

func (p *postings) Frequency() uint64 { return uint64(p.frequency) }

func (p *postings) Locations() []segment.Location { return nil }

// norms holds the norm for each value of Terms.Length.
var norms = func() (table [256]float64) {
	for length := range table {
		table[length] = 1 / math.Sqrt(float64(max(1, length)))
	}
	return table
}()

func (p *postings) Norm() float64 {
	at := int(p.document)*termFields + int(p.field)
	if int(p.field) < termFields && at < len(p.lengths) {
		return norms[p.lengths[at]]
	}
	return 1
}
