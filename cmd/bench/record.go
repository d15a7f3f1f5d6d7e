package main

import (
	"fmt"
	"os"
	"time"

	"revenant/cmd/bench/internal/corpus"
)

func measureRecord(b *bench) error {
	if err := measureRecordIn(b, "plain", "film.warc"); err != nil {
		return err
	}
	return measureRecordIn(b, "gzip", "film.warc.gz")
}

func measureRecordIn(b *bench, kind, name string) error {
	const memoryTarget = 300e6
	video := corpus.Video(scaled(b, int64(2<<30)))
	film := video(0)
	warc, archive := b.path(name), b.path(kind)
	if err := corpus.WriteWARC(b.ctx, warc, video, 0, 1); err != nil {
		return err
	}
	defer os.Remove(warc)
	usage, err := b.add(archive, 1, warc)
	if err != nil {
		return err
	}
	b.memory(kind+": add", usage, memoryTarget)

	usage, err = b.serving(archive, func(s *server) error {
		started := time.Now()
		before := s.Snapshot()
		if err := s.checkPayload(film, film.Size-min(film.Size/2, 64<<10)); err != nil {
			return err
		}
		b.figure(kind+": the last 64 KB, as a range", time.Since(started).Seconds(), inSeconds)
		if read := s.Snapshot().Read - before.Read; kind == "plain" && read > 0 {
			b.atMost(kind+": read for that range", float64(read), 1e6, inBytes)
		}
		started = time.Now()
		if err := s.checkPayload(film, 0); err != nil {
			return err
		}
		b.figure(fmt.Sprintf("%s: all %s, each byte compared", kind, inBytes(float64(film.Size))),
			time.Since(started).Seconds(), inSeconds)
		return nil
	})
	if err != nil {
		return err
	}
	b.memory(kind+": serve", usage, memoryTarget)
	return nil
}
