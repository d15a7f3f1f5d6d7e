package view

import (
	"slices"

	"revenant/index/internal/fuzzy"
)

const (
	// keysFromEachEnd is how many keys are taken from the start of a group, and how many from its end. Keys
	// that differ in a clock sort by time, so these are the oldest and the newest.
	keysFromEachEnd = 12
	// Witnesses are a few keys each from the first groups that have several.
	witnessGroups    = 6
	witnessesInGroup = 3
	// mostSiblingRows bounds each walk through the groups.
	mostSiblingRows = 2000
)

// Siblings returns some keys that differ from an address only in values that may change. Their captures must still be
// looked up through the view, which may show none.
func (v *View) Siblings(asked *fuzzy.Address) (keys []string, err error) {
	for _, group := range asked.Groups() {
		for _, reverse := range []bool{false, true} {
			found, err := v.keysAtEnd(group, reverse)
			if err != nil {
				return nil, err
			}
			for _, key := range found {
				if !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			}
			if len(found) < keysFromEachEnd {
				break
			}
		}
	}
	return keys, nil
}

func (v *View) keysAtEnd(group fuzzy.Group, reverse bool) (keys []string, err error) {
	read := 0
	for member, err := range v.store.InGroups(string(group), reverse) {
		if err != nil {
			return nil, err
		}
		if !slices.Contains(keys, member.Key) {
			keys = append(keys, member.Key)
		}
		read++
		if len(keys) == keysFromEachEnd || read == mostSiblingRows {
			break
		}
	}
	return keys, nil
}

// Witnesses returns some keys of an address's path that differ from each other only in values that may change.
// Their captures can show whether such a value matters.
func (v *View) Witnesses(asked *fuzzy.Address) (witnesses []string, err error) {
	var group fuzzy.Group
	var keys []string // of that group
	read, groups := 0, 0
	for member, err := range v.store.InGroups(asked.PathGroups(), false) {
		if err != nil {
			return nil, err
		}
		if member.Group != group {
			if len(keys) > 1 {
				witnesses = append(witnesses, keys...)
				groups++
			}
			group = member.Group
			keys = nil
		}
		if len(keys) < witnessesInGroup && !slices.Contains(keys, member.Key) {
			keys = append(keys, member.Key)
		}
		read++
		if groups == witnessGroups || read == mostSiblingRows {
			break
		}
	}
	if len(keys) > 1 {
		witnesses = append(witnesses, keys...)
	}
	return witnesses, nil
}
