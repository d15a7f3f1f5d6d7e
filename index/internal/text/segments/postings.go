package segments

import (
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A postingsList is the documents that have a term.
type postingsList struct {
	unmetered
	start postings
	count uint64 // deleted documents included
}

// Count includes deleted documents, since it serves only to weigh a term and to plan a search.
func (l *postingsList) Count() uint64 { return l.count }

func (l *postingsList) Iterator(frequencies, _, _ bool, _ segment.PostingsIterator) segment.PostingsIterator {
	p := l.start
	if frequencies {
		return &p
	}
	return newHolderList(l.holders(), p.except).Iterator(false, false, false, nil)
}

// holders decodes the list. A bit for each document of the segment pays only if many have the term.
func (l *postingsList) holders() *roaring.Bitmap {
	const documentsForOne = 256
	documents := len(l.start.lengths) / termFields
	if l.count*documentsForOne < uint64(documents) {
		numbers := make([]uint32, 0, l.count)
		return roaring.BitmapOf(slices.AppendSeq(numbers, Postings{encoded: l.start.encoded}.Documents)...)
	}
	set := newDocumentSet(documents)
	set.addPostings(l.start.encoded)
	return set.bitmap()
}

// postings goes through the documents that have a term, and is itself the current posting.
type postings struct {
	unmetered
	encoded   []byte
	except    *roaring.Bitmap // the deleted documents, or nil
	lengths   []byte
	field     byte
	document  uint32
	frequency byte
}

func (c *cursor) postings(except *roaring.Bitmap) postings {
	return postings{encoded: c.encoded, except: except, lengths: c.lengths, field: c.key[0]}
}

// nextPosting decodes the posting at an offset, and returns the offset of the next one. It has no branch on
// whether a frequency follows, which a processor cannot predict.
func nextPosting(encoded []byte, at int) (step uint32, frequency byte, next int) {
	number, at := numberAt(encoded, at)
	hasFrequency := number & 1
	at += hasFrequency
	return uint32(number >> 1), encoded[at-1]*byte(hasFrequency) + byte(1-hasFrequency), at
}

// step moves to the next document that is not deleted, and reports whether there is one.
func (p *postings) step() bool {
	for len(p.encoded) > 0 {
		step, frequency, next := nextPosting(p.encoded, 0)
		p.encoded = p.encoded[next:]
		p.document += step
		p.frequency = frequency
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

// Norm returns bleve's norm for a field whose Terms.Length is given.
func Norm(length byte) float64 { return 1 / math.Sqrt(max(1, UnitsIn(length))) }

// norms holds the norm for each value of Terms.Length.
var norms = func() (table [256]float64) {
	for length := range table {
		table[length] = Norm(byte(length))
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
