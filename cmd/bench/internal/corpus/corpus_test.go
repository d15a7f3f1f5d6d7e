package corpus

import (
	"bytes"
	"crypto/sha1"
	"io"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"
)

func TestGeoCitiesHasItsStatedMakeUp(t *testing.T) {
	const count = 8000
	urls, payloads := map[string]bool{}, map[[sha1.Size]byte]bool{}
	var pages, japanese, images, pageBytes float64
	for n := range count {
		r := GeoCities(n)
		payload, _ := io.ReadAll(r.Open())
		urls[r.URL], payloads[sha1.Sum(payload)] = true, true
		switch r.Type {
		case "image/gif":
			images++
		case "text/html":
			pages++
			pageBytes += float64(len(payload))
			if !utf8.Valid(payload) {
				japanese++
			}
			if links := bytes.Count(payload, []byte("href=")) + bytes.Count(payload, []byte("src=")); links < 20 || links > 40 {
				t.Fatalf("%s has %d links", r.URL, links)
			}
		}
	}
	for name, figure := range map[string][2]float64{
		"URLs": {float64(len(urls)), count}, "pages": {pages / count, 0.45}, "images": {images / count, 0.5},
		"Japanese": {japanese / pages, 0.33}, "page size": {pageBytes / pages, 11_000},
		"duplicates": {1 - float64(len(payloads))/count, 0.15},
	} {
		if got, want := figure[0], figure[1]; got < want*0.9 || got > want*1.1 {
			t.Errorf("%s: %g, want about %g", name, got, want)
		}
	}
}

func TestFilesAreTheSameEachTime(t *testing.T) {
	var files [2][]byte
	for i := range files {
		path := filepath.Join(t.TempDir(), "crawl.warc.gz")
		if err := WriteWARC(t.Context(), path, GeoCities, 340, 400); err != nil {
			t.Fatal(err)
		}
		files[i], _ = os.ReadFile(path)
	}
	if len(files[0]) == 0 || !bytes.Equal(files[0], files[1]) {
		t.Errorf("the files differ: %d and %d bytes", len(files[0]), len(files[1]))
	}
}
