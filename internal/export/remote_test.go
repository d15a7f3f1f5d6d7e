package export

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"revenant/internal/testkit"
	"revenant/internal/testkit/fileserver"
)

func TestARemoteRecordIsFetchedOnce(t *testing.T) {
	var records []testkit.Record
	const pages = 5
	for i := range pages {
		url := fmt.Sprintf("http://example.org/%d.html", i)
		records = append(records, testkit.Record{URL: url, Type: "request"}, testkit.Record{URL: url, Body: strings.Repeat(fmt.Sprint(i, " "), 50<<10)})
	}
	dir := t.TempDir()
	testkit.WriteWARC(t, filepath.Join(dir, "a.warc"), records...)
	server := fileserver.Start(dir)
	defer server.Close()
	a := added(t, server.URL+"/a.warc")
	for _, format := range []Format{WARC, Site} {
		server.TakeCounts()
		exported(t, a, Options{URL: "http://example.org/", Format: format})
		if n := server.TakeCounts().Requests; n == 0 || n > pages {
			t.Errorf("%s: %d pages took %d requests", format, pages, n)
		}
	}
}
