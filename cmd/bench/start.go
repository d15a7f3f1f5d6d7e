package main

import (
	"time"

	"revenant/cmd/bench/internal/corpus"
)

func measureStart(b *bench) error {
	c, archive, err := b.standardArchive()
	if err != nil {
		return err
	}
	return firstPage(b, archive, c.set(0), asNumber(float64(c.count))+" captures")
}

// standardArchive adds the standard crawl, without its text, to a new archive.
func (b *bench) standardArchive() (c crawl, archive string, err error) {
	if c, err = b.standardCrawl(); err != nil {
		return c, "", err
	}
	archive = b.path("archive")
	_, err = b.add(archive, c.count, c.dir, "--no-text")
	return c, archive, err
}

// firstPage measures the time from the start of "serve" to its first rewritten page. The server has no
// flags, so it also resumes any indexing of text.
func firstPage(b *bench, archive string, page corpus.Record, label string) error {
	_, err := b.serving(archive, func(s *server) error {
		if _, err := s.page(waybackPath(page, ""), rewrittenMark); err != nil {
			return err
		}
		b.atMost("first page after the start, "+label, time.Since(s.Started).Seconds(), 1, inSeconds)
		return nil
	})
	return err
}

// rewrittenMark is in every page that was rewritten, and in none as it was archived.
const rewrittenMark = "/__revenant/"
