package dedup_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"revenant/internal/dedup"
	"revenant/internal/testkit"
)

func TestATokenInAURLIsNeverShown(t *testing.T) {
	t.Parallel()
	const query = "?token=SECRET/1"
	crawl := write(t, "crawl.warc", page("a", "2001", noise(1, 2000)), page("b", "2002", noise(1, 2000)))
	dir := filepath.Dir(crawl)
	content := must(os.ReadFile(crawl))
	for name, content := range map[string]string{
		"cut.warc":      string(content[:len(content)-100]),
		"whole.warc.gz": string(testkit.Gzip(content)),
		"notes.txt":     "no manifest",
		"list.txt":      "A title\nabsent.warc 0 10 http://example.org/c 2001-01-01T00:00:00Z " + testkit.Digest("c") + "\n",
	} {
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if "?"+r.URL.RawQuery != query {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, filepath.Join(dir, r.URL.Path))
	}))
	defer files.Close()

	f := onSQLite(t)
	var inputs []string
	for _, name := range []string{"crawl.warc", "cut.warc", "whole.warc.gz", "notes.txt", "list.txt", "missing.warc"} {
		inputs = append(inputs, files.URL+"/"+name+query)
	}
	scanned := f.scan(inputs...)
	equal(t, []int64{scanned.Files, scanned.Failed}, []int64{4, 2})
	must(f.Forget(t.Context(), "absent.warc"))
	out, summary := f.release(dedup.ReleaseOptions{})
	equal(t, summary.Inputs, 3)

	check(os.Remove(crawl))
	_, releaseErr := f.Release(t.Context(), dedup.ReleaseOptions{Out: t.TempDir()})
	wantError(t, releaseErr, "1 of the registered files cannot be read")
	f.wantNote(files.URL + "/crawl.warc?…: the server answered 404")
	_, forgetErr := f.Forget(t.Context(), files.URL+"/other.warc"+query)
	wantError(t, forgetErr, "other.warc?… is not registered")

	if said := fmt.Sprint(f.notes, releaseErr, forgetErr); strings.Contains(said, "SECRET") {
		t.Errorf("the token is shown: %s", said)
	}
	for _, entry := range must(os.ReadDir(out)) {
		released := must(os.ReadFile(filepath.Join(out, entry.Name())))
		if strings.HasSuffix(entry.Name(), ".gz") {
			released = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(released)))))
		}
		if bytes.Contains(released, []byte("SECRET")) {
			t.Errorf("%s holds the token", entry.Name())
		}
	}
}
