package browser

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
	"revenant/replay"
)

// awaitTitle returns when a browser that was started with a debugging port shows a title.
func awaitTitle(ctx context.Context, t *testing.T, b *Browser, title string) {
	t.Helper()
	var tabs []byte
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		announced, _ := os.ReadFile(filepath.Join(b.profile, "DevToolsActivePort"))
		port, _, whole := strings.Cut(string(announced), "\n")
		if !whole {
			continue
		}
		if response, err := http.Get("http://127.0.0.1:" + port + "/json/list"); err == nil {
			tabs, _ = io.ReadAll(response.Body)
			response.Body.Close()
		}
		if strings.Contains(string(tabs), `"title": "`+title) {
			return
		}
	}
	t.Fatalf("no tab has the title %q: %s", title, tabs)
}

func TestBrowserSeesOnlyTheArchive(t *testing.T) {
	program := testkit.Program(t, "chromium", "chromium-browser", "google-chrome")
	var contacts atomic.Int32
	live := httptest.NewUnstartedServer(http.NotFoundHandler())
	live.Config.ConnState = func(net.Conn, http.ConnState) { contacts.Add(1) }
	live.Start()
	defer live.Close()
	page := "<img src=" + live.URL + "/image><script>onload = () => location = '" + live.URL + "'</script>"
	s := served.Start(t, served.Archive(t, testkit.Record{URL: "https://example.org/", Body: page}), replay.Options{Banner: replay.BannerOn})

	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	b, err := Start(ctx, Options{Program: program, Proxy: s.Address, SPKIHash: s.CA.SPKIHash(), URL: "https://example.org/", Flags: []string{"--headless", "--remote-debugging-port=0"}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		stop()
		if err := b.Wait(); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(b.profile); !os.IsNotExist(err) {
			t.Errorf("the profile is still there: %v", err)
		}
	}()
	awaitTitle(ctx, t, b, "Not in the archive")
	if n := contacts.Load(); n != 0 {
		t.Errorf("the live server was contacted %d times", n)
	}
}

func TestFailureIsExplained(t *testing.T) {
	t.Setenv(Variable, filepath.Join(t.TempDir(), "absent"))
	if _, err := Find(""); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("a browser that is not there: %v", err)
	}
	// This test program knows none of a browser's flags, and so fails as it starts.
	b, err := Start(t.Context(), Options{Program: os.Args[0], Proxy: "127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	if err := b.Wait(); err == nil || !strings.Contains(err.Error(), "exit status 2") {
		t.Errorf("a browser that fails: %v", err)
	}
}
