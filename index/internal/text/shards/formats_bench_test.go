//go:build unix

package shards

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/segments"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

func processTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// folderFrom returns the folder that an environment variable names.
func folderFrom(b *testing.B, variable string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		b.Skipf("set %s, as docs/search.md describes", variable)
	}
	return dir
}

// analysedBatches returns the documents of a folder's WARCs, in batches like those of the text phase.
func analysedBatches(b *testing.B, dir string) (batches [][]engine.Change) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.warc.gz"))
	check(b, err)
	var batch []engine.Change
	postings := 0
	read := func(record *warc.Reader) {
		c := analysed(b, record)
		batch = append(batch, c)
		postings += 70 + c.Document.Postings()
		if postings >= 4_000_000 || len(batch) == 8000 {
			batches = append(batches, batch)
			batch = nil
			postings = 0
		}
	}
	for _, path := range paths {
		file, err := os.Open(path)
		check(b, err)
		info, err := file.Stat()
		check(b, err)
		container, err := warc.NewContainer(file, info.Size())
		check(b, err)
		check(b, container.Scan(b.Context(), 0, info.Size(), read, func(warc.Step) error { return nil }))
		check(b, file.Close())
	}
	return append(batches, batch)
}

func analysed(b *testing.B, record *warc.Reader) engine.Change {
	message, err := record.Message()
	check(b, err)
	payload, err := io.ReadAll(message)
	check(b, err)
	kind := extract.Sniff(extract.Unlabelled, payload, record.URL)
	text, err := extract.Text(b.Context(), kind, payload, "")
	check(b, err)
	key := urlkey.Key(record.URL)
	d := engine.NewDocument(text.Title, text.Body, extract.URLWords(record.URL))
	d.Tags = []string{engine.TypeTag + string(kind), engine.YearTag + "2009"}
	d.Attributes = engine.AttributesOf(record.URL, key)
	d.Attributes.Kind = kind
	return engine.Change{ID: key + "\x00\x00texthash", Document: d}
}

// A countedField gives zapx terms that are already counted, as this package's own format gets them.
type countedField struct {
	*document.TextField
	terms index.TokenFrequencies
}

func (f *countedField) Analyze()                                         {}
func (f *countedField) AnalyzedLength() int                              { return len(f.terms) }
func (f *countedField) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.terms }

func (f *countedField) add(term string, frequency byte) bool {
	counted := &index.TokenFreq{Term: []byte(term)}
	counted.SetFrequency(int(frequency))
	f.terms[term] = counted
	return true
}

// forZapx returns a document with no positions and no doc values, which is the least that zapx can store.
func forZapx(c engine.Change, withPairHashes bool) index.Document {
	doc := document.NewDocument(c.ID)
	field := func(name string, options index.FieldIndexingOptions) *countedField {
		f := &countedField{document.NewTextFieldWithIndexingOptions(name, nil, nil, index.IndexField|options), index.TokenFrequencies{}}
		doc.AddField(f)
		return f
	}
	c.Document.Text.All(field(segments.TextField, 0).add)
	c.Document.Title.All(field(segments.TitleField, 0).add)
	tags := field(segments.TagField, index.SkipFreqNorm)
	for _, tag := range c.Document.Tags {
		tags.add(tag, 0)
	}
	if withPairHashes {
		pairs := field(segments.PairField, index.SkipFreqNorm)
		for hash := range c.Document.PairHashes.All() {
			pairs.add(string([]byte{byte(hash >> 14), byte(hash >> 7 & 0x7f), byte(hash & 0x7f)}), 0)
		}
	}
	attributes := encodeAttributes(&c.Document.Attributes)
	doc.AddField(document.NewTextFieldWithIndexingOptions(segments.AttributesField, nil, attributes, index.StoreField))
	return doc
}

// BenchmarkSegmentFormats has bleve build one shard from the same terms and batches in each format, and merge
// it into one segment. The time leaves out reading and analysing the pages.
func BenchmarkSegmentFormats(b *testing.B) {
	batches := analysedBatches(b, folderFrom(b, "REVENANT_BENCH_WARCS"))
	own := map[string]any{"forceSegmentType": segments.Type, "forceSegmentVersion": segments.Version}
	for _, format := range []struct {
		name     string
		settings map[string]any
		convert  func(engine.Change) index.Document
	}{
		{"own", own, func(c engine.Change) index.Document { return forBleve(c.ID, c.Document) }},
		{"zapx without phrases", map[string]any{}, func(c engine.Change) index.Document { return forZapx(c, false) }},
		{"zapx", map[string]any{}, func(c engine.Change) index.Document { return forZapx(c, true) }},
	} {
		b.Run(format.name, func(b *testing.B) {
			for b.Loop() {
				format.settings["path"] = b.TempDir()
				buildShard(b, format.settings, batches, format.convert)
			}
			b.ReportMetric(float64(len(slices.Concat(batches...))), "documents")
		})
	}
}

func buildShard(b *testing.B, settings map[string]any, batches [][]engine.Change, convert func(engine.Change) index.Document) {
	busy := processTime(b)
	analysis := index.NewAnalysisQueue(1)
	defer analysis.Close()
	built, err := scorch.NewScorch(scorch.Name, settings, analysis)
	check(b, err)
	check(b, built.Open())
	for _, changes := range batches {
		batch := index.NewBatch()
		for _, c := range changes {
			batch.Update(convert(c))
		}
		check(b, built.Batch(batch))
	}
	check(b, built.(*scorch.Scorch).ForceMerge(b.Context(), nil))
	b.ReportMetric((processTime(b) - busy).Seconds(), "CPU-s")

	reader, err := built.Reader()
	check(b, err)
	size := int64(0)
	for _, part := range reader.(*scorch.IndexSnapshot).Segments() {
		size += part.FileSize()
	}
	b.ReportMetric(float64(size)/1e6, "MB")
	check(b, reader.Close())
	check(b, built.Close())
}
