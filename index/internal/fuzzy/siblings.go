package fuzzy

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"
	"strings"
)

const (
	// mostSiblings bounds the memory of one Siblings, to some tens of megabytes.
	mostSiblings = 250_000
	// mostCandidates is how many keys are offered for one request.
	mostCandidates = 24
	// Witnesses are a few keys each from the first groups that have several.
	witnessGroups, witnessesInGroup = 6, 3
)

// Siblings indexes the keys of one span by their stable part. The store cannot find them by it,
// because a value may sort before the arguments that matter. The zero Siblings is empty.
type Siblings struct {
	entries   []sibling // by hash, and then by key
	witnesses []string
}

type sibling struct {
	hash uint64 // of the stable part
	key  string
}

var seed = maphash.MakeSeed()

// Add takes the next key, and reports whether there is room for more. A key that is its own stable
// part is left out, since the store finds that one at once.
func (s *Siblings) Add(key string) bool {
	if stable := Parse(key).Stable; stable != key {
		s.entries = append(s.entries, sibling{hash: maphash.String(seed, stable), key: key})
	}
	return len(s.entries) < mostSiblings
}

// Finish must be called after the last Add. From then on, Siblings is safe for concurrent use.
func (s *Siblings) Finish() {
	groups := map[uint64]int{}
	var repeated []uint64 // in the order of the keys, so that every run has the same witnesses
	for _, e := range s.entries {
		groups[e.hash]++
		if groups[e.hash] == 2 {
			repeated = append(repeated, e.hash)
		}
		if len(repeated) == witnessGroups {
			break
		}
	}
	slices.SortFunc(s.entries, func(a, b sibling) int {
		if a.hash == b.hash {
			return strings.Compare(a.key, b.key)
		}
		return cmp.Compare(a.hash, b.hash)
	})
	for _, hash := range repeated {
		s.witnesses = append(s.witnesses, spread(s.group(hash), witnessesInGroup)...)
	}
}

func (s *Siblings) group(hash uint64) []sibling {
	from := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].hash >= hash })
	to := sort.Search(len(s.entries), func(i int) bool { return s.entries[i].hash > hash })
	return s.entries[from:to]
}

// Candidates returns the keys that are worth matching with an address. Those that share its doubtful
// values are preferred, since any of these may be an id.
func (s *Siblings) Candidates(asked *Address) []string {
	group := s.group(maphash.String(seed, asked.Stable))
	for _, v := range asked.values {
		if v.isCertain() {
			continue
		}
		var sharing []sibling
		for _, e := range group {
			if strings.Contains(e.key, v.text) {
				sharing = append(sharing, e)
			}
		}
		if sharing != nil {
			group = sharing
		}
	}
	return spread(group, mostCandidates)
}

// Witnesses returns some keys that differ from each other only in values.
func (s *Siblings) Witnesses() []string {
	return s.witnesses
}

// spread returns up to count keys, evenly spaced from the first to the last.
func spread(group []sibling, count int) []string {
	keys := make([]string, min(count, len(group)))
	for i := range keys {
		keys[i] = group[i*(len(group)-1)/max(1, len(keys)-1)].key
	}
	return keys
}
