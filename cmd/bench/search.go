package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"strings"
	"time"

	"revenant/cmd/bench/internal/corpus"
)

// hardQueries match much of the corpus, or make the search read a great deal to learn that they do not.
var hardQueries = []string{
	`the`, `the of and to a`, `"of the"`, `"the of and"`,
	`"to be or not to be"`, `"the the the the the the"`, `the -of`, `the -"of the"`,
	`ba*`, `th*`, `title:the`, `the site:` + corpus.Host, `the from:2009 to:2009`, `site:` + corpus.Host, `type:html`,
	`の`, `日本`, `のには`, `今日の日記`, `のにはをたが`, `掲示板 写真 更新`, `"ホームページ"`,
}

func measureSearch(b *bench) error {
	c, err := b.crawl("pages", corpus.Pages, 500_000, 20)
	if err != nil {
		return err
	}
	archive := b.path("archive")
	if err := indexText(b, c, archive); err != nil {
		return err
	}
	usage, err := b.serving(archive, func(s *server) error { return timeQueries(b, s, c.count) })
	if err != nil {
		return err
	}
	b.memory("serve", usage, 1e9)
	return nil
}

// timeQueries asks each query once, so that no answer comes from a cache.
func timeQueries(b *bench, s *server, pages int) error {
	var selective []time.Duration
	var slowest time.Duration
	var slowestQuery string
	queries := append(ordinaryQueries(400, pages), hardQueries...)
	before := s.Snapshot()
	for i, query := range queries {
		started := time.Now()
		total, hits, err := s.search(query)
		if err != nil {
			return err
		}
		took := time.Since(started)
		if query == "the" && total < pages/2 || query == "の" && total < pages/4 {
			return fmt.Errorf("only %d of %d pages match %s", total, pages, query)
		}
		if total > 0 && total < 50_000 {
			selective = append(selective, took)
		}
		if took > slowest {
			slowest = took
			slowestQuery = query
		}
		if i >= len(queries)-len(hardQueries) {
			b.figure(fmt.Sprintf("  %s (%d hits of %s)", query, hits, asNumber(float64(total))), took.Seconds(), inSeconds)
		}
	}
	b.figure(fmt.Sprintf("median of %d queries with 1 to 49,999 matches", len(selective)), percentile(selective, 0.5), inSeconds)
	b.atMost("their 95th percentile", percentile(selective, 0.95), 0.1, inSeconds)
	b.show("the slowest query", slowestQuery)
	b.atMost("its time", slowest.Seconds(), 1, inSeconds)
	b.figure("CPU time for each query", (s.Snapshot().CPU-before.CPU).Seconds()/float64(len(queries)), inSeconds)
	return nil
}

// ordinaryQueries returns queries for words, pairs, phrases and sites, a third of them in Japanese.
func ordinaryQueries(count, pages int) (queries []string) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		words := corpus.English().Words
		space := " "
		if i%3 == 0 {
			words = corpus.Japanese().Words
			space = ""
		}
		// word picks a rank on a logarithmic scale, so that each tenfold range is as likely as the next.
		word := func(from, to int) string {
			return words[int(float64(from)*math.Pow(float64(to)/float64(from), r.Float64()))]
		}
		queries = append(queries, []string{
			word(1000, len(words)),
			word(100, len(words)) + " " + word(100, 10_000),
			word(1, 100) + " " + word(1000, len(words)),
			`"` + word(1, 100) + space + word(100, 5000) + `"`,
			word(10, 1000) + " site:" + strings.TrimPrefix(corpus.SiteURL(r.IntN(1+pages/20)), "http://"),
		}[i%5])
	}
	return queries
}

// search runs a query. It checks that every hit has a snippet, and that the first page of hits is full
// unless the total is an estimate.
func (s *server) search(query string) (total, hits int, err error) {
	var results struct {
		Total int
		Exact bool `json:"total_exact"`
		Hits  []struct{ URL, Snippet string }
	}
	if err := s.json("/api/search?q="+url.QueryEscape(query), &results); err != nil {
		return 0, 0, err
	}
	if results.Exact && len(results.Hits) < min(results.Total, 10) {
		return 0, 0, fmt.Errorf("%s has %d matches, but %d hits", query, results.Total, len(results.Hits))
	}
	for _, hit := range results.Hits {
		if hit.Snippet == "" {
			return 0, 0, fmt.Errorf("%s: the hit %s has no snippet", query, hit.URL)
		}
	}
	return results.Total, len(results.Hits), nil
}
