//go:build unix

package shards

import (
	"path/filepath"
	"testing"

	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/collector"
	"github.com/blevesearch/bleve/v2/search/searcher"

	"revenant/index/internal/text/segments"
)

// BenchmarkSweeps searches an archive of a million articles, which must not be in use. It compares a whole
// search, with its total and facets, with bleve's scoring searchers and collector, which give only the best
// ten, and know neither plurals nor titles.
func BenchmarkSweeps(b *testing.B) {
	set, err := Open(filepath.Join(folderFrom(b, "REVENANT_BENCH_ARCHIVE"), "text"), Capacity, 0)
	check(b, err)
	defer set.Close()
	measure := func(name string, run func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			busy := processTime(b)
			for b.Loop() {
				run(b)
			}
			b.ReportMetric((processTime(b)-busy).Seconds()*1000/float64(b.N), "CPU-ms")
		})
	}
	for _, typed := range []string{"the", "the of", "の"} {
		request := asking(typed)
		request.Limit = 256
		request.Facets = true
		measure(typed+"/sweeps", func(b *testing.B) {
			_, err := set.Search(b.Context(), request)
			check(b, err)
		})
		measure(typed+"/collector", func(b *testing.B) {
			for _, shard := range set.all() {
				collectBestTen(b, shard, typed)
			}
		})
	}
}

func collectBestTen(b *testing.B, s *shard, typed string) {
	snapshot, err := s.snapshot()
	check(b, err)
	defer snapshot.Close()
	var terms []search.Searcher
	for _, group := range asking(typed).Required {
		term, err := searcher.NewTermSearcher(b.Context(), snapshot, group[0].Terms[0].Forms[0], segments.TextField, 1, search.SearcherOptions{})
		check(b, err)
		terms = append(terms, term)
	}
	all := terms[0]
	if len(terms) > 1 {
		all, err = searcher.NewConjunctionSearcher(b.Context(), snapshot, terms, search.SearcherOptions{})
		check(b, err)
	}
	defer all.Close()
	best := collector.NewTopNCollector(10, 0, search.SortOrder{&search.SortScore{Desc: true}})
	check(b, best.Collect(b.Context(), all, snapshot))
}
