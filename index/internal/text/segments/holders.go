package segments

import (
	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A documentSet has a bit for each document of a segment. It is quicker to fill than a roaring.Bitmap.
type documentSet []uint64

func newDocumentSet(documents int) documentSet { return make(documentSet, (documents+63)/64) }

func (s documentSet) addPostings(encoded []byte) {
	var document, step uint32
	for at := 0; at < len(encoded); {
		step, _, at = nextPosting(encoded, at)
		document += step
		s[document/64] |= 1 << (document % 64)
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
	iterator := &holderIterator{}
	if l.holders == nil {
		iterator.ReplaceActual(roaring.New())
	} else {
		iterator.ReplaceActual(l.holders)
	}
	return iterator
}

// A holderIterator goes through a holderList, and is itself the current posting.
type holderIterator struct {
	unmetered
	holders  *roaring.Bitmap
	rest     roaring.IntPeekable
	document uint32
}

func (i *holderIterator) ActualBitmap() *roaring.Bitmap { return i.holders }
func (i *holderIterator) DocNum1Hit() (uint64, bool)    { return 0, false }

func (i *holderIterator) ReplaceActual(holders *roaring.Bitmap) {
	i.holders = holders
	i.rest = holders.Iterator()
}

func (i *holderIterator) Next() (segment.Posting, error) {
	if !i.rest.HasNext() {
		return nil, nil
	}
	i.document = i.rest.Next()
	return i, nil
}

func (i *holderIterator) Advance(to uint64) (segment.Posting, error) {
	i.rest.AdvanceIfNeeded(uint32(to))
	return i.Next()
}

func (i *holderIterator) Number() uint64                { return uint64(i.document) }
func (i *holderIterator) Frequency() uint64             { return 1 }
func (i *holderIterator) Norm() float64                 { return 1 }
func (i *holderIterator) Locations() []segment.Location { return nil }
