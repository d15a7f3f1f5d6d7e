// Package ranking turns the matches of a search into an ordered list with one hit for each URL,
// and counts them. It works from the attributes that the shards keep with each document, which are
// its dates, its kind, its site and the shape of its URL, so it never has to look up a capture.
package ranking

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"

	"revenant/index/internal/text/doctable"
	"revenant/index/internal/text/extract"
	"revenant/index/urlkey"
	"revenant/internal/period"
	"revenant/internal/trap"
)

// EncodeAttributes returns what ranking needs to know of a document, for the shards to keep with it.
// The layout is stored:
//
//	varint   the time of its first capture
//	varint   the seconds from then to its last capture
//	varint   the hash of its URL's shape, which identifies its family, or 0
//	varint   the number of years with captures, and then two bytes for each year
//	text     its kind, a space, and its site
//	text     a zero byte and a URL key, if WithOriginalKey has added them
func EncodeAttributes(url, key string, kind extract.Kind, dates *doctable.Dates) []byte {
	var family uint32
	if shape := trap.Of(key); shape.Pattern != "" {
		family = crc32.ChecksumIEEE([]byte(shape.Pattern)) | 1
	}
	encoded := binary.AppendVarint(make([]byte, 0, 64), dates.First.Unix())
	encoded = binary.AppendVarint(encoded, dates.Last.Unix()-dates.First.Unix())
	encoded = binary.AppendVarint(encoded, int64(family))
	encoded = binary.AppendVarint(encoded, int64(len(dates.Years)))
	for _, year := range dates.Years {
		encoded = binary.BigEndian.AppendUint16(encoded, uint16(year))
	}
	return append(encoded, string(kind)+" "+siteName(urlkey.Site(url))...)
}

// WithOriginalKey extends the attributes of a revisit that has its text from another URL. It adds that
// URL's key, so that a search can hide the revisit when the original is withheld.
func WithOriginalKey(encoded []byte, key string) []byte {
	return append(append(encoded, 0), key...)
}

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

// attributes are what EncodeAttributes wrote. Many documents have the same years and the same site and
// kind, so those stay encoded, and serve as map keys without an allocation.
type attributes struct {
	first, last     int64 // Unix times
	family          uint32
	years, siteKind []byte
	originalKey     []byte
}

func decodeAttributes(stored []byte) attributes {
	next := func() int64 {
		n, width := binary.Varint(stored)
		stored = stored[max(width, 0):]
		return n
	}
	a := attributes{first: next()}
	a.last = a.first + next()
	a.family = uint32(next())
	yearsSize := max(0, 2*int(next()))
	yearsSize = min(yearsSize, len(stored))
	a.years = stored[:yearsSize]
	a.siteKind, a.originalKey, _ = bytes.Cut(stored[yearsSize:], []byte{0})
	return a
}

// A siteKind is the group of the documents that are of one kind and on one site. It is counted for the
// facets.
type siteKind struct {
	kind extract.Kind
	site string
	home string // the site's URL key, without a final slash
	counts
}

func parseSiteKind(stored string) *siteKind {
	kind, site, _ := strings.Cut(stored, " ")
	return &siteKind{kind: extract.Kind(kind), site: site, home: strings.TrimSuffix(urlkey.Key(site), "/")}
}

// A yearSet is the group of the documents that were captured in the same years. It is counted for the
// facets.
type yearSet struct {
	years        []int // only those that overlap the period that was asked for
	hasWholeYear bool  // one of the years lies wholly inside that period
	counts
}

// counts holds how many documents of a group matched, and how many of those became the hit for their URL.
type counts struct{ matches, hits int }

func parseYearSet(stored string, within period.Period) *yearSet {
	set := &yearSet{}
	for ; len(stored) >= 2; stored = stored[2:] {
		year := int(stored[0])<<8 | int(stored[1])
		start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
		end := start.AddDate(1, 0, 0).Add(-time.Second)
		if overlaps(within, start, end) {
			set.years = append(set.years, year)
			set.hasWholeYear = set.hasWholeYear || within.Contains(start) && within.Contains(end)
		}
	}
	return set
}

// overlaps reports whether p includes any moment from first to last, both included.
func overlaps(p period.Period, first, last time.Time) bool {
	return (p.Start.IsZero() || !last.Before(p.Start)) && (p.End.IsZero() || first.Before(p.End))
}
