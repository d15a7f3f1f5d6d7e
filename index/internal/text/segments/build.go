package segments

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	index "github.com/blevesearch/bleve_index_api"
)

// maxBatch is the most documents that a new segment can have, because invert keeps a document's number in
// 24 bits.
const maxBatch = 1 << 24

// build makes a segment in memory. Its documents are in the order of their ids.
func build(batch []index.Document) (*newSegment, uint64, error) {
	documents := make([]*Document, len(batch))
	estimatedSize := 0
	for i := range batch {
		d, ok := batch[i].(*Document)
		if !ok || i >= maxBatch {
			return nil, 0, fmt.Errorf("a segment cannot take a %T as document %d", batch[i], i)
		}
		documents[i] = d
		estimatedSize += 4*d.Text.count + 3*d.PairHashes.Len()/2
	}
	slices.SortFunc(documents, func(a, b *Document) int { return strings.Compare(a.ID(), b.ID()) })

	file := bytes.NewBuffer(make([]byte, 0, estimatedSize))
	w := newWriter(file)
	for field := range termFields {
		invert(w, field, documents)
	}
	for number, d := range documents {
		w.posting(uint32(number), 1)
		w.endTerm(append([]byte{byte(idField)}, d.ID()...))
	}
	invertPairHashes(w, documents)
	for _, d := range documents {
		record := append(appendCounted(nil, d.ID()), d.Attributes...)
		w.document(record, d.Values, []byte{d.Text.Length, d.Title.Length, d.Tags.Length})
	}
	size, err := w.finish()
	if err != nil {
		return nil, 0, err
	}
	s := &newSegment{}
	return s, size, s.load("a new segment", file.Bytes(), bytes.NewReader(file.Bytes()))
}

// invert writes a field's terms with their postings. It is a counting sort: it numbers the terms and
// counts each one's postings, so that all postings can then be put in order in one array.
func invert(w *writer, field int, documents []*Document) {
	total := 0
	for _, d := range documents {
		total += d.terms()[field].count
	}
	var l lexicon
	numbers := make([]uint32, 0, total)
	for _, d := range documents {
		numbers = l.numberAll(numbers, d.terms()[field])
	}
	next := make([]uint32, len(l.terms)) // by term: its count, and then where its next posting goes
	for _, number := range numbers {
		next[number]++
	}
	order := l.sorted()
	start := uint32(0)
	for _, t := range order {
		count := next[t.number]
		next[t.number] = start
		start += count
	}
	postings := make([]uint32, total) // each is a document's number, followed by 8 bits of frequency
	for document, d := range documents {
		for _, frequency := range d.terms()[field].All {
			postings[next[numbers[0]]] = uint32(document)<<8 | uint32(frequency)
			next[numbers[0]]++
			numbers = numbers[1:]
		}
	}
	key := []byte{byte(field)}
	start = 0
	for _, t := range order {
		for end := next[t.number]; start < end; start++ {
			w.posting(postings[start]>>8, byte(postings[start]))
		}
		key = append(key[:1], l.terms[t.number]...)
		w.endTerm(key)
	}
}

// sorted returns the terms' numbers in the order of the terms. Most comparisons need only the packed
// prefixes.
func (l *lexicon) sorted() []slot {
	order := make([]slot, len(l.terms))
	for number, term := range l.terms {
		order[number] = slot{packedPrefix(term), uint32(number)}
	}
	slices.SortFunc(order, func(a, b slot) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return strings.Compare(l.terms[a.number], l.terms[b.number])
	})
	return order
}
