package segments

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A dictionary is the terms of one field. It belongs to one goroutine.
type dictionary struct {
	cursor
	field  byte
	wanted []byte
}

func (c *contents) dictionary(field int) *dictionary {
	return &dictionary{cursor: cursor{contents: c}, field: byte(field)}
}

func (c *contents) Dictionary(field string) (segment.TermDictionary, error) {
	number := slices.Index(fields[:], field)
	if number < 0 {
		return nil, fmt.Errorf("the text index has no field %q", field)
	}
	return c.dictionary(number), nil
}

func (d *dictionary) keyOf(term []byte) []byte {
	d.wanted = append(append(d.wanted[:0], d.field), term...)
	return d.wanted
}

// find moves to a term, and reports whether it is there.
func (d *dictionary) find(term []byte) bool {
	return d.seek(d.keyOf(term)) && bytes.Equal(d.key, d.wanted)
}

// findFrom moves to the field's first term that is not before a given one.
func (d *dictionary) findFrom(term []byte) bool {
	found := d.seek(d.keyOf(term)) || d.nextBlock < len(d.blocks) && d.seek(d.blocks[d.nextBlock].firstKey)
	return found && d.key[0] == d.field
}

func (d *dictionary) Contains(term []byte) (bool, error) {
	found := d.find(term)
	return found, d.err
}

// Cardinality reads all the terms.
func (d *dictionary) Cardinality() (count int) {
	for terms := d.AutomatonIterator(nil, nil, nil); ; count++ {
		if entry, _ := terms.Next(); entry == nil {
			return count
		}
	}
}

func (d *dictionary) PostingsList(term []byte, except *roaring.Bitmap, _ segment.PostingsList) (segment.PostingsList, error) {
	if !d.find(term) {
		return &postingsList{}, d.err
	}
	return &postingsList{start: d.postings(except), count: d.count}, nil
}

func (d *dictionary) AutomatonIterator(automaton segment.Automaton, from, to []byte) segment.DictionaryIterator {
	terms := &termIterator{dictionary: d, from: slices.Clone(from), to: to}
	if automaton != nil {
		terms.refusal = errors.New("the text index lists terms by range only")
	}
	return terms
}

type termIterator struct {
	*dictionary
	from, to []byte // an empty to is the end
	refusal  error
}

func (t *termIterator) Next() (*index.DictEntry, error) {
	if t.refusal != nil || !t.findFrom(t.from) || len(t.to) > 0 && bytes.Compare(t.key[1:], t.to) >= 0 {
		return nil, errors.Join(t.refusal, t.err)
	}
	t.from = append(append(t.from[:0], t.key[1:]...), 0)
	return &index.DictEntry{Term: string(t.key[1:]), Count: t.count}, nil
}

type postingsList struct {
	unmetered
	start postings
	count uint64 // with the deleted documents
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
	except    *roaring.Bitmap
	lengths   []byte
	field     byte
	document  uint32
	frequency byte
}

func (c *cursor) postings(except *roaring.Bitmap) postings {
	return postings{encoded: reader{rest: c.encoded}, except: except, lengths: c.lengths, field: c.key[0]}
}

func (p *postings) step() bool {
	for len(p.encoded.rest) > 0 {
		step := p.encoded.number()
		if p.document, p.frequency = p.document+uint32(step>>1), 1; step&1 != 0 && len(p.encoded.rest) > 0 {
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

func (p *postings) Number() uint64                { return uint64(p.document) }
func (p *postings) Frequency() uint64             { return uint64(p.frequency) }
func (p *postings) Locations() []segment.Location { return nil }

var norms = func() (table [256]float64) {
	for length := range table {
		table[length] = 1 / math.Sqrt(float64(max(1, length)))
	}
	return table
}()

func (p *postings) Norm() float64 {
	if at := int(p.document)*termFields + int(p.field); int(p.field) < termFields && at < len(p.lengths) {
		return norms[p.lengths[at]]
	}
	return 1
}
