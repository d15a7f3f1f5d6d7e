package segments

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// pairHashHolders are the ids of the documents that have each pair hash.
type pairHashHolders map[uint32][]string

// invent makes a segment in which a document has the pair hashes that a function gives for its number.
func (h pairHashHolders) invent(name string, count int, pairHashes func(document int) []uint32) segment.Segment {
	var batch []index.Document
	set := &PairHashSet{}
	for i := range count {
		d := NewDocument(fmt.Sprintf("%s%06d", name, i))
		for _, pairHash := range pairHashes(i) {
			set.Add(pairHash)
			if holders := h[pairHash]; len(holders) == 0 || holders[len(holders)-1] != d.ID() {
				h[pairHash] = append(holders, d.ID())
			}
		}
		d.PairHashes = set.Finish()
		batch = append(batch, d)
	}
	s, _, err := build(batch)
	return check(s, err)
}

func (h pairHashHolders) expect(t *testing.T, s segment.Segment) {
	t.Helper()
	for pairHash, want := range h {
		var got []string
		list := check(check(s.Dictionary(PairField)).PostingsList([]byte(PairTerm(pairHash)), nil, nil))
		holders := list.Iterator(false, false, false, nil)
		for range list.Count() {
			got = append(got, string(check(s.DocID(check(holders.Next()).Number()))))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%d documents have the pair hash %x, not %d", len(got), pairHash, len(want))
		}
	}
}

func pairHashOf(list, mark int) uint32 { return uint32(list<<8|mark) << (32 - pairHashBits) }

func TestPairHashesAreFoundBeforeAndAfterAMerge(t *testing.T) {
	const count = 3000
	random := rand.New(rand.NewPCG(1, 2))
	pairHashes := func(document int) []uint32 {
		all := []uint32{pairHashOf(0, 0), pairHashOf(0, 0), pairHashOf(3+random.IntN(1<<random.IntN(9)), random.IntN(4))}
		if document < 500 || document == count-1 { // one step that is far above its list's mean
			all = append(all, pairHashOf(1, 7), pairHashOf(1, 255))
		}
		if document == count-2 {
			all = append(all, pairHashOf(pairLists-1, 255))
		}
		return all
	}
	want := pairHashHolders{pairHashOf(1, 8): nil, pairHashOf(2, 0): nil}
	first := want.invent("a", count, pairHashes)
	want.expect(t, first)

	parts := []segment.Segment{first, want.invent("b", 2, func(int) []uint32 { return nil }), want.invent("c", count, pairHashes)}
	path := filepath.Join(t.TempDir(), "merged")
	_, _, err := merge(parts, []*roaring.Bitmap{roaring.BitmapOf(0, count-2), nil, roaring.BitmapOf(count - 2)}, path, nil)
	merged := check(Open(t.Context(), check(path, err), Whole))
	defer merged.Close()
	for pairHash, ids := range want {
		want[pairHash] = slices.DeleteFunc(ids, func(id string) bool { return id == "a000000" || id[1:] == "002998" })
	}
	want.expect(t, merged)
}

// A checksum guards each block, but a list must not be read past its end even so.
func TestAShortListOfPairHashesIsDamage(t *testing.T) {
	for _, encoded := range []string{"", "\x01\x02", "\x01\x02\x00", "\x01\x02\x00\x01", "\x01\x02\xff\x00\x00\x00\x00\x00"} {
		c, entries := cursor{contents: &contents{}, count: 2, encoded: []byte(encoded)}, 0
		for range c.pairHashes {
			entries++
		}
		if c.err == nil {
			t.Errorf("%q gives %d entries and no error", encoded, entries)
		}
	}
}
