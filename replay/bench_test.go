package replay_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// discard is a ResponseWriter that keeps only the status.
type discard struct {
	io.Writer
	header http.Header
	status int
}

func (d *discard) Header() http.Header    { return d.header }
func (d *discard) WriteHeader(status int) { d.status = status }

// BenchmarkHandler asks for one of a thousand 11 KB pages or images at a time, without a network.
func BenchmarkHandler(b *testing.B) {
	const files = 1000
	random := rand.NewChaCha8([32]byte{})
	var all []testkit.Record
	for i := range files {
		var page strings.Builder
		for link := range 30 {
			fmt.Fprintf(&page, `<p>%s<a href="http://example.org/%d.html">%d</a>`, strings.Repeat("words of a page ", 20), link, random.Uint64())
		}
		image := make([]byte, 11<<10)
		_, _ = random.Read(image)
		all = append(all, file(fmt.Sprintf("/%d.html", i), "text/html", page.String()), file(fmt.Sprintf("/%d.gif", i), "image/gif", string(image)))
	}
	handler, err := replay.NewHandler(served.Archive(b, all...), replay.Options{Loopback: true})
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range [][2]string{
		{"rewritten page", "/web/2005/http://example.org/%d.html"},
		{"unchanged image", "/web/2005id_/http://example.org/%d.gif"},
		{"proxied page", "http://example.org/%d.html"},
		{"CDX", "/cdx?url=example.org/%d.html"},
	} {
		b.Run(c[0], func(b *testing.B) {
			requests := make([]*http.Request, files)
			for i := range requests {
				if requests[i] = httptest.NewRequest(http.MethodGet, fmt.Sprintf(c[1], i), nil); !requests[i].URL.IsAbs() {
					requests[i].Host = "localhost"
				}
			}
			b.ReportAllocs()
			for b.Loop() {
				w := &discard{io.Discard, http.Header{}, http.StatusOK}
				if handler.ServeHTTP(w, requests[random.Uint64()%files]); w.status != http.StatusOK {
					b.Fatalf("status %d", w.status)
				}
			}
		})
	}
}

func heapMegabytes() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse+stats.StackInuse) / 1e6
}

// BenchmarkHugePage has a 200 MB page rewritten while 200 clients have stalled on a large file. It
// reports how far the heap grew, the clients' share included.
func BenchmarkHugePage(b *testing.B) {
	const paragraph = `<p>words of a page, and more words of a page <a href="http://example.org/next">next</a>` + "\n"
	a := served.Archive(b,
		file("/huge.html", "text/html", strings.Repeat(paragraph, 200e6/len(paragraph))),
		file("/large.bin", "video/mp4", strings.Repeat("x", 50e6)))
	s := served.Start(b, a, replay.Options{})
	runtime.GC()
	runtime.GC() // the second empties the pools
	before, most := heapMegabytes(), 0.0
	for range 200 {
		stalled := s.Dial(b)
		fmt.Fprint(stalled, "GET http://example.org/large.bin HTTP/1.0\r\n\r\n")
		if _, err := stalled.Read(make([]byte, 1)); err != nil {
			b.Fatal(err)
		}
	}
	b.SetBytes(200e6)
	for b.Loop() {
		response, err := (&http.Client{Transport: s.Direct.Transport}).Get("http://localhost/web/http://example.org/huge.html")
		if err != nil {
			b.Fatal(err)
		}
		for ; err == nil; most = max(most, heapMegabytes()) {
			_, err = io.CopyN(io.Discard, response.Body, 8<<20)
		}
		if response.Body.Close(); !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
	b.ReportMetric(most-before, "MB-heap-growth")
}
