package segments

import (
	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A documentSet has a bit for each document of a segment. It is quicker to fill than a roaring.Bitmap.
type documentSet []uint64

func newDocumentSet(documents int) documentSet { return make(documentSet, (documents+63)/64) }

func (s documentSet) addPostings(encoded []byte) {
	document := 0
	for at := 0; at < len(encoded); {
		number := int(encoded[at])
		if number < 0x80 { // In a long list nearly every step is this short.
			at++
		} else {
			number, at = numberAt(encoded, at)
		}
		at += number & 1
		document += number >> 1
		s[document>>6] |= 1 << (document & 63)
	}
}

func (s documentSet) bitmap() *roaring.Bitmap { return roaring.FromDense(s, false) }

// A holderList is the documents that have a term, without frequencies. Its iterator shows bleve the bitmap,
// so that bleve's searchers can intersect and unite whole lists at once.
type holderList struct {
	unmetered
	holders *roaring.Bitmap // nil if there are none
}

// newHolderList takes over a bitmap, and removes the deleted documents from it.
func newHolderList(holders, deleted *roaring.Bitmap) *holderList {
	if deleted != nil {
		holders.AndNot(deleted)
	}
	return &holderList{holders: holders}
}

func (l *holderList) Count() uint64 {
	if l.holders == nil {
		return 0
	}
	return l.holders.GetCardinality()
}

func (l *holderList) Iterator(_, _, _ bool, _ segment.PostingsIterator) segment.PostingsIterator {
	if l.holders == nil {
		return &holderIterator{holders: roaring.New()}
	}
	return &holderIterator{holders: l.holders}
}

// A holderIterator goes through a holderList, and is itself the current posting.
type holderIterator struct {
	unmetered
	holders  *roaring.Bitmap
	rest     roaring.IntPeekable // nil until it is needed, since most lists are only combined
	document uint32
}

func (i *holderIterator) ActualBitmap() *roaring.Bitmap { return i.holders }
func (i *holderIterator) DocNum1Hit() (uint64, bool)    { return 0, false }

func (i *holderIterator) ReplaceActual(holders *roaring.Bitmap) {
	i.holders = holders
	i.rest = nil
}

func (i *holderIterator) Next() (segment.Posting, error) { return i.Advance(0) }

func (i *holderIterator) Advance(to uint64) (segment.Posting, error) {
	if i.rest == nil {
		i.rest = i.holders.Iterator()
	}
	i.rest.AdvanceIfNeeded(uint32(to))
	if !i.rest.HasNext() {
		return nil, nil
	}
	i.document = i.rest.Next()
	return i, nil
}

func (i *holderIterator) Number() uint64                { return uint64(i.document) }
func (i *holderIterator) Frequency() uint64             { return 1 }
func (i *holderIterator) Norm() float64                 { return 1 }
func (i *holderIterator) Locations() []segment.Location { return nil }
