package segments

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A dictionary looks up the terms of one field. It is not safe for concurrent use.
type dictionary struct {
	cursor
	field  byte
	wanted []byte // the buffer that keyOf reuses
}

func (c *contents) dictionary(field int) *dictionary {
	return &dictionary{cursor: cursor{contents: c}, field: byte(field)}
}

func (c *contents) Dictionary(field string) (segment.TermDictionary, error) {
	if field == PairField {
		return pairDictionary{c.dictionary(pairField)}, nil
	}
	field, isRange := strings.CutSuffix(field, rangeSuffix)
	number := slices.Index(fields[:], field)
	if number < 0 {
		return nil, fmt.Errorf("the text index has no field %q", field)
	}
	d := c.dictionary(number)
	if isRange {
		return rangeDictionary{d}, nil
	}
	return d, nil
}

func (d *dictionary) keyOf(term []byte) []byte {
	d.wanted = append(append(d.wanted[:0], d.field), term...)
	return d.wanted
}

// find moves to a term, and reports whether it is there. It reads no block twice for terms that come in order.
func (d *dictionary) find(term []byte) bool {
	return d.seek(d.keyOf(term)) && bytes.Equal(d.key, d.wanted)
}

// findFrom moves to the field's first term that is not before a given one.
func (d *dictionary) findFrom(term []byte) bool {
	found := d.seek(d.keyOf(term))
	if !found && d.nextBlock < len(d.blocks) {
		found = d.seek(d.firstKey(d.nextBlock))
	}
	return found && d.key[0] == d.field
}

func (d *dictionary) Contains(term []byte) (bool, error) {
	found, err := d.lookUp(d.keyOf(term))
	return found.count > 0, err
}

// Cardinality returns the number of terms. It has to read them all.
func (d *dictionary) Cardinality() (count int) {
	for terms := d.AutomatonIterator(nil, nil, nil); ; count++ {
		if entry, _ := terms.Next(); entry == nil {
			return count
		}
	}
}

func (d *dictionary) PostingsList(term []byte, except *roaring.Bitmap, _ segment.PostingsList) (segment.PostingsList, error) {
	found, err := d.lookUp(d.keyOf(term))
	if found.count == 0 {
		return &holderList{}, err
	}
	start := postings{encoded: found.encoded, except: except, lengths: d.lengths, field: d.field}
	return &postingsList{start: start, count: found.count}, nil
}

func (d *dictionary) AutomatonIterator(automaton segment.Automaton, from, to []byte) segment.DictionaryIterator {
	terms := &termIterator{dictionary: d, from: slices.Clone(from), to: to}
	if automaton != nil {
		terms.refusal = errors.New("the text index lists terms by range only")
	}
	return terms
}

// A termIterator lists the terms in [from, to).
type termIterator struct {
	*dictionary
	from, to []byte // an empty to means that there is no upper limit
	refusal  error  // set if the caller asked for an automaton, which is not supported
}

func (t *termIterator) Next() (*index.DictEntry, error) {
	if t.refusal != nil || !t.findFrom(t.from) {
		return nil, errors.Join(t.refusal, t.err)
	}
	if len(t.to) > 0 && bytes.Compare(t.key[1:], t.to) >= 0 {
		return nil, t.err
	}
	// The least term after this one is this one with a zero byte added.
	t.from = append(append(t.from[:0], t.key[1:]...), 0)
	return &index.DictEntry{Term: string(t.key[1:]), Count: t.count}, nil
}
