package shards

// A scoredDoc is a document of one segment, with its score so far.
type scoredDoc struct {
	number uint32
	score  float32
}

// scoredDocs are sorted by document number. In a list of candidates, nil stands for every document, and an
// empty list that is not nil for none.
type scoredDocs []scoredDoc

func (h scoredDocs) everything() bool { return h == nil }
func (h scoredDocs) none() bool       { return h != nil && len(h) == 0 }

// from returns the part of the list that starts at a document number, or at the next higher one.
func (h scoredDocs) from(number uint32) scoredDocs {
	for len(h) > 0 && h[0].number < number {
		h = h[1:]
	}
	return h
}

func sum(a, b float32) float32    { return a + b }
func larger(a, b float32) float32 { return max(a, b) }

// union returns the documents that are in either list, and combines the scores of those in both. The
// result may be one of the two lists, and is never nil.
func union(a, b scoredDocs, combine func(a, b float32) float32) scoredDocs {
	switch {
	case len(a) > 0 && len(b) == 0:
		return a
	case len(a) == 0 && len(b) > 0:
		return b
	}
	both := make(scoredDocs, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].number < b[0].number:
			both = append(both, a[0])
			a = a[1:]
		case a[0].number > b[0].number:
			both = append(both, b[0])
			b = b[1:]
		default:
			both = append(both, scoredDoc{a[0].number, combine(a[0].score, b[0].score)})
			a, b = a[1:], b[1:]
		}
	}
	return append(append(both, a...), b...)
}

// addScores adds to each document of a subset of the candidates the score that it has among the
// candidates. It changes the subset in place, and returns it.
func addScores(candidates, subset scoredDocs) scoredDocs {
	if !candidates.everything() {
		for i := range subset {
			candidates = candidates.from(subset[i].number)
			subset[i].score += candidates[0].score
		}
	}
	return subset
}

// without removes the unwanted documents from a list, in place.
func without(all, unwanted scoredDocs) scoredDocs {
	kept := all[:0]
	for _, h := range all {
		unwanted = unwanted.from(h.number)
		if len(unwanted) == 0 || unwanted[0].number != h.number {
			kept = append(kept, h)
		}
	}
	return kept
}
