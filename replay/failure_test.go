package replay_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

func TestAnOfflineURLSourceIsNamedWithoutItsToken(t *testing.T) {
	path := testkit.WriteWARC(t, filepath.Join(t.TempDir(), "crawl.warc"), testkit.Record{URL: "http://a.test/", Body: "archived"})
	var gone atomic.Bool
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if gone.Load() {
			http.NotFound(w, r)
			return
		}
		http.ServeFile(w, r, path)
	}))
	defer source.Close()
	a := served.Archive(t)
	served.Add(t, a, index.AddOptions{}, source.URL+"/crawl.warc?token=hush/hush")
	gone.Store(true)
	s := served.Start(t, a, replay.Options{})

	for way, reply := range map[string]served.Reply{
		"on a site origin":  s.Direct.Get("http://a-test--0.localhost:" + s.Port + "/"),
		"through the proxy": s.Proxied.Get("http://a.test/"),
	} {
		reply.Want(t, http.StatusServiceUnavailable, "*")
		if !strings.Contains(reply.Body, "crawl.warc is offline: check its server") ||
			strings.Contains(reply.Body, "connect its disk") || strings.Contains(reply.Body, "hush") {
			t.Errorf("%s: %s", way, reply.Body)
		}
	}
}
