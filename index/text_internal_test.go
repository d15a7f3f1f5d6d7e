package index

import (
	"fmt"
	"path/filepath"
	"testing"

	"revenant/index/internal/captures"
	"revenant/index/internal/text/ledger"
	"revenant/internal/testkit"
)

func mustText(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pendingKites returns an archive whose captures await the text phase, and their source.
func pendingKites(t *testing.T, count int) (*Archive, string) {
	t.Helper()
	a, err := Create(t.TempDir())
	mustText(t, err)
	t.Cleanup(func() { mustText(t, a.Close()) })
	var records []testkit.Record
	for i := range count {
		records = append(records, testkit.Record{URL: fmt.Sprint("http://example.org/", i), Body: "<a href=lost>kite</a>"})
	}
	path := testkit.WriteWARC(t, filepath.Join(t.TempDir(), "kites.warc"), records...)
	_, err = a.Add(t.Context(), []string{path}, AddOptions{NoText: true})
	mustText(t, err)
	return a, path
}

func TestPrivateCapturesAreHitsOnlyOnRequest(t *testing.T) {
	a, _ := pendingKites(t, 200)
	batch := a.store.NewBatch()
	for row, err := range (&textRun{textIndex: a.text}).queued {
		mustText(t, err)
		batch.Remove(&row)
		row.Flags |= captures.Private
		batch.Put(&row)
	}
	mustText(t, batch.Commit())
	mustText(t, a.IndexText(t.Context(), nil))
	for private, want := range map[bool]int{false: 0, true: 200} {
		got, err := a.Search(t.Context(), SearchQuery{Text: "kite", Private: private, Facets: true})
		if got.Total != want || (len(got.Hits)+len(got.Facets.Sites) > 0) != private || err != nil {
			t.Errorf("private %v: got %d, %v", private, got.Total, err)
		}
	}
	for missing := range a.MissingURLs(t.Context(), "") {
		t.Errorf("a report has %v", missing)
	}
}

// A write that stops after the ledger's first step, or after the shards' too, is made good by the
// next run, even if the source is removed first.
func TestInterruptedTextWrite(t *testing.T) {
	for _, c := range []struct{ shardsWritten, removed bool }{{false, false}, {true, false}, {false, true}, {true, true}} {
		a, path := pendingKites(t, 200)
		text := a.text
		b := (&textRun{textIndex: text}).newBatch(0)
		for row, err := range b.queued {
			mustText(t, err)
			capture, _ := a.capture(&row)
			mustText(t, b.put(text.prepare(t.Context(), capture)))
		}
		changes := b.changes()
		mustText(t, text.commit(b.intent, b.state, false))
		if c.shardsWritten {
			set, err := text.shards()
			mustText(t, err)
			mustText(t, set.Apply(changes))
		}
		want := 200
		if c.removed {
			_, err := a.Remove(t.Context(), []string{path}, nil)
			mustText(t, err)
			want = 0
		}
		mustText(t, a.IndexText(t.Context(), nil))
		got, err := a.Search(t.Context(), SearchQuery{Text: "kite"})
		left, _ := yieldsAny(text.ledger.Documents(ledger.Page("")))
		if got.Total != want || !got.TotalExact || left == c.removed || a.Status().TextPending != 0 || err != nil {
			t.Errorf("%+v: got %d, %v", c, got.Total, err)
		}
	}
}
