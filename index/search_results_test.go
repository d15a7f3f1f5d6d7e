package index_test

import (
	"fmt"
	"slices"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

func TestSortingByDateUsesTheCaptureThatIsShown(t *testing.T) {
	// More pages than the engine is first asked for were also captured before and after the period.
	var records []testkit.Record
	for _, date := range []string{"1999", "2000-06", "2001"} {
		for _, record := range numbered(300, "/long%d", "kite") {
			record.Date = date
			records = append(records, record)
		}
	}
	bed := newSearchBed(t, append(records,
		testkit.Record{URL: "/february", Date: "2000-02", Body: "kite"}, testkit.Record{URL: "/october", Date: "2000-10", Body: "kite"})...)
	for _, c := range []struct {
		text string
		sort index.Sort
		want string
	}{
		{"kite from:2000", index.OldestFirst, "[2000-02 2000-06]"},
		{"kite to:2000", index.NewestFirst, "[2000-10 2000-06]"},
		{"kite from:2000-03 to:2000-11", index.NewestFirst, "[2000-10 2000-06]"},
		{"kite from:2000-07", index.OldestFirst, "[2000-10 2001-01]"},
	} {
		var dates []string
		for _, hit := range bed.search(index.SearchQuery{Text: c.text, Sort: c.sort, Limit: 2}).Hits {
			dates = append(dates, hit.Capture.Time.Format("2006-01"))
		}
		if fmt.Sprint(dates) != c.want {
			t.Errorf("%s: got %v, want %s", c.text, dates, c.want)
		}
	}
}

func TestANameIsFoundHoweverItIsParted(t *testing.T) {
	bed := newSearchBed(t,
		testkit.Record{URL: "/joined", Body: "私は山田太郎です"},
		testkit.Record{URL: "/space", Body: "私は山田　太郎です"},
		testkit.Record{URL: "/dot", Body: "私は山田・太郎です"},
		testkit.Record{URL: "/list", Body: "<li>山田<li>太郎"},
		testkit.Record{URL: "/comma", Body: "山田、太郎"},
		testkit.Record{URL: "/short", Body: "文：林　次郎、絵：鈴木　花。"},
		testkit.Record{URL: "/kana", Body: "ｼﾞｮﾝ･ﾚﾉﾝの歌"},
		testkit.Record{URL: "/city", Body: "東京・都内の店"},
	)
	bed.expect(map[string]string{
		"山田太郎": "/dot /joined /space", "山田 -山田太郎": "/comma /list", "林次郎": "/short", "鈴木花": "/short", "ジョンレノン": "/kana",
		"京都": "", "東京都": "", "田太": "/joined",
	})
	if got := snippetOf(bed.find("山田太郎 site:example.org/dot").Hits[0]); got != "私は[山田・太郎]です" {
		t.Errorf("the snippet is %s", got)
	}
}

func withKiteMail(t *testing.T) *searchBed {
	t.Helper()
	bed := newSearchBed(t,
		testkit.Record{URL: "/deep/down/page.html", Body: "Many kinds of thing fly, and among them all is the kite, which needs a wind."},
		testkit.Record{URL: "/myGlider2.html", Body: "It needs no wind."})
	const message = "From: Ada <ada@example.org>\nTo: club@kite.example\nSubject: Dues\nDate: Mon, 4 Mar 2019 09:15:00 +0000\n\nPlease pay.\n"
	bed.addPaths(index.AddOptions{}, writeFiles(t, tempDir(t), "dues.eml", message))
	return bed
}

func TestAHitShowsWhyItMatched(t *testing.T) {
	bed := withKiteMail(t)
	for text, want := range map[string][]string{
		"kite": {
			"Many kinds of thing fly, and among them all is the [kite], which needs a wind.",
			"To: club@[kite].example · Please pay.",
		},
		"sender:ada pay": {"From: [Ada] <[ada]@example.org> · Please [pay]."},
		"glider wind":    {"Address: /my [Glider] 2.html · It needs no [wind]."},
	} {
		var got []string
		for _, hit := range bed.find(text).Hits {
			got = append(got, snippetOf(hit))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestAQueryOfOnlyNegations(t *testing.T) {
	bed := withKiteMail(t)
	for text, want := range map[string]int{
		"-has:attachment": 3, "-wind": 1, "-type:mail": 2, "-site:example.org": 1, `-"no wind"`: 2, "-collection:none -kite": 1,
	} {
		if got := bed.find(text); got.Total != want || len(got.Hits) != want || !got.TotalExact || got.Hint != "" {
			t.Errorf("%s: got %d hits of %d, and the hint %q", text, len(got.Hits), got.Total, got.Hint)
		}
	}
	if got := listMail(t, bed.Archive, index.MailQuery{Text: "-has:attachment"}); len(got) != 1 {
		t.Errorf("the list of mail has %d", len(got))
	}
}

// There are more matches than the engine is first asked for, so that it leaves some of each family out.
func TestEveryHitIsOnOnePageDespiteLargeFamilies(t *testing.T) {
	const dense, sparse = "<title>kite</title>kite", "a page that has a kite in it"
	bed := newSearchBed(t, slices.Concat(
		numbered(300, "/i-calendar.cgi?%d", dense), numbered(300, "/view.php?id=%d", dense), numbered(40, "/page%d", sparse))...)
	for _, order := range []index.Sort{index.ByRelevance, index.NewestFirst} {
		var all []string
		for offset := 0; offset < 350; offset += 25 {
			results := bed.search(index.SearchQuery{Text: "kite", Sort: order, Offset: offset, Limit: 25, Facets: true})
			if results.Total != 341 || !results.TotalExact || results.Facets.Sites[0].Count != 341 {
				t.Fatalf("order %d, from %d: the total is %d, and the facets %v", order, offset, results.Total, results.Facets)
			}
			all = append(all, hitPaths(results)...)
		}
		if order == index.ByRelevance && slices.Index(all, "/page0") != 4 {
			t.Errorf("the first hits are %v", all[:10])
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(all))); len(all) != 341 || len(distinct) != 341 {
			t.Errorf("order %d: the pages hold %d hits, of which %d differ", order, len(all), len(distinct))
		}
	}
}
