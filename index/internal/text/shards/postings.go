package shards

import (
	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"revenant/index/internal/text/segments"
)

const (
	// maxExpansions is how many words of one segment a prefix may stand for.
	maxExpansions = 20_000
	// maxListedIDs is the most documents that withIDs lists. For a larger site it is quicker to check each
	// match.
	maxListedIDs = 2_000
)

// list returns a term's postings in the current segment, or nil after an error.
func (e *evaluation) list(field, term string) segment.PostingsList {
	dictionary, err := e.segment.Segment().Dictionary(field)
	if err != nil {
		e.fail(err)
		return nil
	}
	list, err := dictionary.PostingsList([]byte(term), e.segment.Deleted(), nil)
	if err != nil {
		e.fail(err)
		return nil
	}
	return list
}

// count returns how many documents of the current segment have a term.
func (e *evaluation) count(field, term string) uint64 {
	if list := e.list(field, term); list != nil {
		return list.Count()
	}
	return 0
}

// postings returns the candidates that hold a term, scored by a function that may be nil.
func (e *evaluation) postings(
	field, term string, candidates scoredDocs, score func(frequency, length float32) float32,
) scoredDocs {
	if candidates.none() {
		return scoredDocs{}
	}
	list := e.list(field, term)
	if list == nil {
		return scoredDocs{}
	}
	size := int(list.Count())
	if !candidates.everything() {
		size = min(size, len(candidates))
	}
	found := make(scoredDocs, 0, size)
	iterator := list.Iterator(score != nil, score != nil, false, nil)
	for next := uint64(0); size > 0 && !candidates.none(); {
		if !candidates.everything() {
			next = uint64(candidates[0].number)
		}
		posting, err := iterator.Advance(next)
		if posting == nil || err != nil {
			e.fail(err)
			break
		}
		h := scoredDoc{number: uint32(posting.Number())}
		next = posting.Number() + 1
		if !candidates.everything() {
			candidates = candidates.from(h.number)
			if len(candidates) == 0 || candidates[0].number != h.number {
				continue
			}
			candidates = candidates[1:]
		}
		if score != nil {
			h.score = score(float32(posting.Frequency()), lengthOf(posting.Norm()))
		}
		found = append(found, h)
	}
	return found
}

// withPairHash returns the candidates that may have any of some pair hashes, without scores. If every
// document is a candidate, the result includes deleted ones.
func (e *evaluation) withPairHash(pairHashes []uint32, candidates scoredDocs) scoredDocs {
	if candidates.none() {
		return scoredDocs{}
	}
	holders := roaring.New()
	for _, pairHash := range pairHashes {
		numbers, err := segments.WithPairHash(e.segment.Segment(), pairHash)
		e.fail(err)
		holders.AddMany(numbers)
	}
	return among(candidates, holders, 0)
}

// prefixed returns the candidates that hold a word with a prefix, all with one score.
func (e *evaluation) prefixed(field, prefix string, score float32, candidates scoredDocs) scoredDocs {
	if candidates.none() {
		return scoredDocs{}
	}
	holders := roaring.New()
	if e.addTermRange(holders, field, prefix, prefix+"\xff", maxExpansions) == 0 {
		e.partial = true
	}
	return among(candidates, holders, score)
}

// among returns the candidates whose numbers are in holders, all with one score.
func among(candidates scoredDocs, holders *roaring.Bitmap, score float32) scoredDocs {
	if candidates.everything() {
		return fromBitmap(holders, score)
	}
	found := scoredDocs{}
	for _, candidate := range candidates {
		if holders.Contains(candidate.number) {
			found = append(found, scoredDoc{candidate.number, score})
		}
	}
	return found
}

// withIDs returns the first candidates of a search. These are the documents in the requested spans of ids
// if they are few, and otherwise nil, which stands for every document.
func (e *evaluation) withIDs() scoredDocs {
	holders := roaring.New()
	budget := maxListedIDs
	for _, span := range e.request.IDs {
		budget = e.addTermRange(holders, idField, span.From, span.To, budget)
	}
	if len(e.request.IDs) == 0 || budget == 0 {
		return nil
	}
	return fromBitmap(holders, 0)
}

// addTermRange adds to holders the documents that have a term in [from, to). It reads at most budget
// terms, and returns how much of the budget is left.
func (e *evaluation) addTermRange(holders *roaring.Bitmap, field, from, to string, budget int) int {
	dictionary, err := e.segment.Segment().Dictionary(field)
	if err != nil {
		e.fail(err)
		return budget
	}
	var list segment.PostingsList
	var iterator segment.PostingsIterator
	for terms := dictionary.AutomatonIterator(nil, []byte(from), []byte(to)); budget > 0; budget-- {
		entry, err := terms.Next()
		if entry == nil || err != nil {
			e.fail(err)
			break
		}
		list, err = dictionary.PostingsList([]byte(entry.Term), e.segment.Deleted(), list)
		if err != nil {
			e.fail(err)
			break
		}
		iterator = list.Iterator(false, false, false, iterator)
		posting, err := iterator.Next()
		for ; posting != nil && err == nil; posting, err = iterator.Next() {
			holders.Add(uint32(posting.Number()))
		}
		e.fail(err)
	}
	return budget
}

// live returns all the documents of the current segment that are not deleted.
func (e *evaluation) live() scoredDocs {
	return fromBitmap(e.segment.DocNumbersLive(), 0)
}

func fromBitmap(numbers *roaring.Bitmap, score float32) scoredDocs {
	found := make(scoredDocs, 0, numbers.GetCardinality())
	for number := range roaring.Values(numbers) {
		found = append(found, scoredDoc{number, score})
	}
	return found
}
