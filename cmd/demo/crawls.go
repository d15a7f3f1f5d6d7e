package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"revenant/index/warc"
)

// A crawler writes WARCs. A file that it has seen before becomes a revisit record.
type crawler struct {
	writer *warc.Writer
	clock  time.Time
	seen   map[string]original // by URL
}

// An original is the record that first held a file, to which later revisits refer.
type original struct {
	warc.Written
	date time.Time
	body []byte
}

func addCrawls(out fileSet) error {
	c := crawler{seen: map[string]original{}}
	for _, crawl := range []struct {
		name  string
		start time.Time
		sites []site
	}{
		{"night-owls-1999", date(1999, 8, 21), []site{
			webRing(), observatory(), tortoisePage(), kitePlans(), toastMuseum("toast"), veranda(),
		}},
		{"toast-2000", date(2000, 6, 14), []site{toastMuseum("toast")}},
		{"toast-2001", date(2001, 3, 30), []site{toastMuseum("toast", "toast-2001")}},
	} {
		var file bytes.Buffer
		c.writer = warc.NewWriter(&file)
		c.clock = crawl.start
		info := "software: revenant demo\r\ndescription: Invented pages. None of them was ever on the web.\r\n"
		if _, err := c.write(warc.Record{Type: "warcinfo", Block: strings.NewReader(info)}); err != nil {
			return err
		}
		for _, s := range crawl.sites {
			if err := c.visit(s); err != nil {
				return err
			}
		}
		out["crawls/"+crawl.name+".warc.gz"] = file.Bytes()
	}
	return nil
}

func date(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 2, 30, 0, 0, time.UTC)
}

func (c *crawler) visit(s site) error {
	files, err := s.files()
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := c.fetch(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *crawler) fetch(f file) error {
	c.clock = c.clock.Add(3 * time.Second)
	header := strings.NewReader(fmt.Sprintf(
		"HTTP/1.0 200 OK\r\nDate: %s\r\nServer: Nightjar/1.3\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n",
		c.clock.Format(http.TimeFormat), f.mime, len(f.body)))
	if earlier, found := c.seen[f.url]; found && bytes.Equal(earlier.body, f.body) {
		_, err := c.write(warc.Record{Type: "revisit", URL: f.url, Block: header, Fields: []warc.Field{
			{Name: "WARC-Profile", Value: "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"},
			{Name: "WARC-Payload-Digest", Value: earlier.PayloadDigest},
			{Name: "WARC-Refers-To", Value: "<" + earlier.ID + ">"},
			{Name: "WARC-Refers-To-Target-URI", Value: f.url},
			{Name: "WARC-Refers-To-Date", Value: earlier.date.Format(time.RFC3339)},
		}})
		return err
	}
	written, err := c.write(warc.Record{Type: "response", URL: f.url, Block: io.MultiReader(header, bytes.NewReader(f.body))})
	c.seen[f.url] = original{written, c.clock, f.body}
	return err
}

// write dates a record, and gives it an id that is the same on every run.
func (c *crawler) write(r warc.Record) (warc.Written, error) {
	r.Date = c.clock
	r.ID = uuid.NewSHA1(uuid.NameSpaceURL, []byte(r.URL+c.clock.Format(time.RFC3339))).URN()
	return c.writer.Write(r)
}
