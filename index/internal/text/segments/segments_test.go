package segments

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// A model is the frequency of each term in each document, by id.
type model map[string]map[string]int

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// invent makes a segment with terms that share beginnings, hold zero bytes, and are short or very long.
func (m model) invent(random *rand.Rand, count, words int) segment.Segment {
	var batch []index.Document
	var counter Counter
	for range count {
		d := NewDocument(fmt.Sprintf("site\x00%d", len(m)))
		m[d.ID()] = map[string]int{}
		for range words {
			term := []string{"", "a", "abcdefg", "猫\x00", strings.Repeat("z", 200)}[random.IntN(5)] + strings.TrimLeft(fmt.Sprint(random.IntN(1<<random.IntN(14))), "0")
			n := 1 + random.IntN(2)*random.IntN(200)
			counter.Add(term, n)
			m[d.ID()][term] = min(255, m[d.ID()][term]+n)
		}
		d.Text, d.Attributes = counter.Finish(), []byte("of "+d.ID())
		d.Text.Length = byte(len(d.ID()))
		batch = append(batch, d)
	}
	s, _, err := build(batch)
	return check(s, err)
}

// read lists all that a segment holds.
func read(s segment.Segment, except *roaring.Bitmap) (model, error) {
	m, dictionary := model{}, check(s.Dictionary(TextField))
	for terms := dictionary.AutomatonIterator(nil, nil, nil); ; {
		entry, err := terms.Next()
		if entry == nil {
			return m, err
		}
		list := check(dictionary.PostingsList([]byte(entry.Term), except, nil))
		postings := list.Iterator(true, true, false, nil)
		for p := check(postings.Next()); p != nil; p = check(postings.Next()) {
			id, err := s.DocID(p.Number())
			if err != nil || p.Norm() != norms[byte(len(id))] {
				return nil, errors.Join(err, fmt.Errorf("%q has the norm %g", id, p.Norm()))
			}
			if m[string(id)] == nil {
				m[string(id)] = map[string]int{}
			}
			m[string(id)][entry.Term] = int(p.Frequency())
		}
	}
}

func (m model) equals(other model) bool { return maps.EqualFunc(m, other, maps.Equal) }

func TestMergedSegmentsHoldWhatWasNotDropped(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), model{}
	parts := []segment.Segment{want.invent(random, 300, 200), want.invent(random, 1, 1), want.invent(random, 200, 100)}
	drops := []*roaring.Bitmap{roaring.BitmapOf(0, 7, 299), roaring.BitmapOf(0), nil}
	if got := check(read(parts[0], drops[0])); len(got) != 297 {
		t.Errorf("%d documents are not deleted", len(got))
	}
	for i, drop := range drops[:2] {
		for number := range roaring.Values(drop) {
			delete(want, string(check(parts[i].DocID(uint64(number)))))
		}
	}
	path := filepath.Join(t.TempDir(), "merged")
	numbers, _, err := merge(parts, drops, path, nil)
	merged := check(Open(t.Context(), check(path, err), Whole))
	defer merged.Close()
	if !check(read(merged, nil)).equals(want) || len(merged.blocks) < 5 {
		t.Fatal("the merged segment differs, or is too small to tell")
	}
	if numbers[0][7] != dropped || string(check(merged.DocID(numbers[2][5]))) != string(check(parts[2].DocID(5))) {
		t.Error("the new numbers are wrong")
	}
	ids := append(slices.Collect(maps.Keys(want)), "", "absent", "site", "\xff")
	if found := check(merged.DocNumbers(ids)).GetCardinality(); found != merged.Count() {
		t.Errorf("found %d of %d ids", found, merged.Count())
	}

	all := map[string]bool{}
	for _, terms := range want {
		for term := range terms {
			all[term] = true
		}
	}
	dictionary, ranged := check(merged.Dictionary(TextField)), 0
	for term := range all { // in no order, so that the cursor goes both ways
		if !check(dictionary.Contains([]byte(term))) || check(dictionary.Contains([]byte(term+"!"))) {
			t.Fatalf("%q is missing, or is there with a suffix", term)
		}
		if term >= "a1" && term < "abcdefg5" {
			ranged++
		}
	}
	for terms := dictionary.AutomatonIterator(nil, []byte("a1"), []byte("abcdefg5")); check(terms.Next()) != nil; {
		ranged--
	}
	if ranged != 0 || dictionary.Cardinality() != len(all) {
		t.Errorf("a range is off by %d, and there are %d terms of %d", ranged, dictionary.Cardinality(), len(all))
	}
}

func TestAStoppedMergeLeavesNoFile(t *testing.T) {
	stop, path := make(chan struct{}), filepath.Join(t.TempDir(), "merged")
	close(stop)
	_, _, err := merge([]segment.Segment{model{}.invent(rand.New(rand.NewPCG(1, 2)), 5, 5)}, []*roaring.Bitmap{nil}, path, stop)
	if _, statErr := os.Stat(path); !errors.Is(err, segment.ErrClosed) || statErr == nil {
		t.Errorf("got %v, and %v from the file", err, statErr)
	}
}
