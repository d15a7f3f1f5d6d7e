package segments

import (
	"bytes"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// bleve searches a range of terms with a searcher for each of them, and a site or a prefix can have a
// million. So a segment offers each range as one term, in a field of its own.
const rangeSuffix = " range"

// Range returns the field and the term that the documents have which have any term in [from, to) of a field.
// An empty to means that there is no upper limit.
func Range(field, from, to string) (rangeField, term string) {
	return field + rangeSuffix, string(appendCounted(nil, from)) + to
}

// A rangeDictionary looks up the terms that Range returns.
type rangeDictionary struct{ *dictionary }

func (d rangeDictionary) PostingsList(term []byte, except *roaring.Bitmap, _ segment.PostingsList) (segment.PostingsList, error) {
	bounds := reader{rest: term}
	from := bounds.counted()
	holders, err := d.holdersIn(int(d.field), from, bounds.rest)
	return newHolderList(holders, except), err
}

// holdersIn returns the documents that have a term in [from, to) of a field.
func (c *contents) holdersIn(field int, from, to []byte) (*roaring.Bitmap, error) {
	start := []byte{byte(field)}
	end := []byte{byte(field + 1)}
	low := append(bytes.Clone(start), from...)
	high := end
	if len(to) > 0 {
		high = append(bytes.Clone(start), to...)
	}
	set := newDocumentSet(int(c.Count()))
	// Each document has one id, so it is quicker to find those outside a range that has most of them.
	isMostIDs := field == idField && 2*c.blocksBetween(low, high) > c.blocksBetween(start, end)
	if !isMostIDs {
		err := c.addHolders(set, low, high)
		return set.bitmap(), err
	}
	err := c.addHolders(set, start, low)
	if err == nil {
		err = c.addHolders(set, high, end)
	}
	return roaring.Flip(set.bitmap(), 0, c.Count()), err
}

// blocksBetween returns the number of blocks whose first key lies in [low, high).
func (c *contents) blocksBetween(low, high []byte) int {
	before := func(key []byte) int {
		return sort.Search(len(c.blocks), func(i int) bool { return bytes.Compare(c.firstKey(i), key) >= 0 })
	}
	return before(high) - before(low)
}

// addHolders adds to a set the documents that have a term whose key lies in [low, high).
func (c *contents) addHolders(set documentSet, low, high []byte) error {
	return c.visitRange(low, high, func(at *cursor) { set.addPostings(at.encoded) })
}

// visitRange moves a cursor to each term whose key lies in [low, high), and calls visit with it.
func (c *contents) visitRange(low, high []byte, visit func(at *cursor)) error {
	buffer := blockBuffers.Get().(*[largeBlock]byte)
	defer blockBuffers.Put(buffer)
	terms := &cursor{contents: c, buffer: buffer[:]}
	// The table tells whether the next block can have such a term, so that it need not be read to find out.
	next := func() bool {
		isAtEnd := len(terms.block.rest) == 0 && terms.nextBlock < len(c.blocks)
		return (!isAtEnd || bytes.Compare(c.firstKey(terms.nextBlock), high) < 0) && terms.next()
	}
	for found := terms.seek(low) || next(); found && bytes.Compare(terms.key, high) < 0; found = next() {
		visit(terms)
	}
	return terms.err
}
