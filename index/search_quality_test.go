package index_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

func TestLabelledQueriesOverTheDemo(t *testing.T) {
	bed := newSearchBed(t)
	bed.addPaths(index.AddOptions{}, filepath.Join(testkit.Root(t), "testdata", "demo"))
	bed.runLabelledQueries("demo")
}

func TestLabelledQueriesOverTheDemoAndSamples(t *testing.T) {
	page, err := os.ReadFile(testkit.Sample(t, "public/wpull/videogame_top.htm"))
	bed := newSearchBed(t, testkit.Record{URL: "http://www.geocities.jp/gamehouse_grindcrusher/videogame_top.htm", Body: string(page)})
	bed.must(err)
	bed.addPaths(index.AddOptions{}, filepath.Join(testkit.Root(t), "testdata", "demo"),
		testkit.Sample(t, "public/pywb/iana.warc.gz"), testkit.Sample(t, "public/aut/example.docs.warc.gz"),
		testkit.Sample(t, "public/solrwayback/IAH-20080430204825-00000-blackbook.warc.gz"), testkit.Sample(t, "generated/wget/geocities-jp.warc.gz"))
	bed.runLabelledQueries("demo", "samples")
}

// runLabelledQueries wants the expected page in the top three for 95% of the queries.
func (b *searchBed) runLabelledQueries(sets ...string) {
	file, err := os.ReadFile(filepath.Join("testdata", "queries.tsv"))
	b.must(err)
	var asked, first, topThree int
	for line := range strings.Lines(string(file)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if !slices.Contains(sets, fields[0]) {
			continue
		}
		asked++
		urls := hitPaths(b.search(index.SearchQuery{Text: fields[1], Limit: 3}))
		rank := slices.IndexFunc(urls, func(url string) bool { return strings.HasSuffix(url, fields[2]) })
		if rank == 0 {
			first++
		} else {
			b.tb.Logf("%s: want %s, got %v", fields[1], fields[2], urls)
		}
		if rank >= 0 {
			topThree++
		}
	}
	b.tb.Logf("of %d queries, %d have the page first and %d in the top three", asked, first, topThree)
	if asked == 0 || topThree*100 < asked*95 {
		b.tb.Fail()
	}
}
