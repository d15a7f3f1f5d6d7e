// Package ranking turns the matches of a search into an ordered list with one hit for each URL,
// and counts them. It works from a small note that the shards keep with each document.
package ranking

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ledger"
	"revenant/index/internal/trap"
	"revenant/index/period"
	"revenant/index/urlkey"
)

// Note returns a document's note. Its layout is stored:
//
//	varint first date, varint seconds to the last, varint hash of the URL's shape or 0,
//	varint number of years, two bytes for each, kind, space, site,
//	and, from WithLender, a zero byte and a URL key
func Note(url, key string, kind extract.Kind, dates *ledger.Dates) []byte {
	var family uint32
	if shape := trap.Of(key); shape.Pattern != "" {
		family = crc32.ChecksumIEEE([]byte(shape.Pattern)) | 1
	}
	note := binary.AppendVarint(make([]byte, 0, 64), dates.First.Unix())
	note = binary.AppendVarint(note, dates.Last.Unix()-dates.First.Unix())
	note = binary.AppendVarint(note, int64(family))
	note = binary.AppendVarint(note, int64(len(dates.Years)))
	for _, year := range dates.Years {
		note = binary.BigEndian.AppendUint16(note, uint16(year))
	}
	return append(note, string(kind)+" "+siteName(urlkey.Site(url))...)
}

// WithLender adds to a note the key of the other URL from which a revisit has its text.
func WithLender(note []byte, key string) []byte { return append(append(note, 0), key...) }

// siteName shortens a URL to what people would type after site:.
func siteName(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if strings.Count(url, "/") == 1 {
		url = strings.TrimSuffix(url, "/")
	}
	return strings.ReplaceAll(strings.TrimPrefix(url, "www."), " ", "%20")
}

// A note is what Note wrote. The years and the label are shared by many documents, and are left
// undecoded so that they can be looked up without allocating.
type note struct {
	first, last  int64
	family       uint32
	years, label []byte
	lender       []byte
}

func readNote(stored []byte) note {
	next := func() int64 {
		n, width := binary.Varint(stored)
		stored = stored[max(width, 0):]
		return n
	}
	n := note{first: next()}
	n.last, n.family = n.first+next(), uint32(next())
	split := max(0, 2*int(next()))
	split = min(split, len(stored))
	n.years = stored[:split]
	n.label, n.lender, _ = bytes.Cut(stored[split:], []byte{0})
	return n
}

// A label is a kind of document on a site.
type label struct {
	kind extract.Kind
	site string
	home string // the site's URL key, without a final slash
	tally
}

func readLabel(stored string) *label {
	kind, site, _ := strings.Cut(stored, " ")
	return &label{kind: extract.Kind(kind), site: site, home: strings.TrimSuffix(urlkey.Key(site), "/")}
}

// A yearSet is the years in which a document was captured, as far as they touch a period.
type yearSet struct {
	years  []int
	inside bool // one of them lies wholly in the period
	tally
}

// A tally counts the documents that matched, and those of them that are a URL's hit.
type tally struct{ matches, hits int }

func readYears(stored string, within period.Period) *yearSet {
	set := &yearSet{}
	for ; len(stored) >= 2; stored = stored[2:] {
		year := int(stored[0])<<8 | int(stored[1])
		start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
		end := start.AddDate(1, 0, 0).Add(-time.Second)
		if overlaps(within, start, end) {
			set.years = append(set.years, year)
			set.inside = set.inside || within.Contains(start) && within.Contains(end)
		}
	}
	return set
}

// overlaps reports whether p has any of the time from first to last, both included.
func overlaps(p period.Period, first, last time.Time) bool {
	return (p.Start.IsZero() || !last.Before(p.Start)) && (p.End.IsZero() || first.Before(p.End))
}
