package main

import (
	"bytes"
	"io"

	"revenant/cmd/bench/internal/corpus"
)

func measureText(b *bench) error {
	c, err := b.crawl("pages", corpus.Pages, 30_000, 2)
	if err != nil {
		return err
	}
	return indexText(b, c, b.path("archive"))
}

// indexText adds a crawl of pages in two steps, to measure the text phase by itself.
func indexText(b *bench, c crawl, archive string) error {
	if _, err := b.add(archive, c.count, c.dir, "--no-text"); err != nil {
		return err
	}
	before, err := folderSize(archive)
	if err != nil {
		return err
	}
	usage, err := b.add(archive, c.count, c.dir)
	if err != nil {
		return err
	}
	after, err := folderSize(archive)
	if err != nil {
		return err
	}
	text, err := textSize(c)
	if err != nil {
		return err
	}
	b.memory("text of "+asNumber(float64(c.count))+" pages", usage, 1e9)
	b.atLeast("pages indexed", float64(c.count)/usage.Wall.Seconds(), 1000, perSecond)
	b.figure("CPU time for each page", perItem(usage, c.count).cpu, inSeconds)
	b.atMost("index of text and links, over the text", float64(after-before)/text, 1, asNumber)
	b.show("that index, and the text", inBytes(float64(after-before))+", "+inBytes(text))
	return nil
}

// textSize estimates the bytes outside tags, in the pages' own charsets, from 2,000 of them.
func textSize(c crawl) (float64, error) {
	samples := min(c.count, 2000)
	total := 0
	for i := range samples {
		page, err := io.ReadAll(c.set(i * c.count / samples).Open())
		if err != nil {
			return 0, err
		}
		for piece := range bytes.SplitSeq(page, []byte("<")) {
			_, text, _ := bytes.Cut(piece, []byte(">"))
			total += len(text)
		}
	}
	return float64(total) * float64(c.count) / float64(samples), nil
}
