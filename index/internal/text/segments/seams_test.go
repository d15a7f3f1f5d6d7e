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

// seamHolders are the ids of the documents that have each seam.
type seamHolders map[uint32][]string

// invent makes a segment in which a document has the seams that a function gives for its number.
func (h seamHolders) invent(name string, count int, seams func(document int) []uint32) segment.Segment {
	var batch []index.Document
	set := &SeamSet{}
	for i := range count {
		d := NewDocument(fmt.Sprintf("%s%06d", name, i))
		for _, seam := range seams(i) {
			set.Add(seam)
			if holders := h[seam]; len(holders) == 0 || holders[len(holders)-1] != d.ID() {
				h[seam] = append(holders, d.ID())
			}
		}
		d.Seams = set.Finish()
		batch = append(batch, d)
	}
	s, _, err := build(batch)
	return check(s, err)
}

func (h seamHolders) expect(t *testing.T, s segment.Segment) {
	t.Helper()
	for seam, want := range h {
		var got []string
		for _, number := range check(WithSeam(s, seam)) {
			got = append(got, string(check(s.DocID(uint64(number)))))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%d documents have the seam %x, not %d", len(got), seam, len(want))
		}
	}
}

func seamOf(list, mark int) uint32 { return uint32(list<<8|mark) << (32 - seamBits) }

func TestSeamsAreFoundBeforeAndAfterAMerge(t *testing.T) {
	const count = 3000
	random := rand.New(rand.NewPCG(1, 2))
	seams := func(document int) []uint32 {
		all := []uint32{seamOf(0, 0), seamOf(0, 0), seamOf(3+random.IntN(1<<random.IntN(9)), random.IntN(4))}
		if document < 500 || document == count-1 { // one step that is far above its list's mean
			all = append(all, seamOf(1, 7), seamOf(1, 255))
		}
		if document == count-2 {
			all = append(all, seamOf(seamLists-1, 255))
		}
		return all
	}
	want := seamHolders{seamOf(1, 8): nil, seamOf(2, 0): nil}
	first := want.invent("a", count, seams)
	want.expect(t, first)

	parts := []segment.Segment{first, want.invent("b", 2, func(int) []uint32 { return nil }), want.invent("c", count, seams)}
	path := filepath.Join(t.TempDir(), "merged")
	_, _, err := merge(parts, []*roaring.Bitmap{roaring.BitmapOf(0, count-2), nil, roaring.BitmapOf(count - 2)}, path, nil)
	merged := check(open(check(path, err)))
	defer merged.Close()
	for seam, ids := range want {
		want[seam] = slices.DeleteFunc(ids, func(id string) bool { return id == "a000000" || id[1:] == "002998" })
	}
	want.expect(t, merged)
}

// A checksum guards each block, but a list must not be read past its end even so.
func TestAShortListOfSeamsIsDamage(t *testing.T) {
	for _, encoded := range []string{"", "\x01\x02", "\x01\x02\x00", "\x01\x02\x00\x01", "\x01\x02\xff\x00\x00\x00\x00\x00"} {
		c, entries := cursor{contents: &contents{}, count: 2, encoded: []byte(encoded)}, 0
		for range c.seams {
			entries++
		}
		if c.err == nil {
			t.Errorf("%q gives %d entries and no error", encoded, entries)
		}
	}
}
