package fuzzy

import (
	"crypto/sha256"
	"slices"
	"strings"
)

// Version changes whenever Groups may give other results, so that a stored index of them is built again.
// Raise its number after a change to Parse or to a shape.
var Version = "2 " + hashOf(siteRulesText, GroupLength)

// A Group is a hash by which the keys that may match a request are stored and found. They cannot be found
// in the order of keys, because a value may sort before the arguments that matter.
type Group string

const (
	// GroupLength is the length of every Group.
	GroupLength = pathHashLength + 1 + restHashLength

	pathHashLength = 5
	restHashLength = 6
	// mostValueGroups bounds the index entries of one key.
	mostValueGroups = 3

	// The byte after the path's hash tells the two sorts of group apart.
	byStablePart = "s"
	byValue      = "v"
)

func hashOf(text string, length int) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:length])
}

// Groups returns the groups under which a key is stored. A key that is its own stable part has none, since the
// store finds that one at once.
func Groups(key string) []Group {
	if !mayHaveValues(key) {
		return nil
	}
	a := Parse(key)
	if a.Stable == key {
		return nil
	}
	return a.Groups()
}

// mayHaveValues is a quick test that spares most keys the parsing.
func mayHaveValues(key string) bool {
	if strings.ContainsAny(key, "?;(") || strings.Contains(key, "sid/") {
		return true
	}
	for folder := range strings.SplitSeq(key[:strings.LastIndexByte(key, '/')+1], "/") {
		if isToken(folder) {
			return true
		}
	}
	return false
}

// Groups returns the groups of the keys that may match the address, the likeliest first. The last has all those with
// its stable part. Each of the others has those that also share one of its doubtful values, which may be an id.
func (a *Address) Groups() []Group {
	path := hashOf(a.path, pathHashLength)
	var groups []Group
	for _, v := range a.values {
		group := Group(path + byValue + hashOf(a.Stable+"\x00"+v.text, restHashLength))
		if !v.isCertain() && len(groups) < mostValueGroups && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return append(groups, Group(a.PathGroups()+hashOf(a.Stable, restHashLength)))
}

// PathGroups returns what the groups of all stable parts with the address's path start with.
func (a *Address) PathGroups() string {
	return hashOf(a.path, pathHashLength) + byStablePart
}
