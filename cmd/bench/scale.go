package main

import (
	"errors"
	"net/url"
	"os"
	"path"
	"time"

	"revenant/cmd/bench/internal/corpus"
	"revenant/cmd/bench/internal/process"
)

// scaleMemory is the target for peak memory, in bytes, on the largest corpora.
const scaleMemory = 1e9

func (b *bench) millionCrawl() (crawl, error) {
	return b.crawl("geocities", corpus.GeoCities, 1_000_000, 40)
}

func measureMillion(b *bench) error {
	small, err := b.standardCrawl()
	if err != nil {
		return err
	}
	large, err := b.millionCrawl()
	if err != nil {
		return err
	}
	return measureScale(b, small, large)
}

func measureTiny(b *bench) error {
	small, err := b.crawl("tiny", corpus.Tiny, 100_000, 4)
	if err != nil {
		return err
	}
	large, err := b.crawl("tiny", corpus.Tiny, 10_000_000, 40)
	if err != nil {
		return err
	}
	return measureScale(b, small, large)
}

// measureScale checks that adding a large crawl takes no longer for each record than a small one, and
// that its archive is served quickly.
func measureScale(b *bench, small, large crawl) error {
	base, err := b.addFromDisk(b.path("small"), small, "--no-text")
	if err != nil {
		return err
	}
	b.cost("add --no-text, "+asNumber(float64(small.count))+" records", base)
	archive := b.path("archive")
	usage, err := b.addFromDisk(archive, large, "--no-text")
	if err != nil {
		return err
	}
	b.memory("add --no-text, "+asNumber(float64(large.count))+" records", usage, scaleMemory)
	b.judgeLinear("record", perItem(base, small.count), perItem(usage, large.count))
	size, err := folderSize(archive)
	if err != nil {
		return err
	}
	b.atMost("index for each capture", float64(size)/float64(large.count), 150, inBytes)

	captures, err := addOneMore(b, archive, large)
	if err != nil {
		return err
	}
	history, err := b.crawl("front-page", corpus.FrontPage, 100_000, 1)
	if err != nil {
		return err
	}
	if _, err := b.add(archive, captures+history.count, history.dir, "--no-text"); err != nil {
		return err
	}
	usage, err = b.serving(archive, func(s *server) error {
		return errors.Join(timePages(b, s, large), s.checkSample(large), replayLatency(b, s, large, "replay", 0.02))
	}, "--no-text")
	if err != nil {
		return err
	}
	b.memory("serve --no-text", usage, scaleMemory)
	if err := firstPage(b, archive, large.set(0), "text pending"); err != nil {
		return err
	}
	usage, err = b.serving(archive, func(s *server) error { return latencyWhileIndexing(b, s, large) })
	if err != nil {
		return err
	}
	b.memory("serve, indexing text", usage, scaleMemory)
	return nil
}

// addFromDisk makes a new archive of a crawl, after dropping its files from the system's cache.
// Otherwise a small crawl would be read from memory, and a large one from disk.
func (b *bench) addFromDisk(archive string, c crawl, flags ...string) (process.Usage, error) {
	if err := errors.Join(os.RemoveAll(archive), corpus.Uncache(c.dir)); err != nil {
		return process.Usage{}, err
	}
	return b.add(archive, c.count, append([]string{c.dir}, flags...)...)
}

// addOneMore times the adding of a small WARC whose records follow those of the crawl. It returns the
// number of captures that the archive then holds.
func addOneMore(b *bench, archive string, c crawl) (captures int, err error) {
	const records = 100
	captures = c.count + records
	warc := b.path("more.warc.gz")
	if err := corpus.WriteWARC(b.ctx, warc, c.set, c.count, captures); err != nil {
		return 0, err
	}
	usage, err := b.add(archive, captures, warc, "--no-text")
	if err != nil {
		return 0, err
	}
	b.atMost("one more small WARC", usage.Wall.Seconds(), 1, inSeconds)
	return captures, nil
}

func timePages(b *bench, s *server, c crawl) error {
	tree := func(folder string) string { return "/_/tree?url=" + url.QueryEscape(folder) }
	return errors.Join(
		timePage(b, s, "home page", "/", corpus.Host),
		timePage(b, s, "calendar of a URL with many captures", "/web/*/"+corpus.FrontPage(0).URL, "news.example"),
		timePage(b, s, "tree of a site", tree(corpus.SiteURL(0)), path.Base(c.set(0).URL)),
		timePage(b, s, "tree of the host of all sites", tree("http://"+corpus.Host+"/"), "/_/tree?"))
}

// timePage makes one request, since the first visitor after a start finds nothing cached.
func timePage(b *bench, s *server, name, target, want string) error {
	started := time.Now()
	if _, err := s.page(target, want); err != nil {
		return err
	}
	b.atMost(name, time.Since(started).Seconds(), 0.2, inSeconds)
	return nil
}

func replayLatency(b *bench, s *server, c crawl, label string, target float64) error {
	requests := load{dial: s.dial, connections: connections, duration: scaled(b, 15*time.Second), next: c.replayRequest}
	result, err := requests.run(b.ctx)
	if err != nil {
		return err
	}
	b.load(label+", 16 connections", result)
	b.atMost(label+", 99th percentile", percentile(result.latencies, 0.99), target, inSeconds)
	return nil
}

type archiveStatus struct {
	Captures    int
	TextPending int `json:"text_pending"`
}

func latencyWhileIndexing(b *bench, s *server, c crawl) error {
	var before, after archiveStatus
	err := errors.Join(
		s.json("/api/status", &before),
		replayLatency(b, s, c, "replay while indexing", 0.1),
		s.json("/api/status", &after))
	if err != nil {
		return err
	}
	b.figure("captures indexed meanwhile", float64(before.TextPending-after.TextPending), asNumber)
	return nil
}
