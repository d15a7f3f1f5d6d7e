package segments

import (
	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/document"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A Selection is a bleve document that stands for many documents of existing segments. They are
// merged straight into one file when bleve flushes it, so they never have to fit in memory.
//
// It cannot be searched before that, and bleve does not know its ids. So it must be alone in the
// first batch of a new index, and no id may be in it twice.
type Selection struct {
	*document.Document
	parts []segment.Segment
	drops []*roaring.Bitmap
	count uint64
	stop  <-chan struct{}
}

// NewSelection returns an empty selection, whose merge ends early if stop is closed.
func NewSelection(stop <-chan struct{}) *Selection {
	return &Selection{Document: document.NewDocument("selection"), stop: stop}
}

// Add selects some documents of a segment, which must stay open until the selection is on disk.
func (s *Selection) Add(part segment.Segment, numbers *roaring.Bitmap) {
	if numbers.IsEmpty() {
		return
	}
	s.parts = append(s.parts, part)
	s.drops = append(s.drops, roaring.Flip(numbers, 0, part.Count()))
	s.count += numbers.GetCardinality()
}

// Count returns the number of selected documents.
func (s *Selection) Count() uint64 { return s.count }

func (s *Selection) segment(owner *Owner) segment.Segment {
	pending := &pendingSegment{selection: s}
	pending.owner = owner
	return pending
}

// A pendingSegment holds a selection's place in bleve until its file is written.
type pendingSegment struct {
	newSegment
	selection *Selection
}

func (p *pendingSegment) Count() uint64 { return p.selection.count }

func (p *pendingSegment) Persist(path string) error {
	return p.owner.write(path, func() error {
		_, _, err := merge(p.selection.parts, p.selection.drops, path, p.selection.stop)
		return err
	})
}
