package segments

import (
	"encoding/binary"
	"fmt"
	"slices"

	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// Values are a document's doc values: what a search must know to pass over it without reading its
// attributes.
type Values struct {
	Prominence byte
	Lot        uint16
}

// endMask selects the bits of a document's entry in ends that do not hold its Values.
const endMask = 1<<40 - 1

func (v Values) packed() uint64 { return uint64(v.Prominence)<<40 | uint64(v.Lot)<<48 }

// Values returns the doc values of a document.
func (c *contents) Values(document uint32) Values {
	entry := binary.LittleEndian.Uint64(c.ends[8*int(document):])
	return Values{Prominence: byte(entry >> 40), Lot: uint16(entry >> 48)}
}

// FirstInLots returns the first document in [from, to) whose lot is below a number, or else to.
func (c *contents) FirstInLots(lots int, from, to uint32) uint32 {
	entries := c.ends[8*int(from) : 8*int(to)]
	for ; len(entries) >= 8 && int(binary.LittleEndian.Uint16(entries[6:])) >= lots; entries = entries[8:] {
		from++
	}
	return from
}

// MarkLots sets the bit of each document whose lot is below a number. It has no branch on that, which a processor
// could not predict.
func (c *contents) MarkLots(lots int, marks []uint64) {
	for word, entries := 0, c.ends; len(entries) > 0; word++ {
		own := entries[:min(len(entries), 8*64)]
		entries = entries[len(own):]
		bits := uint64(0)
		for at := len(own); at >= 8; at -= 8 {
			isBelow := uint64(int64(binary.LittleEndian.Uint16(own[at-2:at]))-int64(lots)) >> 63
			bits = bits<<1 | isBelow
		}
		marks[word] |= bits
	}
}

// A Scanner reads much of a segment at once, without a call through an interface for each document. It must
// be used under Guard.
type Scanner struct {
	*contents
	mapped []byte // nil for a segment in memory
}

// NewScanner returns a Scanner of a segment that this package made or opened.
func NewScanner(s segment.Segment) (Scanner, error) {
	own, ok := s.(interface{ readable() *contents })
	if !ok {
		return Scanner{}, fmt.Errorf("cannot read a segment of type %T", s)
	}
	scanner := Scanner{contents: own.readable()}
	if file, isFile := s.(*File); isFile {
		scanner.mapped = file.mapped
	}
	return scanner, nil
}

// Release gives back the memory that reading has taken so far. The Scanner can still be used.
func (s Scanner) Release() { release(s.mapped) }

// Stored returns a document's id and attributes, which are valid while the segment is open.
func (s Scanner) Stored(document uint32) (id, attributes []byte, err error) {
	return s.stored(uint64(document))
}

// Preload brings the records of some documents into the processor's cache. Its loop does little else, so that
// many are fetched at once. The result has no meaning, and only keeps the compiler from dropping the reads.
//
//go:noinline
func (s Scanner) Preload(documents []uint32) (sum byte) {
	const cacheLine = 64
	for _, document := range documents {
		end := int(binary.LittleEndian.Uint64(s.ends[8*int(document):]) & endMask)
		if end > 2*cacheLine && end <= len(s.records) {
			sum += s.records[end-1] + s.records[end-cacheLine] + s.records[end-2*cacheLine]
		}
	}
	return sum
}

// VisitTerms visits the terms in [from, to) of a field. The term and its postings are valid during the visit.
func (s Scanner) VisitTerms(field, from, to string, visit func(term []byte, postings Postings)) error {
	number := byte(slices.Index(fields[:], field))
	return s.visitRange(append([]byte{number}, from...), append([]byte{number}, to...), func(at *cursor) {
		visit(at.key[1:], s.postingsOf(number, entry{count: at.count, encoded: at.encoded}))
	})
}

// Postings returns the postings of a term.
func (s Scanner) Postings(field, term string) (Postings, error) {
	number := byte(slices.Index(fields[:], field))
	found, err := s.lookUp(append([]byte{number}, term...))
	return s.postingsOf(number, found), err
}

// Postings are the documents of a segment that have a term, deleted ones included.
type Postings struct {
	Count            uint64
	encoded, lengths []byte
}

func (s Scanner) postingsOf(field byte, found entry) Postings {
	return Postings{Count: found.count, encoded: found.encoded, lengths: s.lengths[min(int(field), len(s.lengths)):]}
}

// Documents yields the documents in order.
func (p Postings) Documents(yield func(uint32) bool) {
	var document, step uint32
	for at := 0; at < len(p.encoded); {
		step, _, at = nextPosting(p.encoded, at)
		document += step
		if !yield(document) {
			return
		}
	}
}

// A ScoreTable holds the score of a term, by the Terms.Length of its field and then by its frequency.
type ScoreTable [256][256]float32

// AddScores adds the term's score, times a weight, to the total of each of its documents. Unless best is nil, it
// holds what other forms of the term have added. Only a higher score counts then, and takes the place of that.
func (p Postings) AddScores(table *ScoreTable, weight float32, totals, best []float32) {
	var document, step uint32
	var frequency byte
	for at := 0; at < len(p.encoded); {
		step, frequency, at = nextPosting(p.encoded, at)
		document += step
		score := weight * table[p.lengths[int(document)*termFields]][frequency]
		if best == nil {
			totals[document] += score
		} else if score > best[document] {
			totals[document] += score - best[document]
			best[document] = score
		}
	}
}
