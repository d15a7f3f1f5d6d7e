package index_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"revenant/index"
)

// This adds the demo to a new archive, searches it, and finds the page that a visitor would get for 2001.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	archive, err := index.Create(filepath.Join(dir, "archive"))
	if err != nil {
		log.Panic(err)
	}
	defer archive.Close()
	if _, err := archive.Add(ctx, []string{"../testdata/demo"}, index.AddOptions{}); err != nil {
		log.Panic(err)
	}

	// The public view leaves out mail, private files and whatever is blocked.
	public := archive.Public()
	results, err := public.Search(ctx, index.SearchQuery{Text: "foghorns", Limit: 1})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(results.Hits[0].Title)

	year, err := index.ParsePeriod("2001")
	if err != nil {
		log.Panic(err)
	}
	page, err := public.Resolve(ctx, index.Request{URL: "http://www.example.org/~crumb/", Date: year})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(page.Capture.Time.Year(), page.Capture.MIME)

	// Output:
	// Wick's Lighthouse Log
	// 2001 text/html
}
