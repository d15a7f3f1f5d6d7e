package shards

import (
	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"revenant/index/internal/text/segments"
)

const (
	// maxExpansions is how many words of one segment a prefix may stand for.
	maxExpansions = 20_000
	// maxListedIDs is the size of a site up to which listing its documents beats checking each match.
	maxListedIDs = 2_000
)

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

func (e *evaluation) count(field, term string) uint64 {
	if list := e.list(field, term); list != nil {
		return list.Count()
	}
	return 0
}

// postings returns the candidates that hold a term, scored by a function that may be nil.
func (e *evaluation) postings(field, term string, candidates hits, score func(frequency, length float32) float32) hits {
	if candidates.none() {
		return hits{}
	}
	list := e.list(field, term)
	if list == nil {
		return hits{}
	}
	size := int(list.Count())
	if !candidates.everything() {
		size = min(size, len(candidates))
	}
	found := make(hits, 0, size)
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
		h := hit{number: uint32(posting.Number())}
		next = posting.Number() + 1
		if !candidates.everything() {
			if candidates = candidates.from(h.number); len(candidates) == 0 || candidates[0].number != h.number {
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

// seamed returns the candidates that may have any of some seams, without scores. Where every
// document is a candidate, deleted ones are among them.
func (e *evaluation) seamed(seams []uint32, candidates hits) hits {
	if candidates.none() {
		return hits{}
	}
	holders := roaring.New()
	for _, seam := range seams {
		numbers, err := segments.WithSeam(e.segment.Segment(), seam)
		e.fail(err)
		holders.AddMany(numbers)
	}
	return among(candidates, holders, 0)
}

// prefixed returns the candidates that hold a word with a prefix, all with one score.
func (e *evaluation) prefixed(field, prefix string, score float32, candidates hits) hits {
	if candidates.none() {
		return hits{}
	}
	holders := roaring.New()
	if e.addRange(holders, field, prefix, prefix+"\xff", maxExpansions) == 0 {
		e.partial = true
	}
	return among(candidates, holders, score)
}

// among returns the candidates that are holders, all with one score.
func among(candidates hits, holders *roaring.Bitmap, score float32) hits {
	if candidates.everything() {
		return fromBitmap(holders, score)
	}
	found := hits{}
	for _, candidate := range candidates {
		if holders.Contains(candidate.number) {
			found = append(found, hit{candidate.number, score})
		}
	}
	return found
}

// withIDs returns the documents in the requested spans of ids if they are few, and else everything.
func (e *evaluation) withIDs() hits {
	holders, budget := roaring.New(), maxListedIDs
	for _, span := range e.request.IDs {
		budget = e.addRange(holders, idField, span.From, span.To, budget)
	}
	if len(e.request.IDs) == 0 || budget == 0 {
		return nil
	}
	return fromBitmap(holders, 0)
}

// addRange adds the documents that hold a term in [from, to). Each term takes one from the
// budget, and what is left of it is returned.
func (e *evaluation) addRange(holders *roaring.Bitmap, field, from, to string, budget int) int {
	dictionary, err := e.segment.Segment().Dictionary(field)
	if err != nil {
		e.fail(err)
		return budget
	}
	var list segment.PostingsList
	var iterator segment.PostingsIterator
	for terms := dictionary.AutomatonIterator(nil, []byte(from), []byte(to)); budget > 0; budget-- {
		entry, err := terms.Next()
		if entry != nil && err == nil {
			list, err = dictionary.PostingsList([]byte(entry.Term), e.segment.Deleted(), list)
		}
		if entry == nil || err != nil {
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

func (e *evaluation) live() hits { return fromBitmap(e.segment.DocNumbersLive(), 0) }

func fromBitmap(numbers *roaring.Bitmap, score float32) hits {
	found := make(hits, 0, numbers.GetCardinality())
	for number := range roaring.Values(numbers) {
		found = append(found, hit{number, score})
	}
	return found
}
