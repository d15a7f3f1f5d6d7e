package captures

import (
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"revenant/internal/privacy"
	"revenant/internal/rows"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rowAt(key string, year int, offset int64) rows.Row {
	return rows.Row{
		Key: key, Time: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), URL: "http://a.test/", Status: 200, MIME: "text/html",
		Digest: rows.Digest{Algorithm: "sha1", Sum: key + "-digest"},
		Place:  rows.Place{Location: rows.Location{Source: 1, Offset: offset}},
	}
}

// storeWith returns a store in dir whose one source has the rows.
func storeWith(t *testing.T, dir string, all ...rows.Row) *Store {
	t.Helper()
	s, err := Open(dir, Options{IsNew: true})
	must(t, err)
	batch := s.NewBatch()
	batch.PutSource(Source{ID: s.NewSourceID(), Path: "/a.warc", State: Whole, Collection: "crawl"})
	for i := range all {
		batch.Put(&all[i])
	}
	must(t, batch.Commit())
	return s
}

func expectOffsets(t *testing.T, found iter.Seq2[rows.Row, error], want ...int64) {
	t.Helper()
	var got []int64
	for row, err := range found {
		must(t, err)
		got = append(got, row.Place.Offset)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the rows at %v, want %v", got, want)
	}
}

func TestEveryFieldOfARowSurvivesReopening(t *testing.T) {
	want := rowAt("test,a)/", 1999, 7)
	want.Flags = rows.Revisit | rows.Mail | rows.Private
	want.Redirect = "/elsewhere"
	want.Message = "0123"
	want.Why = privacy.ForeignRule
	want.Refers = rows.Reference{URL: "http://b.test/", Time: want.Time.Add(-time.Hour), RecordID: "urn:uuid:1"}
	want.Place = rows.Place{
		Location: rows.Location{Source: 1, Copy: 2, Offset: 7}, Form: rows.DeflatedFile, Length: 3, Base: 4, Name: "in/a.zip",
		Size: 5, CRC: 6, Correction: -2, ModTime: 8, Fingerprint: 9,
	}
	dir := t.TempDir()
	must(t, storeWith(t, dir, want).Close())

	s, err := Open(dir, Options{Commits: 1})
	must(t, err)
	defer s.Close()
	got, _, err := s.At(want.Place.Location)
	must(t, err)
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
	if totals := s.Totals(); totals.Captures != 1 || totals.PrivateFiles != 1 || totals.Sources != 1 {
		t.Errorf("the totals are %+v", totals)
	}
}

func TestRowsComeByKeyAndThenByTime(t *testing.T) {
	middle := rowAt("a", 2001, 3)
	s := storeWith(t, t.TempDir(), rowAt("a/b", 1990, 1), rowAt("a", 2009, 2), middle, rowAt("a", 1969, 4))
	defer s.Close()

	expectOffsets(t, s.Rows(Range{}), 4, 3, 2, 1)
	expectOffsets(t, s.Rows(OneKey("a")), 4, 3, 2)
	expectOffsets(t, s.Rows(Range{After: Position(&middle)}), 2, 1)
	expectOffsets(t, s.Rows(Range{After: Position(&middle), Reverse: true}), 4)
	period := OneKey("a")
	period.Start = middle.Time
	period.End = middle.Time.AddDate(8, 0, 0)
	expectOffsets(t, s.Rows(period), 3)
	expectOffsets(t, s.InSource(1), 1, 2, 3, 4)
}

func TestRemovingARowUndoesAllThatPuttingItDid(t *testing.T) {
	row := rowAt("a", 2001, 1)
	row.RecordID = "<urn:uuid:A>"
	row.Aliases = []string{"other"}
	s := storeWith(t, t.TempDir(), row)
	defer s.Close()
	lookups := func() []iter.Seq2[rows.Row, error] {
		return []iter.Seq2[rows.Row, error]{
			s.Rows(Range{}), s.WithDigest(row.Digest), s.WithRecordID("urn:uuid:a"), s.WithAlias("other"), s.Pending(1),
		}
	}
	for _, found := range lookups() {
		expectOffsets(t, found, 1)
	}

	batch := s.NewBatch()
	batch.Remove(&row)
	must(t, batch.Commit())
	for _, found := range lookups() {
		expectOffsets(t, found)
	}
	if totals := s.Totals(); totals.Captures != 0 || totals.Pending != 0 || len(totals.Years) != 0 {
		t.Errorf("the totals are %+v", totals)
	}
	if gone, err := s.HasRemoval("a"); !gone || err != nil {
		t.Errorf("the text phase is not told: %v", err)
	}
}

func TestARowThatWasReplacedStaysInTheQueue(t *testing.T) {
	old := rowAt("a", 2001, 1)
	s := storeWith(t, t.TempDir(), old)
	defer s.Close()
	textPhase := s.NewBatch()
	textPhase.Dequeue(&old)

	changed := old
	changed.Place.Fingerprint = 1
	adding := s.NewBatch()
	adding.Remove(&old)
	adding.Put(&changed)
	must(t, adding.Commit())
	must(t, textPhase.Commit())

	expectOffsets(t, s.Pending(1), 1)
	if pending := s.Totals().Pending; pending != 1 {
		t.Errorf("%d are counted as pending", pending)
	}
}

func TestARetiredSourceLeavesTheTotals(t *testing.T) {
	s := storeWith(t, t.TempDir(), rowAt("a", 2001, 1))
	defer s.Close()
	if total := s.Collection("crawl"); total != (CollectionTotal{Sources: 1, Captures: 1}) {
		t.Errorf("got %+v", total)
	}

	source, _ := s.Source(1)
	source.State = Retired
	batch := s.NewBatch()
	batch.PutSource(source)
	must(t, batch.Commit())
	if totals := s.Totals(); totals.Captures != 0 || len(totals.Collections) != 0 || len(s.SourcesAt("/a.warc")) != 0 {
		t.Errorf("the totals are %+v", totals)
	}
}
