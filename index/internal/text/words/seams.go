package words

// A seam is a hash of units that stand next to each other. Terms show that a text has a phrase's
// words, and seams that it very likely has them in that order.

// SeamStart returns the first unit of the seam that ends with unit i, and whether there is one. A
// seam has two units. Two unspaced ones make a term already, so there it has three that are joined.
func (t *Text) SeamStart(i int) (start int, ok bool) {
	if i > 0 && t.Units[i].Unspaced && t.Units[i-1].Unspaced {
		return i - 2, t.Units[i].Joined && t.Units[i-1].Joined
	}
	return i - 1, i > 0
}

// Seams yields all of the text's.
func (t *Text) Seams(yield func(uint32) bool) {
	var second, last uint64 // the hashes of the units before
	for i := range t.Units {
		own := unitHash(t.Term(i))
		if start, ok := t.SeamStart(i); ok {
			before := chain(0, last)
			if start == i-2 {
				before = chain(chain(0, second), last)
			}
			if !yield(uint32(chain(before, own) >> 32)) {
				return
			}
		}
		second, last = last, own
	}
}

// Seam returns the seam of some folded units.
func Seam(units ...string) uint32 {
	var hash uint64
	for _, unit := range units {
		hash = chain(hash, unitHash(unit))
	}
	return uint32(hash >> 32)
}

// unitHash is FNV-1a. It leaves out a final s, so that most words share their seams with their plurals.
func unitHash(unit string) uint64 {
	if len(unit) > 2 && unit[len(unit)-1] == 's' {
		unit = unit[:len(unit)-1]
	}
	hash := uint64(0xcbf29ce484222325)
	for i := range len(unit) {
		hash = (hash ^ uint64(unit[i])) * 0x100000001b3
	}
	return hash
}

func chain(before, unit uint64) uint64 { return (before ^ before>>29 ^ unit) * 0x9e3779b97f4a7c15 }
