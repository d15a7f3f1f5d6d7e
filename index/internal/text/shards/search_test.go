package shards

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/urlkey"
)

// versionOf returns a version of the page with a number. Its site, year and kind follow from that number, and
// some of each are rare.
func versionOf(n, version int, body string) engine.Change {
	url := fmt.Sprintf("http://site%d.test/%d", n%7*(n%5)*(n%3), n)
	key := urlkey.Key(url)
	year := 2000 + n%2 + version
	kind := extract.HTML
	if n%1000 == 1 {
		year = 1996
		kind = extract.PDF
	}
	d := engine.NewDocument("", body, "")
	d.Tags = []string{engine.TypeTag + string(kind), engine.YearTag + strconv.Itoa(year)}
	d.Attributes = engine.AttributesOf(url, key)
	d.Attributes.Kind = kind
	d.Attributes.Years = []int{year}
	d.Attributes.First = time.Date(year, 1, 1, 0, n, 0, 0, time.UTC).Unix()
	d.Attributes.Last = d.Attributes.First
	return engine.Change{Shard: (n + version) % 2, ID: fmt.Sprint(key, "\x00\x00", version), Document: d}
}

// manyPages fills a set with pages, of which every fourth has two versions.
func manyPages(t *testing.T, count int) *Set {
	t.Helper()
	set := open(t, t.TempDir())
	t.Cleanup(func() { must(t, set.Close()) })
	random := rand.New(rand.NewPCG(5, 6))
	var changes []engine.Change
	for n := range count {
		body := strings.Repeat("kite ", 1+random.IntN(4)) + strings.Repeat("red ", random.IntN(9))
		changes = append(changes, versionOf(n, 0, body))
		if n%4 == 0 {
			changes = append(changes, versionOf(n, 1, body))
		}
	}
	for batch := range slices.Chunk(changes, count/2) {
		must(t, set.Apply(t.Context(), batch))
	}
	return set
}

func find(t *testing.T, set *Set, request *engine.Request) *engine.Result {
	t.Helper()
	result, err := set.Search(t.Context(), request)
	must(t, err)
	return result
}

func TestSkippingKeepsTheBest(t *testing.T) {
	set := manyPages(t, 3000)
	for _, typed := range []string{"kite", "kite red", "kite OR red", "kite -red", "ki*", ""} {
		for _, order := range []engine.Order{engine.Relevant, engine.Newest, engine.Oldest} {
			request := asking(typed)
			request.Order = order
			all := find(t, set, request)
			request.Limit = 30
			best := find(t, set, request)
			if diff := cmp.Diff(all.Matches[:30], best.Matches); diff != "" || all.More || !best.More {
				t.Fatalf("%q in order %d: %s", typed, order, diff)
			}
			request.OnlyBest = true
			if diff := cmp.Diff(best.Matches, find(t, set, request).Matches); diff != "" {
				t.Fatalf("%q in order %d, without counts: %s", typed, order, diff)
			}
		}
	}
}

func TestEstimatesAreClose(t *testing.T) {
	const pages = 2*engine.ExactCounts + 5000
	set := manyPages(t, pages)
	request := asking("kite")
	request.Facets = true
	request.Limit = 2 * pages
	result := find(t, set, request)
	tally := engine.NewTally(request, pages)
	for _, m := range result.Matches {
		tally.Add(m)
	}
	got, want := result.Counts, tally.Counts()
	isClose := func(got, want int) bool { return math.Abs(float64(got-want)) <= 0.05*float64(want) }
	if got.Exact || want.Total != pages || !isClose(got.Total, pages) {
		t.Errorf("the total is %d of %d (exact: %v)", got.Total, want.Total, got.Exact)
	}
	// Sites of nearly one size may change places, so only the largest are compared.
	wanted := slices.Concat(want.Facets.Years, want.Facets.Kinds, want.Facets.Sites[:3])
	all := slices.Concat(got.Facets.Years, got.Facets.Kinds, got.Facets.Sites)
	for _, w := range wanted {
		if !slices.ContainsFunc(all, func(g engine.Facet) bool { return g.Value == w.Value && isClose(g.Count, w.Count) }) {
			t.Errorf("nothing is close to %v in %v", w, all)
		}
	}

	// A guess at the number of matches saves work, and never changes the sample.
	must(t, set.evaluate(t.Context(), request, func(e *evaluation) error {
		for _, guess := range []int{0, pages, 1000 * pages} {
			sample, err := e.count(guess, nil)
			must(t, err)
			if total := sample.tally.Counts().Total; total != got.Total {
				t.Errorf("with a guess of %d, the total is %d and not %d", guess, total, got.Total)
			}
		}
		return nil
	}))

	// What a request leaves out has no effect, even on an estimate.
	request.Limit = 10
	var hidden []engine.Change
	for n := 7 * 5 * 3 * 1000; len(hidden) < 3000; n++ {
		c := versionOf(n, 0, "kite")
		c.Document.Tags = append(c.Document.Tags, engine.PrivateTag)
		hidden = append(hidden, c)
	}
	must(t, set.Apply(t.Context(), hidden))
	request.HidesPrivate = true
	if diff := cmp.Diff(got, find(t, set, request).Counts); diff != "" {
		t.Error(diff)
	}
}

// Years of one size are counted from the same lots, and a small one through its postings.
func TestEveryYearHasAFairSample(t *testing.T) {
	const pages = 4 * engine.ExactCounts
	set := open(t, t.TempDir())
	defer set.Close()
	var changes []engine.Change
	want := map[string]int{}
	for n := range pages {
		year := 2000 + n%6
		if n%2000 == 0 {
			year = 1996
		}
		want[strconv.Itoa(year)]++
		for version := range 1 + n%3/2 { // A third of the URLs have two versions in their year.
			c := versionOf(n*1000, version, "kite")
			c.Document.Tags[1] = engine.YearTag + strconv.Itoa(year)
			c.Document.Attributes.Years = []int{year}
			changes = append(changes, c)
		}
	}
	must(t, set.Apply(t.Context(), changes))
	request := asking("kite")
	request.Facets = true
	request.Limit = 10
	counts := find(t, set, request).Counts
	if counts.Exact || len(counts.Facets.Years) != len(want) || counts.Facets.Years[0].Count != want["1996"] {
		t.Fatalf("got %v (exact: %v), want about %v", counts.Facets.Years, counts.Exact, want)
	}
	for _, year := range counts.Facets.Years {
		if off := float64(year.Count)/float64(want[year.Value]) - 1; math.Abs(off) > 0.05 {
			t.Errorf("%s has %d URLs, and not about %d", year.Value, want[year.Value], year.Count)
		}
	}
}

func TestKeysAndShares(t *testing.T) {
	set := open(t, t.TempDir())
	defer set.Close()
	var changes []engine.Change
	for n := range 5000 { // enough for the ids to fill several blocks
		c := change(n%2, fmt.Sprintf("%04d\x00%x", n, uint64(n)*0x9e3779b97f4a7c15), "", "kite")
		if n%10 == 0 {
			c.Document.Tags = []string{engine.PrivateTag}
		}
		changes = append(changes, c)
	}
	must(t, set.Apply(t.Context(), changes))
	span := func(from, to string) engine.Spans { return engine.Spans{{From: from, To: to}} }
	for want, request := range map[int]engine.Request{
		5000: {},
		100:  {Keys: span("0100", "0200")},
		4800: {Keys: span("0100", "4900")},
		4900: {NotKeys: span("0100", "0200")},
		4500: {HidesPrivate: true},
		4510: {HidesPrivate: true, Shared: span("0100", "0200")},
		4950: {Review: engine.Review{Keys: span("0100", "0150"), Admits: func(*engine.Match) bool { return false }}},
	} {
		request.Limit = 10
		if got := find(t, set, &request).Counts; got.Total != want || !got.Exact {
			t.Errorf("got %d, want %d", got.Total, want)
		}
	}
}
