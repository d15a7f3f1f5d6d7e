package release

import (
	"time"

	"revenant/index"
	"revenant/index/warc"
	"revenant/internal/codec"
	"revenant/internal/rows"
	"revenant/internal/scratch"
)

// The keys of run.places are a source's number, an offset, and one of these.
const (
	pairPlace    = "1" // the value is the span of a request and its answer, which one WARC must hold
	capturePlace = "2" // the value is a capture
)

// The keys of run.facts start with one of these.
const (
	groupFacts  = "g" // then the original's id, whether this is a duplicate, time and place; the value is a capture
	secondFacts = "m" // then URL key, time and place; the value is the digest and the payload
	pinFacts    = "p" // then something by which a revisit in the input finds its original; there is no value
)

// A place is where a record lies.
type place struct {
	source int
	warc.Extent
}

func (p place) key(kind string) string {
	return scratch.Ordered(int64(p.source)) + scratch.Ordered(p.Offset) + kind
}

// An outcome is what becomes of a record. Summary explains the reasons for keeping a duplicate whole.
type outcome uint8

const (
	copied    outcome = iota // it is not a duplicate
	duplicate                // it will become a revisit, if its bytes are the original's
	revisited                // it has become a revisit
	tooSmall
	referenced
	different
	unsuitable
	blocked // it is left out
)

// A capture is a response, resource or revisit, as the index of an archive would see it.
type capture struct {
	place
	key, url, mime, id string
	time               time.Time
	status             int
	digest             rows.Digest // as recorded, or else computed
	flags              rows.Flags
	payload            payload

	outcome  outcome
	original place // of a duplicate
}

// A payload is the size and checksum of a capture's content. Two that differ are certainly different
// bytes, while two that are equal must still be compared.
type payload struct {
	size int64
	crc  uint32
}

func captureOf(source int, row *rows.Row) *capture {
	return &capture{
		place: place{source, warc.Extent{Offset: row.Place.Offset, Length: row.Place.Length, Correction: row.Place.Correction}},
		key:   row.Key, url: row.URL, mime: row.MIME, id: row.RecordID, time: row.Time, status: row.Status,
		digest: row.Digest, flags: row.Flags, payload: payload{row.Place.Size, row.Place.CRC},
	}
}

func (p place) encode(e codec.Encoder) codec.Encoder {
	return e.Int(int64(p.source)).Int(p.Offset).Int(p.Length).Int(p.Correction)
}

func decodePlace(d *codec.Decoder) place {
	return place{int(d.Int()), warc.Extent{Offset: d.Int(), Length: d.Int(), Correction: d.Int()}}
}

func (c *capture) encode() []byte {
	e := c.place.encode(make(codec.Encoder, 0, 256))
	e = e.Text(c.key).Text(c.url).Text(c.mime).Text(c.id).Time(c.time).Int(int64(c.status))
	e = e.Text(c.digest.Algorithm).Text(c.digest.Sum).Uint(uint64(c.flags)).Int(c.payload.size).Uint(uint64(c.payload.crc))
	return c.original.encode(e.Uint(uint64(c.outcome)))
}

func decodeCapture(value []byte) *capture {
	d := codec.Decode(value)
	return &capture{
		place:    decodePlace(&d),
		key:      d.Text(),
		url:      d.Text(),
		mime:     d.Text(),
		id:       d.Text(),
		time:     d.Time(),
		status:   int(d.Int()),
		digest:   rows.Digest{Algorithm: d.Text(), Sum: d.Text()},
		flags:    rows.Flags(d.Uint()),
		payload:  payload{d.Int(), uint32(d.Uint())},
		outcome:  outcome(d.Uint()),
		original: decodePlace(&d),
	}
}

// cdxj returns the capture's line in the index, given where it was written.
func (c *capture) cdxj(filename string, offset, length int64) string {
	line := index.Capture{
		Key: c.key, URL: c.url, Time: c.time, Status: c.status, MIME: c.mime, Digest: c.digest.String(),
		Filename: filename, Offset: offset, Length: length, Revisit: c.flags.Has(rows.Revisit),
	}
	return line.CDXJ()
}
