package captures

import (
	"bytes"
	"iter"

	"revenant/index/internal/fuzzy"
	"revenant/internal/rows"
)

// fuzzyVersionName is the entry of the table Work that holds the fuzzy.Version of a complete fuzzyTable.
const fuzzyVersionName = "fuzzy"

// A GroupMember is a URL key in one of its fuzzy groups.
type GroupMember struct {
	Group fuzzy.Group
	Key   string
}

func fuzzyKeys(r *rows.Row) (keys [][]byte) {
	if r.Message != "" {
		return nil
	}
	for _, group := range fuzzy.Groups(r.Key) {
		keys = append(keys, appendLocation(fuzzyTable.key(string(group), terminated(r.Key)), r.Place.Location))
	}
	return keys
}

// InGroups yields a member for each row in the groups that start with prefix, by group and then by key.
func (s *Store) InGroups(prefix string, reverse bool) iter.Seq2[GroupMember, error] {
	from := fuzzyTable.key(prefix)
	return decoded(s.walk(from, after(from), reverse), func(e Entry) (GroupMember, bool, error) {
		key, _, _ := bytes.Cut(e.Key[fuzzy.GroupLength:], []byte{0})
		return GroupMember{Group: fuzzy.Group(e.Key[:fuzzy.GroupLength]), Key: string(key)}, true, nil
	})
}

// UpdateFuzzyGroups builds the table of fuzzy groups if it is absent, unfinished or from other rules. Nothing else may use
// the store meanwhile.
func (s *Store) UpdateFuzzyGroups() error {
	version, _, err := s.Get(Work, fuzzyVersionName)
	if err != nil || string(version) == fuzzy.Version {
		return err
	}
	if len(s.Sources()) == 0 {
		// An empty index is not written to until its first real change.
		s.owesFuzzyVersion.Store(true)
		return nil
	}
	batch := s.NewBatch()
	batch.Delete(Work, fuzzyVersionName)
	batch.fail(batch.batch.DeleteRange(fuzzyTable.key(), fuzzyTable.limit(""), nil))
	for row, err := range s.Rows(Range{}) {
		if err != nil {
			return err
		}
		for _, key := range fuzzyKeys(&row) {
			batch.set(key, nil)
		}
		if err := batch.CommitIfFull(); err != nil {
			return err
		}
	}
	batch.Set(Work, fuzzyVersionName, []byte(fuzzy.Version))
	return batch.Commit()
}
