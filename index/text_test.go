package index_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

func (b *searchBed) remove(path string) {
	b.tb.Helper()
	_, err := b.Remove(b.tb.Context(), []string{path}, nil)
	b.must(err)
}

func (b *searchBed) reopen(whileClosed func(dir string)) {
	b.tb.Helper()
	dir := b.Dir()
	b.must(b.Close())
	whileClosed(dir)
	archive, err := index.Open(dir)
	b.must(err)
	b.Archive = archive
}

func (b *searchBed) expectPending(want int64) {
	b.tb.Helper()
	if got := b.Status().TextPending; got != want {
		b.tb.Errorf("%d captures are pending, want %d", got, want)
	}
}

func TestRevisitsAreFoundUnderTheirOwnURLAndDate(t *testing.T) {
	originals := []testkit.Record{{URL: "/a", Date: "2001", Body: "kite"}, {URL: "/n", Date: "2001", Body: "first"}, {URL: "/e", Status: 404, Body: "lost"}}
	revisits := []testkit.Record{
		{URL: "/a", Date: "2003", Type: "revisit", Body: "kite"},
		{URL: "http://mirror.test/b", Date: "2004", Type: "revisit", Body: "kite", Empty: true},
		{URL: "/n", Date: "2006", Type: "revisit", Empty: true, Fields: []string{"WARC-Profile: http://netpreserve.org/warc/1.0/revisit/server-not-modified"}},
		{URL: "/f", Date: "2006", Type: "revisit", Body: "lost", Empty: true},
	}
	for _, order := range [][][]testkit.Record{{originals, revisits}, {revisits, originals}} {
		bed := newSearchBed(t, order[0]...)
		bed.expectPending(0)
		bed.add(index.AddOptions{}, order[1]...)
		bed.expectPending(0)
		bed.expect(map[string]string{
			"kite": "/a http://mirror.test/b", "kite from:2003 to:2003": "/a", "kite site:mirror.test from:2004": "http://mirror.test/b",
			"kite site:mirror.test to:2003": "", "first from:2006": "/n", "lost": "",
		})
	}
}

func TestDocumentGoesWithItsLastCapture(t *testing.T) {
	bed := newSearchBed(t)
	early := bed.add(index.AddOptions{}, testkit.Record{URL: "/both", Date: "2001", Body: "kite"}, testkit.Record{URL: "/early", Body: "kite"})
	late := bed.add(index.AddOptions{}, append(numbered(300, "/late%d", "kite"), testkit.Record{URL: "/both", Date: "2009", Body: "kite"})...)
	bed.remove(late)
	bed.expectPending(0)
	bed.expect(map[string]string{"kite": "/both /early", "kite from:2009": ""})
	if years := bed.find("both").Facets.Years; len(years) != 1 || years[0].Value != "2001" {
		t.Errorf("years: %v", years)
	}
	bed.remove(early)
	bed.expect(map[string]string{"kite": ""})
	bed.addPaths(index.AddOptions{}, early)
	bed.expect(map[string]string{"kite": "/both /early"})
}

func TestChangedSourceKeepsOnlyItsNewText(t *testing.T) {
	bed := newSearchBed(t)
	path := bed.add(index.AddOptions{}, testkit.Record{URL: "/same", Body: "kite"}, testkit.Record{URL: "/edited", Body: "before"})
	bed.write(path, testkit.Record{URL: "/edited", Body: "afterwards, at greater length"}, testkit.Record{URL: "/same", Body: "kite"})
	bed.addPaths(index.AddOptions{NoText: true}, path)
	bed.expect(map[string]string{"kite": "/same", "before": ""})
	bed.must(bed.IndexText(t.Context(), nil))
	bed.expect(map[string]string{"kite": "/same", "before": "", "afterwards": "/edited"})
}

func TestOfflineSource(t *testing.T) {
	bed := newSearchBed(t)
	indexed := bed.add(index.AddOptions{}, testkit.Record{URL: "/a", Body: "<title>Kites</title>red kite"},
		testkit.Record{URL: "/kite.gif", Header: typed("image/gif"), Body: "GIF"})
	pending := bed.add(index.AddOptions{NoText: true}, testkit.Record{URL: "/b", Body: "blue kite"})
	for _, path := range []string{indexed, pending} {
		bed.must(os.Rename(path, path+".away"))
	}
	bed.must(bed.IndexText(t.Context(), nil))
	bed.expectPending(1)
	if hits := bed.find("kite").Hits; len(hits) != 2 || !hits[0].Offline || !hits[1].Offline || hits[0].Title != "Kites" {
		t.Errorf("got %+v", hits)
	}
	if got := bed.find(`"red kite"`); len(got.Hits) != 1 || got.TotalExact {
		t.Errorf("a phrase: %+v", got)
	}
	bed.must(os.Rename(pending+".away", pending))
	bed.must(bed.IndexText(t.Context(), nil))
	bed.expectPending(0)
	bed.expect(map[string]string{"blue": "/b"})
}

func TestFaultsAreCountedOnce(t *testing.T) {
	bed := newSearchBed(t)
	broken := testkit.Record{URL: "/broken.pdf", Header: typed("application/pdf"), Body: "%PDF-1.4 and no more"}
	path := bed.add(index.AddOptions{}, broken, broken, testkit.Record{URL: "/long", Body: "beginning " + strings.Repeat("word ", 300_000) + "ending"})
	_, err := bed.Reindex(t.Context(), index.AddOptions{})
	bed.must(err)
	bed.reopen(func(string) {})
	if s := bed.Status(); s.TextUnreadable != 1 || s.TextCut != 1 || s.TextPending != 0 {
		t.Errorf("got %+v", s)
	}
	if problems := all(t, bed.Owner().TextProblems(t.Context())); len(problems) != 2 || !strings.Contains(problems[0].Message, "/broken.pdf") {
		t.Errorf("got %v", problems)
	}
	bed.expect(map[string]string{"broken": "/broken.pdf", "beginning": "/long", "ending": ""})
	bed.remove(path)
	if s := bed.Status(); s.TextUnreadable != 0 || s.TextCut != 0 {
		t.Errorf("after removal: %+v", s)
	}
}

func TestIndexTextResumesAndRunsConcurrently(t *testing.T) {
	bed := newSearchBed(t)
	bed.add(index.AddOptions{NoText: true}, numbered(500, "/a%d", "kite")...)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := bed.IndexText(cancelled, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			_, err := bed.Owner().Search(t.Context(), index.SearchQuery{Text: "kite"})
			if err := errors.Join(err, bed.IndexText(t.Context(), nil)); err != nil {
				t.Error(err)
			}
		})
	}
	bed.add(index.AddOptions{}, numbered(500, "/b%d", "kite")...)
	group.Wait()
	bed.expectPending(0)
	if got := bed.find("kite"); got.Total != 1000 || !got.TotalExact {
		t.Errorf("got %d", got.Total)
	}
}

func TestTextOfACapture(t *testing.T) {
	bed := newSearchBed(t, testkit.Record{URL: "/a", Body: "<title>Kites</title><p>one<p>two"})
	title, text, err := bed.Owner().Text(t.Context(), bed.find("one").Hits[0].Capture)
	if title != "Kites" || text != "one\ntwo" || err != nil {
		t.Errorf("got %q, %q, %v", title, text, err)
	}
}

func TestAddLeavesTheBacklogOfOtherSources(t *testing.T) {
	bed := newSearchBed(t)
	bed.add(index.AddOptions{NoText: true}, numbered(5, "/later%d", "kite")...)
	var reported []index.Progress
	bed.add(index.AddOptions{Progress: func(p index.Progress) {
		if p.Phase == index.Indexing {
			reported = append(reported, p)
		}
	}}, testkit.Record{URL: "/now", Body: "kite"})
	bed.expectPending(5)
	bed.expect(map[string]string{"kite": "/now"})
	if first, last := reported[0], reported[len(reported)-1]; first.Done != 0 || first.Total != 1 || last.Done != 1 {
		t.Errorf("progress: %v", reported)
	}
}
