package shards

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unsafe"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/segments"
)

func forBleve(id string, d *engine.Document) *segments.Document {
	var tags segments.Counter
	for _, tag := range d.Tags {
		tags.Add(tag, 1)
	}
	doc := segments.NewDocument(id)
	doc.Text = d.Text
	doc.Title = d.Title
	doc.Tags = tags.Finish()
	doc.PairHashes = d.PairHashes
	doc.Attributes = encodeAttributes(&d.Attributes)
	doc.Values = valuesOf(engine.KeyOf(id), &d.Attributes)
	return doc
}

// prominenceUnit is the Values.Prominence that stands for a factor of 1.
const prominenceUnit = 170

func valuesOf(key string, a *engine.Attributes) segments.Values {
	return segments.Values{Prominence: byte(math.Round(prominenceUnit * float64(a.Prominence(key)))), Lot: engine.LotOf(key)}
}

// encodeAttributes returns a document's attributes as they are stored:
//
//	varint   the time of its first capture
//	varint   the seconds from then to its last capture
//	varint   its family
//	varint   the number of years with captures, and then two bytes for each year
//	text     its kind, a space, and its site
//	text     a zero byte and the original's key, if it has one
func encodeAttributes(a *engine.Attributes) []byte {
	encoded := binary.AppendVarint(make([]byte, 0, 64), a.First)
	encoded = binary.AppendVarint(encoded, a.Last-a.First)
	encoded = binary.AppendVarint(encoded, int64(a.Family))
	encoded = binary.AppendVarint(encoded, int64(len(a.Years)))
	for _, year := range a.Years {
		encoded = binary.BigEndian.AppendUint16(encoded, uint16(year))
	}
	encoded = append(encoded, string(a.Kind)+" "+a.Site...)
	if a.OriginalKey != "" {
		encoded = append(append(encoded, 0), a.OriginalKey...)
	}
	return encoded
}

func cutVarint(stored []byte) (n int64, rest []byte) {
	n, width := binary.Varint(stored)
	return n, stored[max(width, 0):]
}

// cutDates decodes only the start of a document's attributes.
func cutDates(stored []byte) (first, last int64, rest []byte) {
	first, rest = cutVarint(stored)
	seconds, rest := cutVarint(rest)
	return first, first + seconds, rest
}

// borrowMatch makes a match describe a stored document, and overwrites its Years. Its strings are the segment's own
// bytes, so unless a matchCopier replaces them, nothing may keep one.
func borrowMatch(id, stored []byte, m *engine.Match) {
	m.First, m.Last, stored = cutDates(stored)
	family, stored := cutVarint(stored)
	m.Family = uint32(family)
	years, stored := cutVarint(stored)
	m.Years = m.Years[:0]
	for ; years > 0 && len(stored) >= 2; years-- {
		m.Years = append(m.Years, int(binary.BigEndian.Uint16(stored)))
		stored = stored[2:]
	}
	m.ID = unsafe.String(unsafe.SliceData(id), len(id))
	m.Key = engine.KeyOf(m.ID)
	kind, rest, _ := strings.Cut(unsafe.String(unsafe.SliceData(stored), len(stored)), " ")
	m.Kind = extract.Kind(kind)
	m.Site, m.OriginalKey, _ = strings.Cut(rest, "\x00")
}

// A matchCopier gives matches strings of their own, many of which it cuts from one allocation.
type matchCopier struct {
	texts strings.Builder
}

// textsAtOnce is the size of that allocation. It is small, since any one match that is kept holds on to it.
const textsAtOnce = 2 << 10

func (c *matchCopier) copyStrings(m *engine.Match) {
	if size := len(m.ID) + len(m.Kind) + len(m.Site) + len(m.OriginalKey); c.texts.Cap()-c.texts.Len() < size {
		c.texts.Reset()
		c.texts.Grow(max(size, textsAtOnce))
	}
	m.ID = c.copy(m.ID)
	m.Key = m.ID[:len(m.Key)]
	m.Kind = extract.Kind(c.copy(string(m.Kind)))
	m.Site = c.copy(m.Site)
	m.OriginalKey = c.copy(m.OriginalKey)
}

func (c *matchCopier) copy(text string) string {
	start := c.texts.Len()
	c.texts.WriteString(text)
	return c.texts.String()[start:]
}

// copyOf returns a match that stays as it is when the other is decoded into again.
func copyOf(m *engine.Match) *engine.Match {
	kept := *m
	kept.Years = slices.Clone(m.Years)
	return &kept
}
