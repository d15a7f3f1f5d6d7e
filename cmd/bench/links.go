package main

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"revenant/cmd/bench/internal/corpus"
)

// medianSeconds times a number of requests, each for a path of its own. Every answer must hold a text.
func (s *server) medianSeconds(path func(i int) string, want string) (float64, error) {
	times := make([]time.Duration, 9)
	for i := range times {
		started := time.Now()
		if _, err := s.page(path(i), want); err != nil {
			return 0, err
		}
		times[i] = time.Since(started)
	}
	return percentile(times, 0.5), nil
}

func timeMissingReport(b *bench, s *server) error {
	path := func(site int) string { return "/_/reports/missing?url=" + url.QueryEscape(corpus.SiteURL(site)) }
	median, err := s.medianSeconds(path, `class="from"`)
	b.figure("a site's missing report", median, inSeconds)
	return err
}

// timeBacklinks times the first hundred pages that link to a URL, which is more than a capture's details list.
func timeBacklinks(b *bench, s *server) error {
	for _, target := range []struct {
		name string
		url  func(int) string
	}{
		{"a page", func(site int) string { return corpus.SiteURL(site + 1) }},
		{"the page that all link to", func(int) string { return corpus.HubURL }},
	} {
		// A fragment that differs each time keeps the answer out of the server's cache of reports.
		path := func(i int) string {
			return "/_/reports/links?url=" + url.QueryEscape(target.url(i)+"#"+strconv.Itoa(i))
		}
		median, err := s.medianSeconds(path, `class="from"`)
		if err != nil {
			return err
		}
		b.atMost("backlinks of "+target.name, median, 0.1, inSeconds)
	}
	hubSite := func(int) string { return "/_/site?url=" + url.QueryEscape(corpus.HubURL) }
	median, err := s.medianSeconds(hubSite, `class="neighbours"`)
	b.figure("the page of its site, with the neighbours", median, inSeconds)
	return err
}

func timeTrends(b *bench, s *server) error {
	english, japanese := corpus.English().Words, corpus.Japanese().Words
	for _, trend := range []struct {
		name  string
		words []string
	}{
		{"the five commonest words", english[:5]},
		{"five words, common to rare", []string{english[20], english[200], english[2000], japanese[24], japanese[28]}},
	} {
		// Spaces after the last word keep the answer out of the server's cache.
		path := func(i int) string {
			return "/api/trends?" + url.Values{"q": trend.words}.Encode() + strings.Repeat("+", i)
		}
		median, err := s.medianSeconds(path, `"hits":`)
		if err != nil {
			return err
		}
		b.atMost("a trend of "+trend.name, median, 1, inSeconds)
	}
	return nil
}
