package records

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"

	"revenant/internal/testkit"
)

// benchFile is a crawl of pages and incompressible images, each of 2 to 20 KB.
func benchFile(b *testing.B, coding string) (*os.File, int64) {
	random := rand.New(rand.NewPCG(1, 1))
	words := rand.NewZipf(random, 1.1, 1, 50000)
	var crawl []byte
	for i := range 8000 {
		var body []byte
		for size := 2000 + random.IntN(18000); len(body) < size; {
			if i%2 == 0 {
				body = fmt.Appendf(body, "w%x ", words.Uint64()*2654435761%1000003)
			} else {
				body = binary.LittleEndian.AppendUint64(body, random.Uint64())
			}
		}
		record := testkit.Record{URL: fmt.Sprintf("%s/%d/%d.html", site, i/50, i), ID: fmt.Sprint("urn:bench:", i), Body: string(body)}.Bytes(b)
		if coding != "plain" {
			record = encode(coding, record)
		}
		crawl = append(crawl, record...)
	}
	path := filepath.Join(b.TempDir(), "crawl")
	must(0, os.WriteFile(path, crawl, 0o644))
	file := must(os.Open(path))
	b.Cleanup(func() { file.Close() })
	return file, int64(len(crawl))
}

// BenchmarkScan gives rates in stored bytes. The last case only inflates, for comparison.
func BenchmarkScan(b *testing.B) {
	for _, coding := range []string{"plain", "zstd", "gzip"} {
		b.Run(coding, func(b *testing.B) {
			file, size := benchFile(b, coding)
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				must(0, Scan(b.Context(), file, size, 0, &result{}))
			}
		})
	}
	b.Run("gzip, inflating only", func(b *testing.B) {
		file, size := benchFile(b, "gzip")
		b.SetBytes(size)
		for b.Loop() {
			must(io.Copy(io.Discard, must(gzip.NewReader(io.NewSectionReader(file, 0, size)))))
		}
	})
}

// BenchmarkOpen reads whole payloads, in random order.
func BenchmarkOpen(b *testing.B) {
	for _, coding := range []string{"plain", "zstd", "gzip"} {
		b.Run(coding, func(b *testing.B) {
			file, size := benchFile(b, coding)
			r := &result{}
			must(0, Scan(b.Context(), file, size, 0, r))
			b.ReportAllocs()
			for b.Loop() {
				m := must(Open(file, r.rows[rand.IntN(len(r.rows))].Place))
				must(io.Copy(io.Discard, m.Body))
				m.Body.Close()
			}
		})
	}
}

// BenchmarkLargeRecord scans, reads and verifies a record of 2 GiB.
func BenchmarkLargeRecord(b *testing.B) {
	const payload = 2 << 30
	file := largeRecord(payload)
	b.ReportAllocs()
	for b.Loop() {
		scanOpenVerify(b, io.NewSectionReader(file, 0, file.size), payload)
	}
}
