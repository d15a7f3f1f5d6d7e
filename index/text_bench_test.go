//go:build unix

package index_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"revenant/index"
	"revenant/internal/testkit"
)

// A pageMaker writes pages of Zipf-distributed words with 30 links. Every third is Japanese.
type pageMaker struct {
	random            *rand.Rand
	zipf              *rand.Zipf
	english, japanese []string
	textBytes         int
}

func newPageMaker() *pageMaker {
	const vocabulary = 50_000
	m := &pageMaker{random: rand.New(rand.NewPCG(1, 1))}
	m.zipf = rand.NewZipf(m.random, 1.1, 2, vocabulary-1)
	kanji := rand.NewZipf(m.random, 1.1, 20, 2000)
	for rank := range vocabulary {
		var english, japanese []rune
		for range 2 + len(strconv.Itoa(rank)) + m.random.IntN(3) {
			english = append(english, 'a'+m.random.Int32N(26))
		}
		for i := range 1 + len(strconv.Itoa(rank))/2 + m.random.IntN(2) {
			if rank < 30 || i > 1 {
				japanese = append(japanese, 'あ'+m.random.Int32N(80))
			} else {
				japanese = append(japanese, '一'+rune(kanji.Uint64()))
			}
		}
		m.english, m.japanese = append(m.english, string(english)+" "), append(m.japanese, string(japanese))
	}
	return m
}

func (m *pageMaker) page(n, size int) testkit.Record {
	vocabulary := m.english
	if n%3 == 0 {
		vocabulary = m.japanese
	}
	var page strings.Builder
	write := func(before string, count int, after string) {
		page.WriteString(before)
		for range count {
			written, _ := page.WriteString(vocabulary[m.zipf.Uint64()])
			m.textBytes += written
		}
		page.WriteString(after)
	}
	write("<html><head><title>", 4, "</title></head><body>")
	for range min(30, size/300) {
		write(fmt.Sprintf(`<a href="/user%d/page%d.html">`, m.random.IntN(1000), m.random.IntN(50)), 2, "</a>")
	}
	for page.Len() < size {
		write("<p>", 30, "</p>\n")
	}
	return testkit.Record{URL: fmt.Sprintf("http://www.geocities.jp/user%d/page%d.html", n/50, n%50), Date: strconv.Itoa(1999 + n%10), Body: page.String()}
}

// benchBed adds pages without their text. REVENANT_BENCH_PAGES sets how many.
func benchBed(b *testing.B, m *pageMaker, pageSize int) (bed *searchBed, pages int) {
	const perFile = 5000
	pages, err := strconv.Atoi(os.Getenv("REVENANT_BENCH_PAGES"))
	if err != nil {
		pages = 2 * perFile
	}
	bed = newSearchBed(b)
	for first := 0; first < pages; first += perFile {
		var records []testkit.Record
		for n := first; n < min(pages, first+perFile); n++ {
			records = append(records, m.page(n, pageSize))
		}
		bed.add(index.AddOptions{NoText: true}, records...)
	}
	return bed, pages
}

func BenchmarkIndexText(b *testing.B) {
	b.StopTimer()
	for range b.N {
		maker := newPageMaker()
		bed, pages := benchBed(b, maker, 11_000)
		busy := processTime(b)
		b.StartTimer()
		bed.must(bed.IndexText(b.Context(), nil))
		b.StopTimer()
		b.ReportMetric(float64(pages*b.N)/b.Elapsed().Seconds(), "pages/s")
		b.ReportMetric(float64(pages)/(processTime(b)-busy).Seconds(), "pages/CPU-s")

		bed.reopen(func(string) {})
		bed.find("a") // opening the shards drops the files that merges have replaced
		segments, err := filepath.Glob(filepath.Join(bed.Dir(), "text", "*", "*.zap"))
		bed.must(err)
		var size int64
		for _, path := range segments {
			if info, err := os.Stat(path); err == nil {
				size += info.Size()
			}
		}
		b.ReportMetric(float64(size)/float64(maker.textBytes), "index/text")
	}
}

// BenchmarkSearch asks for a first page with snippets and facets, over pages of 1 KB.
func BenchmarkSearch(b *testing.B) {
	maker := newPageMaker()
	bed, _ := benchBed(b, maker, 1000)
	bed.must(bed.IndexText(b.Context(), nil))
	en, ja := maker.english, maker.japanese
	for _, c := range []struct{ name, text string }{
		{"rare word", en[5000]},
		{"middling word", en[150]},
		{"commonest word", en[0]},
		{"two common words", en[0] + en[1]},
		{"common and rare", en[0] + en[5000]},
		{"common phrase", `"` + en[0] + en[1] + `"`},
		{"absent phrase", `"` + en[3] + en[2] + en[1] + en[0] + en[3] + en[2] + `"`},
		{"one letter and star", en[0][:1] + "*"},
		{"one character", string([]rune(ja[0])[:1])},
		{"japanese word", ja[1000]},
		{"site", en[0] + "site:geocities.jp/user7"},
		{"everything", "site:geocities.jp"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var results index.SearchResults
			busy := processTime(b)
			for b.Loop() {
				results = bed.search(index.SearchQuery{Text: c.text, Facets: true})
			}
			b.ReportMetric(float64(results.Total), "hits")
			b.ReportMetric((processTime(b)-busy).Seconds()*1000/float64(b.N), "CPU-ms")
		})
	}
}

func processTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
