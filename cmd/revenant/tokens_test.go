package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func TestATokenInASourcesURLIsNeverShown(t *testing.T) {
	work := t.TempDir()
	warc := testkit.WriteWARC(t, filepath.Join(work, "files", "a.warc.gz"), testkit.Record{URL: "http://example.org/", Body: "kite"})
	files := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(warc))))
	defer files.Close()
	const token = "zqtoken"
	source := files.URL + "/a.warc.gz?signature=" + token

	owner := &audience{t: t, name: "the owner", forbidden: []string{token}}
	run := func(commands ...[]string) {
		for _, args := range commands {
			output, _ := revenantIn(work, args...).CombinedOutput() // Some are meant to fail.
			owner.hear(args[0], string(output))
		}
	}
	reading := [][]string{
		{"add", source}, {"add", "--json", source}, {"status", "--all"}, {"status", "--json"}, {"cdx"}, {"verify"},
		{"get", "example.org"}, {"reindex"}, {"export", "example.org", "--force", "--out", "site"},
	}
	run(reading...)
	run([]string{"add", files.URL + "/absent.warc?signature=" + token})
	must(t, os.Remove(warc))
	run(reading...)

	a, err := index.Open(filepath.Join(work, defaultArchive))
	must(t, err)
	t.Cleanup(func() { must(t, a.Close()) })
	server := served.Start(t, a, replay.Options{})
	for _, page := range []string{"/", "/_/sources", "/_/problems", "/cdx?url=example.org", "/web/2001/http://example.org/", "/search?q=kite"} {
		owner.hear(page, server.Direct.Get(page).Body)
	}
	owner.expectTold("a.warc.gz?…")
}
