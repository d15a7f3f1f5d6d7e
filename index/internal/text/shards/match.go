package shards

import (
	"cmp"
	"slices"

	"revenant/index/internal/text/query"
)

// Scores are BM25, with a bonus for the title.
const (
	saturation   = 1.2 // BM25's k1
	lengthEffect = 0.6 // BM25's b
	typicalText  = 400 // the usual length of a text, in units
	typicalTitle = 8
	titleBonus   = 1.5
	otherForm    = 0.8 // what a plural is worth when the singular was typed
)

// matches returns the documents of the current segment that the request selects.
func (e *evaluation) matches() scoredDocs {
	// The rarest words go first, so that the others have few candidates left to check.
	groups := slices.Clone(e.request.Required)
	slices.SortStableFunc(groups, func(a, b []query.Phrase) int { return cmp.Compare(e.groupRarity(b), e.groupRarity(a)) })

	found := e.withIDs()
	for _, group := range groups {
		var either scoredDocs
		for _, phrase := range group {
			either = union(either, e.phrase(phrase, found), sum)
		}
		found = addScores(found, either)
	}
	for _, group := range e.request.Tags {
		found = addScores(found, e.tagged(group, found))
	}
	if found.everything() {
		found = e.live()
	}
	found = without(found, e.tagged(e.request.NotTags, found))
	for _, phrase := range e.request.Excluded {
		if !phrase.NeedsText() {
			found = without(found, e.phrase(phrase, found))
		}
	}
	return found
}

func (e *evaluation) groupRarity(group []query.Phrase) float32 {
	return e.rarity[group[0].Terms[0].Forms[0]] / float32(len(group))
}

// phrase returns the candidates that have all of a phrase's terms and pair hashes. Their scores are for
// this phrase alone.
func (e *evaluation) phrase(p query.Phrase, candidates scoredDocs) scoredDocs {
	terms := slices.Clone(p.Terms)
	slices.SortStableFunc(terms, func(a, b query.Term) int {
		return cmp.Compare(e.rarity[b.Forms[0]], e.rarity[a.Forms[0]])
	})
	inField := func(field string, typical, weight float32, candidates scoredDocs) scoredDocs {
		found := e.term(field, terms[0], typical, weight, candidates)
		for _, term := range terms[1:] {
			found = addScores(found, e.term(field, term, typical, weight, found))
		}
		return found
	}
	if p.Field != "" {
		for i := range terms {
			terms[i].Forms = slices.Clone(terms[i].Forms)
			for j, form := range terms[i].Forms {
				terms[i].Forms[j] = fieldTag(p.Field, form)
			}
		}
		return inField(tagField, typicalTitle, 0, candidates)
	}
	if !e.request.AnyOrder {
		for _, group := range p.PairHashes {
			candidates = e.withPairHash(group, candidates)
		}
	}
	if p.InTitle {
		return inField(titleField, typicalTitle, titleBonus, candidates)
	}
	found := inField(textField, typicalText, 1, candidates)
	return union(found, inField(titleField, typicalTitle, titleBonus, found), sum)
}

// term returns the candidates that have any form of a term in a field, each with the score of its best
// form.
func (e *evaluation) term(field string, term query.Term, typicalLength, weight float32, candidates scoredDocs) scoredDocs {
	weight *= e.rarity[term.Forms[0]]
	found := scoredDocs{}
	if term.Prefix {
		found = e.prefixed(field, term.Forms[0], weight*otherForm, candidates)
	}
	for i, form := range term.Forms {
		if i == 1 {
			weight *= otherForm
		}
		bm25 := func(frequency, length float32) float32 {
			relativeLength := 1 - lengthEffect + lengthEffect*length/typicalLength
			return weight * frequency * (saturation + 1) / (frequency + saturation*relativeLength)
		}
		found = union(found, e.postings(field, form, candidates, bm25), larger)
	}
	return found
}

// tagged returns the candidates that have any of some tags, without scores.
func (e *evaluation) tagged(tags []string, candidates scoredDocs) scoredDocs {
	found := scoredDocs{}
	for _, tag := range tags {
		found = union(found, e.postings(tagField, tag, candidates, nil), sum)
	}
	return found
}
