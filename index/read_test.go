package index_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"revenant/index"
	"revenant/internal/testkit"
)

func expectSourceError(t *testing.T, a *index.Archive, url, path string, changed bool) {
	t.Helper()
	_, payload, err := readPayload(t, a, lastCapture(t, a, url))
	var failure *index.SourceError
	if !errors.As(err, &failure) || failure.Path != path || failure.Changed != changed || payload != "" {
		t.Fatalf("got %.20q, %v; want an error about %s with changed=%v", payload, err, path, changed)
	}
}

func TestAChangedSourceNeverGivesWrongBytes(t *testing.T) {
	for name, body := range map[string]string{"small": "alpha", "large": "alpha" + strings.Repeat("-", 2<<20)} {
		t.Run(name, func(t *testing.T) {
			a := newArchive(t)
			container := warcOf(t, "a.warc", pageAt("/a", body))
			loose := filepath.Join(writeFiles(t, filepath.Join(tempDir(t), "site"), "index.html", body), "index.html")
			for url, path := range map[string]string{example + "/a": container, "http://site.test/": loose} {
				addCaptures(t, a, filepath.Dir(path))
				original := contentOf(t, path)
				rewriteFile(t, path, original)
				expectPayload(t, a, url, body)
				rewriteFile(t, path, strings.Replace(original, "alpha", "omega", 1))
				expectSourceError(t, a, url, path, true)
				check(t, os.Remove(path))
				expectSourceError(t, a, url, path, false)
			}
		})
	}
}

func TestSilentDamageCutsALargePayloadShort(t *testing.T) {
	a, body := newArchive(t), "alpha"+strings.Repeat("-", 2<<20)
	path := warcOf(t, "a.warc", pageAt("/a", body))
	addCaptures(t, a, path)
	info, err := os.Stat(path)
	check(t, err)
	rewriteFile(t, path, strings.Replace(contentOf(t, path), "alpha", "omega", 1))
	check(t, os.Chtimes(path, time.Time{}, info.ModTime()))
	_, payload, err := readPayload(t, a, lastCapture(t, a, example+"/a"))
	if failure := (*index.SourceError)(nil); !errors.As(err, &failure) || len(payload) >= len(body) {
		t.Errorf("got %d bytes, %v", len(payload), err)
	}
}

func TestAnOfflineSourceGivesAnotherCopy(t *testing.T) {
	a := newArchive(t)
	away := warcOf(t, "away.warc.gz", pageAt("/a", "same"))
	addCaptures(t, a, away, warcOf(t, "here.warc.gz", testkit.Record{URL: example + "/b", Status: 404, Header: []string{"Set-Cookie: of=b"}, Body: "same"}))
	check(t, os.Remove(away))
	if r := expectPayload(t, a, example+"/a", "same"); r.Status != 200 || r.Get("Content-Type") != "text/html" || r.Get("Set-Cookie") != "" {
		t.Errorf("got %d %v", r.Status, r.Fields)
	}
	_, err := a.Block(t.Context(), index.Block{URL: example + "/b"})
	check(t, err)
	expectSourceError(t, a, example+"/a", away, false)
}

func TestDiscard(t *testing.T) {
	for _, name := range []string{"a.warc", "a.warc.gz"} {
		for _, padding := range []int64{10, 1 << 20} {
			a := newArchive(t)
			addCaptures(t, a, warcOf(t, name, pageAt("/v", strings.Repeat("x", int(padding))+"end")))
			r, err := a.Owner().Read(t.Context(), lastCapture(t, a, example+"/v"))
			check(t, err)
			check(t, r.Body.Discard(padding))
			rest, err := io.ReadAll(r.Body)
			if err := errors.Join(err, r.Body.Close()); err != nil || string(rest) != "end" || r.Size != padding+3 {
				t.Errorf("%s: got %q of %d, %v", name, rest, r.Size, err)
			}
		}
	}
}
