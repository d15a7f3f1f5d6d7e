package release

import (
	"time"

	"revenant/index"
	"revenant/index/internal/captures"
	"revenant/index/warc"
	"revenant/internal/scratch"
)

// The keys of run.places are a source's number, an offset, and one of these.
const (
	pairPlace    = "1" // the value is the span of a request and its answer, which one WARC must hold
	capturePlace = "2" // the value is a capture
)

// The keys of run.facts start with one of these.
const (
	groupFacts  = "g" // the original's id, whether a duplicate, time, place; the value is a capture
	momentFacts = "m" // URL key, time, place; the value is the digest and the payload
	pinFacts    = "p" // what a revisit in the input is resolved by
)

// A place is where a record lies.
type place struct {
	source int
	warc.Extent
}

func (p place) key(kind string) string {
	return scratch.Ordered(int64(p.source)) + scratch.Ordered(p.Offset) + kind
}

// A fate is what becomes of a record.
type fate uint8

const (
	copied    fate = iota
	duplicate      // becomes a revisit, if the bytes agree
	revisited
	tooSmall
	referenced
	different
	unsuitable
	blocked
)

// A capture is a response, resource or revisit, as the index of an archive would see it.
type capture struct {
	place
	key, url, mime, id string
	time               time.Time
	status             int
	digest             captures.Digest // as recorded, or else computed
	flags              captures.Flags
	payload            payload

	fate     fate
	original place // of a duplicate
}

// A payload is told from most others by its size and checksum.
type payload struct {
	size int64
	crc  uint32
}

func captureOf(source int, row *captures.Row) *capture {
	return &capture{
		place: place{source, warc.Extent{Offset: row.Place.Offset, Length: row.Place.Length, Correction: row.Place.Correction}},
		key:   row.Key, url: row.URL, mime: row.MIME, id: row.RecordID, time: row.Time, status: row.Status,
		digest: row.Digest, flags: row.Flags, payload: payload{row.Place.Size, row.Place.CRC},
	}
}

func (p place) encode(e captures.Encoder) captures.Encoder {
	return e.Int(int64(p.source)).Int(p.Offset).Int(p.Length).Int(p.Correction)
}

func decodePlace(d *captures.Decoder) place {
	return place{int(d.Int()), warc.Extent{Offset: d.Int(), Length: d.Int(), Correction: d.Int()}}
}

func (c *capture) encode() []byte {
	e := c.place.encode(make(captures.Encoder, 0, 256)).Text(c.key).Text(c.url).Text(c.mime).Text(c.id).Time(c.time).Int(int64(c.status))
	e = e.Text(c.digest.Algorithm).Text(c.digest.Sum).Uint(uint64(c.flags)).Int(c.payload.size).Uint(uint64(c.payload.crc))
	return c.original.encode(e.Uint(uint64(c.fate)))
}

func decodeCapture(value []byte) *capture {
	d := captures.Decode(value)
	return &capture{
		place: decodePlace(&d), key: d.Text(), url: d.Text(), mime: d.Text(), id: d.Text(), time: d.Time(), status: int(d.Int()),
		digest: captures.Digest{Algorithm: d.Text(), Sum: d.Text()}, flags: captures.Flags(d.Uint()), payload: payload{d.Int(), uint32(d.Uint())},
		fate: fate(d.Uint()), original: decodePlace(&d),
	}
}

// cdxj returns the capture's line in the index, given where it was written.
func (c *capture) cdxj(filename string, offset, length int64) string {
	line := index.Capture{
		Key: c.key, URL: c.url, Time: c.time, Status: c.status, MIME: c.mime, Digest: c.digest.String(),
		Filename: filename, Offset: offset, Length: length, Revisit: c.flags.Has(captures.Revisit),
	}
	return line.CDXJ()
}
