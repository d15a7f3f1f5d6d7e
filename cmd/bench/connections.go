package main

import (
	"io"
	"time"

	"revenant/cmd/bench/internal/corpus"
)

func measureConnections(b *bench) error {
	const stalled, busy = 100, 100
	c, archive, err := b.standardArchive()
	if err != nil {
		return err
	}
	video := corpus.Video(scaled(b, int64(100e6)))
	page := corpus.LongPage(scaled(b, int64(100e6)))
	large := []struct {
		file, modifier string
		set            corpus.Set
	}{
		{"film.warc", "id_", video},
		{"film.warc.gz", "", func(int) corpus.Record { return video(1) }},
		{"page.warc.gz", "", page},
	}
	for i, l := range large {
		if err := corpus.WriteWARC(b.ctx, b.path(l.file), l.set, 0, 1); err != nil {
			return err
		}
		if _, err := b.add(archive, c.count+i+1, b.path(l.file), "--no-text"); err != nil {
			return err
		}
	}
	usage, err := b.serving(archive, func(s *server) error {
		for i := range stalled {
			l := large[i%len(large)]
			body, err := s.open(waybackPath(l.set(0), l.modifier), 0)
			if err != nil {
				return err
			}
			defer body.Close()
			if _, err := io.CopyN(io.Discard, body, 1000); err != nil {
				return err
			}
		}
		result, err := load{dial: s.dial, connections: busy, duration: scaled(b, 10*time.Second), next: c.replayRequest}.run(b.ctx)
		if err != nil {
			return err
		}
		b.load("the 100 busy connections", result)
		return nil
	}, "--no-text")
	if err != nil {
		return err
	}
	b.memory("serve", usage, 500e6)
	return nil
}
