package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"revenant/cmd/bench/internal/corpus"
	"revenant/cmd/bench/internal/process"
)

const soakSamples = 120

// measureSoak serves the standard crawl while the rest of the million is added, with its text.
func measureSoak(b *bench) error {
	c, archive, err := b.standardArchive()
	if err != nil {
		return err
	}
	million, err := b.millionCrawl()
	if err != nil {
		return err
	}
	duration := max(scaled(b, 10*time.Minute), 3*time.Second)
	// The Go runtime lists the server's goroutines at this interval.
	b.env = []string{fmt.Sprintf("GODEBUG=scheddetail=1,schedtrace=%d", (duration / soakSamples).Milliseconds())}
	s, err := b.serve(archive, "--no-text")
	b.env = nil
	if err != nil {
		return err
	}
	defer s.Close()
	rest := million.files()[len(c.files()):]
	adding, err := process.Start(b.command(b.revenant, append([]string{"add", "--archive", archive}, rest...)...))
	if err != nil {
		return err
	}
	defer adding.Close()

	var memory, files []float64
	var sampling sync.WaitGroup
	ctx, stopSampling := context.WithCancel(b.ctx)
	sampling.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(duration / soakSamples) {
			now := s.Snapshot()
			memory = append(memory, float64(now.Own))
			files = append(files, float64(now.Files))
		}
	})
	result, err := load{dial: s.dial, connections: 4, duration: duration, next: c.mixedRequest}.run(b.ctx)
	stopSampling()
	sampling.Wait()
	var status archiveStatus
	if err := errors.Join(err, s.json("/api/status", &status)); err != nil {
		return err
	}
	_, addErr := adding.Stop()
	usage, err := s.Stop()
	if err := errors.Join(addErr, err); err != nil {
		return err
	}
	b.load("requests, all answered rightly", result)
	b.show("captures at the end, and with text pending",
		asNumber(float64(status.Captures))+", "+asNumber(float64(status.TextPending)))
	b.memory("serve", usage, scaleMemory)
	b.judgeSteady("memory without mapped files", memory, inBytes)
	b.judgeSteady("open files", files, asNumber)
	b.judgeSteady("goroutines", goroutineCounts(s.Stderr()), asNumber)
	return nil
}

// mixedRequest is mostly replay, with a search or a page of the UI now and then.
func (c crawl) mixedRequest(r *rand.Rand) request {
	switch n := r.IntN(1000); {
	case n < 2:
		return request{target: "/search?q=" + corpus.English().Words[r.IntN(50_000)], want: "<html"}
	case n < 3:
		return request{target: "/", want: corpus.Host}
	case n < 10:
		return request{target: "/web/*/" + c.pick(r, "").URL, want: corpus.Host}
	case n < 15:
		return request{target: "/_/tree?url=" + url.QueryEscape(corpus.SiteURL(r.IntN(1+c.count/50))), want: "index.html"}
	default:
		return requestKinds(c)[n%4].next(r)
	}
}

// goroutineCounts returns the number of live goroutines in each sample of a scheduler trace. One that
// has ended has status 6 there.
func goroutineCounts(trace string) (counts []float64) {
	for _, sample := range strings.Split(trace, "SCHED ")[1:] {
		count := 0.0
		for line := range strings.Lines(sample) {
			if strings.HasPrefix(line, "  G") && !strings.Contains(line, "status=6(") {
				count++
			}
		}
		counts = append(counts, count)
	}
	return counts
}

// judgeSteady checks that a figure does not grow during a run. It compares the medians of the last
// quarter and the second, since caches are still filling in the first.
func (r *report) judgeSteady(what string, samples []float64, u unit) {
	if len(samples) < 4 || slices.Max(samples) == 0 {
		r.show(what, "not measured on this system")
		return
	}
	var quarters [4]float64
	for i := range quarters {
		part := slices.Sorted(slices.Values(samples[i*len(samples)/4 : (i+1)*len(samples)/4]))
		quarters[i] = part[len(part)/2]
		r.figure(fmt.Sprintf("%s, quarter %d", what, i+1), quarters[i], u)
	}
	r.atMost(what+", last over second", quarters[3]/quarters[1], 1.2, asNumber)
}
