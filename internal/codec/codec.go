// Package codec writes and reads stored values as varints and counted strings.
package codec

import (
	"encoding/binary"
	"math/bits"
	"time"

	"revenant/internal/damage"
)

// ErrCorrupt is returned for a stored row that cannot be decoded.
var ErrCorrupt = damage.At("the capture index", "a row cannot be decoded")

// An Encoder builds a stored value from varints and counted strings.
type Encoder []byte

// Uint appends a number.
func (e Encoder) Uint(n uint64) Encoder { return binary.AppendUvarint(e, n) }

// Int appends a number that may be negative.
func (e Encoder) Int(n int64) Encoder { return binary.AppendVarint(e, n) }

// Bool appends a flag.
func (e Encoder) Bool(flag bool) Encoder {
	if flag {
		return e.Uint(1)
	}
	return e.Uint(0)
}

// Text appends any bytes.
func (e Encoder) Text(s string) Encoder { return append(e.Uint(uint64(len(s))), s...) }

// Time appends whole seconds. The zero time stays the zero time.
func (e Encoder) Time(t time.Time) Encoder { return e.Int(t.Unix()) }

// A Decoder reads what an Encoder wrote. Reading past the end gives zero values, so a later
// format can add fields at the end of a value.
type Decoder struct {
	rest    []byte
	shared  string // after ShareTexts, a copy of the value from that point to its end
	corrupt bool
}

// Decode starts reading value.
func Decode(value []byte) Decoder { return Decoder{rest: value} }

// ShareTexts makes the calls of Text that follow return parts of one string, which saves an
// allocation for each.
func (d *Decoder) ShareTexts() { d.shared = string(d.rest) }

// Uint reads a number.
func (d *Decoder) Uint() uint64 {
	n, width := binary.Uvarint(d.rest)
	d.advance(width)
	return n
}

// Int reads a number that may be negative.
func (d *Decoder) Int() int64 {
	n, width := binary.Varint(d.rest)
	d.advance(width)
	return n
}

// Bool reads a flag.
func (d *Decoder) Bool() bool { return d.Uint() != 0 }

// Text reads a counted string.
func (d *Decoder) Text() string {
	length := d.Uint()
	if length > uint64(len(d.rest)) {
		d.rest, d.corrupt = nil, true
		return ""
	}
	from := d.rest
	d.rest = d.rest[length:]
	if d.shared != "" {
		return d.shared[len(d.shared)-len(from):][:length]
	}
	return string(from[:length])
}

// Time reads whole seconds, in UTC.
func (d *Decoder) Time() time.Time {
	if !d.More() {
		return time.Time{}
	}
	return time.Unix(d.Int(), 0).UTC()
}

// More reports whether any bytes are left.
func (d *Decoder) More() bool { return len(d.rest) > 0 }

// Err returns ErrCorrupt if any field was malformed.
func (d *Decoder) Err() error {
	if d.corrupt {
		return ErrCorrupt
	}
	return nil
}

func (d *Decoder) advance(width int) {
	if width <= 0 && d.More() {
		d.rest, d.corrupt = nil, true
		return
	}
	d.rest = d.rest[width:]
}

// AppendOrdered writes n as its byte count and then its big-endian bytes, which sort as n does.
func AppendOrdered(key []byte, n uint64) []byte {
	width := (bits.Len64(n) + 7) / 8
	key = append(key, byte(width))
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		key = append(key, byte(n>>shift))
	}
	return key
}

// Ordered reads a number that AppendOrdered wrote.
func (d *Decoder) Ordered() (n uint64) {
	if !d.More() || int(d.rest[0]) >= len(d.rest) {
		d.rest, d.corrupt = nil, true
		return 0
	}
	end := 1 + int(d.rest[0])
	for _, b := range d.rest[1:end] {
		n = n<<8 | uint64(b)
	}
	d.rest = d.rest[end:]
	return n
}
