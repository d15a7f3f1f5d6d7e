package main

import (
	"bytes"
	"errors"
	"io"
	"time"

	"revenant/cmd/bench/internal/corpus"
)

// measurePage serves two long pages. Memory counts as constant if the one that is ten times as long
// needs little more of it.
func measurePage(b *bench) error {
	var peaks [2]float64
	for i, size := range []int64{20e6, 200e6} {
		set := corpus.LongPage(scaled(b, size))
		page := set(0)
		label := inBytes(float64(page.Size))
		warc, archive := b.path(label+".warc.gz"), b.path(label)
		if err := corpus.WriteWARC(b.ctx, warc, set, 0, 1); err != nil {
			return err
		}
		usage, err := b.add(archive, 1, warc)
		if err != nil {
			return err
		}
		b.cost(label+": add, with text", usage)
		usage, err = b.serving(archive, func(s *server) error {
			first, all, err := fetchLongPage(s, page)
			if err != nil {
				return err
			}
			b.figure(label+": first bytes", first.Seconds(), inSeconds)
			b.figure(label+": last bytes", all.Seconds(), inSeconds)
			if i == 1 {
				b.atMost(label+": share of the time before the first bytes", first.Seconds()/all.Seconds(), 0.1, asNumber)
			}
			return nil
		})
		if err != nil {
			return err
		}
		b.cost(label+": serve", usage)
		peaks[i] = float64(usage.Peak)
	}
	if peaks[0] > 0 {
		b.atMost("peak memory, long page over short", peaks[1]/peaks[0], 1.3, asNumber)
	}
	return nil
}

// fetchLongPage checks that the page is whole, and rewritten to its last link.
func fetchLongPage(s *server, page corpus.Record) (first, all time.Duration, err error) {
	started := time.Now()
	body, err := s.open(waybackPath(page, ""), 0)
	if err != nil {
		return 0, 0, err
	}
	defer body.Close()
	if _, err := io.CopyN(io.Discard, body, 1000); err != nil {
		return 0, 0, err
	}
	first = time.Since(started)
	var end tail
	size, err := io.Copy(&end, body)
	if err != nil {
		return 0, 0, err
	}
	lastLinkRewritten := bytes.Contains(end, []byte("/"+corpus.LongPageEnd))
	if size+1000 < page.Size || !lastLinkRewritten {
		return 0, 0, errors.New("the long page was cut short, or its last link was not rewritten")
	}
	return first, time.Since(started), nil
}

// A tail keeps the last few kilobytes that are written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append((*t)[max(0, len(*t)-4096):], p[max(0, len(p)-4096):]...)
	return len(p), nil
}
