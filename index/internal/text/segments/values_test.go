package segments

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	index "github.com/blevesearch/bleve_index_api"
)

func TestVisitTermsGivesExactlyARange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	documents := model{}
	scanner := check(NewScanner(documents.invent(random, 300, 200)))
	holders := map[string]uint64{}
	for _, terms := range documents {
		for term := range terms {
			holders[term]++
		}
	}
	all := slices.Sorted(maps.Keys(holders))
	for range 200 {
		from := random.IntN(len(all))
		to := min(from+random.IntN(1<<random.IntN(12)), len(all)-1)
		low := all[from]
		if random.IntN(2) == 0 && from < to { // A range may also start between two terms.
			low += "\x00"
			from++
		}
		got := []string{}
		err := scanner.VisitTerms(TextField, low, all[to], func(term []byte, postings Postings) {
			got = append(got, string(term))
			if postings.Count != holders[string(term)] {
				t.Errorf("%q has %d documents, want %d", term, postings.Count, holders[string(term)])
			}
		})
		if err != nil || !slices.Equal(got, all[from:to]) {
			t.Fatalf("from %q to %q there are %d terms, want %d (%v)", low, all[to], len(got), to-from, err)
		}
	}
}

func TestFindingDocumentsByTheirLots(t *testing.T) {
	const count, lots = 150, 1 << 15
	random := rand.New(rand.NewPCG(5, 6))
	var batch []index.Document
	for n := range count {
		d := NewDocument(string(rune('a' + n)))
		d.Values = Values{Prominence: 0xff, Lot: uint16(lots - 2 + random.IntN(4))}
		batch = append(batch, d)
	}
	built, _, err := build(batch)
	scanner := check(NewScanner(check(built, err)))
	marks := make([]uint64, (count+63)/64)
	scanner.MarkLots(lots, marks)
	first := uint32(count)
	for document := range slices.Backward(batch) {
		isInLots := scanner.Values(uint32(document)).Lot < lots
		if isInLots {
			first = uint32(document)
		}
		isMarked := marks[document/64]>>(document%64)&1 == 1
		if got := scanner.FirstInLots(lots, uint32(document), count); got != first || isMarked != isInLots {
			t.Errorf("from document %d the first is %d, want %d; it is marked: %v", document, got, first, isMarked)
		}
	}
}
