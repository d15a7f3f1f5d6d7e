package main

import (
	"errors"

	"revenant/cmd/bench/internal/corpus"
	"revenant/cmd/bench/internal/process"
)

func measureSources(b *bench) error {
	c, err := b.crawl("tiny", corpus.Tiny, 200_000, scaled(b, 100_000))
	if err != nil {
		return err
	}
	archive := b.path("archive")
	usage, err := b.add(archive, c.count, c.dir)
	if err != nil {
		return err
	}
	b.memory("add, with text", usage, scaleMemory)
	b.openFiles("add", usage)
	if _, err := addOneMore(b, archive, c); err != nil {
		return err
	}
	if err := firstPage(b, archive, c.set(0), "many sources"); err != nil {
		return err
	}
	usage, err = b.serving(archive, func(s *server) error {
		return errors.Join(
			timePage(b, s, "home page", "/", corpus.Host), s.checkSample(c), replayLatency(b, s, c, "replay", 0.02))
	})
	if err != nil {
		return err
	}
	b.memory("serve", usage, scaleMemory)
	b.openFiles("serve", usage)
	return nil
}

// openFiles checks that a program's open files stay below 1,000, about the default limit of many
// systems.
func (r *report) openFiles(label string, u process.Usage) {
	if u.PeakFiles > 0 {
		r.atMost(label+", most open files seen", float64(u.PeakFiles), 1000, asNumber)
	}
}
