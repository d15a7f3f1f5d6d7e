package replay_test

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"revenant/index"
	"revenant/replay"
)

// This example adds a folder with one page to a new archive, and asks for that page by its
// wayback path.
func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "replay-example")
	check(err)
	defer os.RemoveAll(dir)

	site := filepath.Join(dir, "site")
	check(os.Mkdir(site, 0o700))
	check(os.WriteFile(filepath.Join(site, "index.html"), []byte("<h1>Welcome to my home page</h1>"), 0o600))

	archive, err := index.Create(filepath.Join(dir, "archive"))
	check(err)
	defer archive.Close()
	_, err = archive.Add(context.Background(), []string{site}, index.AddOptions{
		BaseURL:  "http://example.org/",
		Captured: time.Date(1999, time.March, 14, 12, 0, 0, 0, time.UTC),
	})
	check(err)

	handler, err := replay.NewHandler(archive, replay.Options{Loopback: true})
	check(err)
	server := httptest.NewServer(handler)
	defer server.Close()

	// The id_ after the date asks for the page as it was archived, without rewriting or a banner.
	response, err := server.Client().Get(server.URL + "/web/1999id_/http://example.org/")
	check(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	check(err)

	fmt.Println(response.Header.Get("Memento-Datetime"))
	fmt.Println(string(page))
	// Output:
	// Sun, 14 Mar 1999 12:00:00 GMT
	// <h1>Welcome to my home page</h1>
}
