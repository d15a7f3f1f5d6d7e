package corpus

import (
	"bytes"
	"fmt"
	"io"
	"time"
)

// Video is one record of the given size that does not compress. Its payload is an io.Seeker.
func Video(size int64) Set {
	return func(n int) Record {
		return Record{
			URL: fmt.Sprintf("http://video.example/film%d.mpg", n), Time: crawlStart, Type: "video/mpeg", Size: size,
			Open: func() io.Reader { return io.NewSectionReader(noise(n), 0, size) },
		}
	}
}

// LongPageEnd is the target of a long page's last link.
const LongPageEnd = "http://long.example/the-end.html"

// LongPage is one HTML page of about the given size, with the text and links of ordinary pages.
func LongPage(size int64) Set {
	var stretch []byte
	for r := random(0); int64(len(stretch)) < min(size, 1<<20); {
		stretch = append(stretch, "<p>"...)
		stretch = English().appendWords(stretch, r, 50)
		stretch = appendLink(stretch, r, English(), 1000)
	}
	parts := [][]byte{[]byte("<html><head><title>A long page</title></head><body>\n")}
	for range max(1, size/int64(len(stretch))) {
		parts = append(parts, stretch)
	}
	parts = append(parts, []byte(`<a href="`+LongPageEnd+`">The end</a></body></html>`))
	record := Record{URL: fmt.Sprintf("http://long.example/%d.html", size), Time: crawlStart, Type: "text/html"}
	for _, part := range parts {
		record.Size += int64(len(part))
	}
	record.Open = func() io.Reader {
		var readers []io.Reader
		for _, part := range parts {
			readers = append(readers, bytes.NewReader(part))
		}
		return io.MultiReader(readers...)
	}
	return func(int) Record { return record }
}

// TinySiteFiles is how many records each of Tiny's sites has.
const TinySiteFiles = 20

// Tiny is a crawl of pages with a line of text each.
func Tiny(n int) Record {
	site, file := crawlPosition(n, TinySiteFiles)
	return tinyPage(SiteURL(site)+spell(100+file)+".html", n)
}

// FrontPage is one URL, captured every ten minutes.
func FrontPage(n int) Record { return tinyPage("http://news.example/", n*600) }

func tinyPage(url string, second int) Record {
	return newRecord(url, crawlStart.Add(time.Duration(second)*time.Second), "text/html", func() []byte {
		return English().appendWords([]byte("<html><body><p>"), random(second), 12)
	})
}
