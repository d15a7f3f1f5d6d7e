package main

import (
	"math/rand/v2"
	"net/url"

	"revenant/cmd/bench/internal/corpus"
)

// pick returns a random record of the crawl with the given content type, or with any type if that is
// empty.
func (c crawl) pick(r *rand.Rand, contentType string) corpus.Record {
	for range 1000 {
		if record := c.set(r.IntN(c.count)); contentType == "" || record.Type == contentType {
			return record
		}
	}
	return c.set(0) // A crawl that was scaled down may have no such record.
}

// payloadMarks has, for a content type, a text that every payload of that type holds.
var payloadMarks = map[string]string{"text/html": "<body", "image/gif": "GIF89a"}

func (c crawl) pageRequest(r *rand.Rand) request {
	return request{target: waybackPath(c.pick(r, "text/html"), ""), want: rewrittenMark}
}

func (c crawl) imageRequest(r *rand.Rand) request {
	record := c.pick(r, "image/gif")
	return request{target: waybackPath(record, "id_"), want: payloadMarks[record.Type]}
}

// replayRequest asks for anything, as a browser on wayback paths would.
func (c crawl) replayRequest(r *rand.Rand) request {
	record := c.pick(r, "")
	return request{target: waybackPath(record, ""), want: payloadMarks[record.Type]}
}

func (c crawl) proxyRequest(r *rand.Rand) request {
	record := c.pick(r, "")
	return request{target: record.URL, host: corpus.Host, want: payloadMarks[record.Type]}
}

func (c crawl) cdxRequest(r *rand.Rand) request {
	record := c.pick(r, "")
	return request{target: "/cdx?url=" + url.QueryEscape(record.URL), want: record.Timestamp()}
}
