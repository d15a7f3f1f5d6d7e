package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"revenant/cmd/bench/internal/corpus"
)

const lostSite = "http://lost.example/"

// lostPage returns the count pages of one site, each of which links to ten of the others.
func lostPage(count int) corpus.Set {
	return func(n int) corpus.Record {
		r := corpus.Tiny(n)
		var links strings.Builder
		for i := 1; i <= 10; i++ {
			fmt.Fprintf(&links, `<a href="%d.html">more</a>`, (10*n+i)%count)
		}
		text := r.Open
		r.URL = fmt.Sprintf("%s%d.html", lostSite, n)
		r.Open = func() io.Reader { return io.MultiReader(text(), strings.NewReader(links.String())) }
		return r
	}
}

func measureRecover(b *bench) error {
	const urls = 100_000
	c, err := b.crawl("lost", lostPage(scaled(b, urls)), urls, 1)
	if err != nil {
		return err
	}
	repository, recovered := b.path("repository"), b.path("recovered")
	if _, err := b.add(repository, c.count, "--no-text", c.dir); err != nil {
		return err
	}
	_, err = b.serving(repository, func(s *server) error {
		stdout, usage, err := b.output(recovered, "recover", "-c", c.set(0).URL,
			"--repo", "http://"+s.address, "--delay", "0", "--budget", "0")
		if err != nil {
			return err
		}
		if want := "holds " + humanize.Comma(int64(c.count)) + " capture"; !strings.Contains(string(stdout), want) {
			return fmt.Errorf("recover did not say that the archive %ss: %s", want, stdout)
		}
		b.memory("recover, with adding and text", usage, 300e6)
		b.atLeast("URLs recovered", float64(c.count)/usage.Wall.Seconds(), 500, perSecond)
		return nil
	}, "--no-text")
	if err != nil {
		return err
	}
	_, err = b.serving(recovered, func(s *server) error { return s.checkSample(c) })
	return err
}
