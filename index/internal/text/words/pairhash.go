package words

// The index stores no word positions. In their place it has pair hashes: a hash of each pair of
// neighbouring units. Terms show that a text has a phrase's words, and pair hashes show that it very
// likely has them in that order.

// PairStart returns the first unit of the pair that ends with unit i, and whether there is such a pair.
// Two unspaced units are already indexed as a bigram, so in unspaced text the pair is one of overlapping
// bigrams, and covers three units that are joined or parted.
func (t *Text) PairStart(i int) (start int, ok bool) {
	if i > 0 && t.Units[i].Unspaced && t.Units[i-1].Unspaced {
		return i - 2, t.Units[i].continues() && t.Units[i-1].continues()
	}
	return i - 1, i > 0
}

func (u *Unit) continues() bool { return u.Joined || u.Parted }

// PairHashes yields a hash of each pair of neighbouring units.
func (t *Text) PairHashes(yield func(uint32) bool) {
	var second, last uint64 // the hashes of units i-2 and i-1
	for i := range t.Units {
		own := unitHash(t.Term(i))
		if start, ok := t.PairStart(i); ok {
			before := chain(0, last)
			if start == i-2 {
				before = chain(chain(0, second), last)
			}
			if !yield(uint32(chain(before, own) >> 32)) {
				return
			}
		}
		second = last
		last = own
	}
}

// PairHash returns the hash that PairHashes yields where these folded units stand together.
func PairHash(units ...string) uint32 {
	var hash uint64
	for _, unit := range units {
		hash = chain(hash, unitHash(unit))
	}
	return uint32(hash >> 32)
}

// unitHash is FNV-1a. It leaves out a final s, so that most words have the same pair hashes as their
// plurals.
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

// chain mixes the hash of a unit into the hash of the units before it.
func chain(before, unit uint64) uint64 {
	return (before ^ before>>29 ^ unit) * 0x9e3779b97f4a7c15
}
