package segments

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// dropped is bleve's new number for a document that a merge leaves out.
const dropped = math.MaxUint64

// A part is a segment that is being merged.
type part struct {
	cursor
	numbers []uint64 // the new number of each of its documents, or dropped
}

// readable returns the contents of any of this package's segment types, which all embed them.
func (c *contents) readable() *contents { return c }

// merge writes one segment file with all the documents of some segments, except those in drops. It
// returns the new number of each segment's documents, and the file's size.
func merge(
	segments []segment.Segment, drops []*roaring.Bitmap, path string, stop <-chan struct{},
) (numbers [][]uint64, size uint64, err error) {
	var parts []*part
	next := uint64(0)
	for i, s := range segments {
		own, ok := s.(interface{ readable() *contents })
		if !ok {
			return nil, 0, fmt.Errorf("cannot merge a segment of type %T", s)
		}
		p := &part{cursor: cursor{contents: own.readable()}, numbers: make([]uint64, s.Count())}
		for old := range p.numbers {
			if drops[i] != nil && drops[i].Contains(uint32(old)) {
				p.numbers[old] = dropped
				continue
			}
			p.numbers[old] = next
			next++
		}
		parts = append(parts, p)
		numbers = append(numbers, p.numbers)
	}
	err = writeFile(path, func(file io.Writer) (err error) {
		w := newWriter(file)
		if err := mergeTerms(w, parts, stop); err != nil {
			return err
		}
		if err := mergeDocuments(w, parts); err != nil {
			return err
		}
		size, err = w.finish()
		return err
	})
	return numbers, size, err
}

func mergeTerms(w *writer, all []*part, stop <-chan struct{}) error {
	parts := slices.DeleteFunc(slices.Clone(all), func(p *part) bool { return !p.next() })
	var holders []*part // the parts that are at the lowest key, in their original order
	for len(parts) > 0 {
		select {
		case <-stop:
			return segment.ErrClosed
		default:
		}
		holders = append(holders[:0], parts[0])
		for _, p := range parts[1:] {
			if order := bytes.Compare(p.key, holders[0].key); order < 0 {
				holders = append(holders[:0], p)
			} else if order == 0 {
				holders = append(holders, p)
			}
		}
		mergeTerm(w, holders)
		for _, p := range holders {
			if !p.next() {
				parts = slices.DeleteFunc(parts, func(other *part) bool { return other == p })
			}
		}
	}
	for _, p := range all {
		if p.err != nil {
			return p.err
		}
	}
	return nil
}

// mergeTerm writes the term, or the list of pair hashes, that all the holders are at.
func mergeTerm(w *writer, holders []*part) {
	key := holders[0].key
	if int(key[0]) == pairField {
		for _, p := range holders {
			for document, lowByte := range p.pairHashes {
				if number, kept := p.renumber(document); kept {
					w.pairEntry(number, lowByte)
				}
			}
		}
		w.endPairList(key)
		return
	}
	for _, p := range holders {
		for list := p.postings(nil); list.step(); {
			if number, kept := p.renumber(list.document); kept {
				w.posting(number, list.frequency)
			}
		}
	}
	w.endTerm(key)
}

// renumber returns a document's number in the merged segment, and whether the document is kept.
func (p *part) renumber(document uint32) (number uint32, kept bool) {
	if int(document) >= len(p.numbers) {
		p.err = p.malformed()
		return 0, false
	}
	return uint32(p.numbers[document]), p.numbers[document] != dropped
}

func mergeDocuments(w *writer, parts []*part) error {
	for _, p := range parts {
		for old, number := range p.numbers {
			record, err := p.record(uint64(old))
			if err != nil {
				return err
			}
			if number != dropped {
				w.document(record, p.Values(uint32(old)), p.lengths[old*termFields:][:termFields])
			}
		}
		// The file may have been damaged since it was opened, and the new checksum would hide that.
		err := p.checkDocuments(context.Background())
		if err != nil {
			return err
		}
	}
	return nil
}
