package shards

// A hit is a document of one segment.
type hit struct {
	number uint32
	score  float32
}

// hits are in order of number. As candidates, nil stands for every document, and an empty list for none.
type hits []hit

func (h hits) everything() bool { return h == nil }
func (h hits) none() bool       { return h != nil && len(h) == 0 }

// from drops the hits before a number.
func (h hits) from(number uint32) hits {
	for len(h) > 0 && h[0].number < number {
		h = h[1:]
	}
	return h
}

func sum(a, b float32) float32    { return a + b }
func larger(a, b float32) float32 { return max(a, b) }

// union returns the hits of either list, and may reuse one. It never returns nil.
func union(a, b hits, combine func(a, b float32) float32) hits {
	switch {
	case len(a) > 0 && len(b) == 0:
		return a
	case len(a) == 0 && len(b) > 0:
		return b
	}
	both := make(hits, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].number < b[0].number:
			both, a = append(both, a[0]), a[1:]
		case a[0].number > b[0].number:
			both, b = append(both, b[0]), b[1:]
		default:
			both = append(both, hit{a[0].number, combine(a[0].score, b[0].score)})
			a, b = a[1:], b[1:]
		}
	}
	return append(append(both, a...), b...)
}

// narrowed adds to a subset of the candidates the scores that they had, and returns it.
func narrowed(candidates, subset hits) hits {
	if !candidates.everything() {
		for i := range subset {
			candidates = candidates.from(subset[i].number)
			subset[i].score += candidates[0].score
		}
	}
	return subset
}

// without removes unwanted hits in place.
func without(all, unwanted hits) hits {
	kept := all[:0]
	for _, h := range all {
		if unwanted = unwanted.from(h.number); len(unwanted) == 0 || unwanted[0].number != h.number {
			kept = append(kept, h)
		}
	}
	return kept
}
