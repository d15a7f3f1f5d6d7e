package captures

import (
	"slices"
	"testing"

	"revenant/index/internal/fuzzy"
)

func TestFuzzyGroupsAreBuiltForAnOlderIndexAndFollowRemovals(t *testing.T) {
	const key = "test,a)/e?_=1256040000001&id=7"
	row := rowAt(key, 2009, 1)
	s := storeWith(t, t.TempDir(), row, rowAt("test,a)/e?id=7", 2009, 2))
	defer s.Close()
	asked := fuzzy.Parse("test,a)/e?_=5&id=7")
	expectKeys := func(want ...string) {
		t.Helper()
		var got []string
		for member, err := range s.InGroups(asked.PathGroups(), false) {
			must(t, err)
			got = append(got, member.Key)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	batch := s.NewBatch()
	batch.delete(fuzzyKeys(&row)[0])
	batch.Set(fuzzyTable, string(asked.Groups()[0])+"left by other rules\x00", nil)
	must(t, batch.Commit())
	must(t, s.UpdateFuzzyGroups())
	expectKeys(key)

	commits := s.Commits()
	must(t, s.UpdateFuzzyGroups())
	if s.Commits() != commits {
		t.Error("a table that was complete was built again")
	}

	batch.Remove(&row)
	must(t, batch.Commit())
	expectKeys()
}
