package shards

import (
	"iter"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
)

// A DocumentRef is a document's id, with the number of the shard that holds it.
type DocumentRef struct {
	Shard int
	ID    string
}

// Documents yields every document that is not deleted, shard by shard, and ends after an error.
// It holds one shard's ids in memory and no lock while it yields, so the loop may use the set.
func (s *Set) Documents() iter.Seq2[DocumentRef, error] {
	return func(yield func(DocumentRef, error) bool) {
		for number := range s.Len() {
			ids, err := s.idsIn(number)
			if err != nil {
				yield(DocumentRef{}, err)
				return
			}
			for _, id := range ids {
				if !yield(DocumentRef{number, id}, nil) {
					return
				}
			}
		}
	}
}

func (s *Set) idsIn(number int) (ids []string, err error) {
	err = s.read(number, func(_ *shard, parts []*scorch.SegmentSnapshot) error {
		for _, part := range parts {
			for document := range roaring.Values(part.DocNumbersLive()) {
				id, err := part.DocID(uint64(document))
				if err != nil {
					return err
				}
				ids = append(ids, string(id))
			}
		}
		return nil
	})
	return ids, err
}

// Has reports whether a shard, which need not exist, holds a document that is not deleted. It reads
// at most one block of each of the shard's segments.
func (s *Set) Has(number int, id string) (found bool, err error) {
	if number < 0 || number >= s.Len() {
		return false, nil
	}
	err = s.read(number, func(_ *shard, parts []*scorch.SegmentSnapshot) error {
		for _, part := range parts {
			holders, err := part.DocNumbers([]string{id})
			if err != nil {
				return err
			}
			if !holders.IsEmpty() {
				found = true
				break
			}
		}
		return nil
	})
	return found, err
}
