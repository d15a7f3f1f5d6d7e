package segments

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// Of a seam's hash, the first 12 bits choose a list and the next 8 are its mark in that list. So a
// document with 2,000 seams seems to have about one in 500 of all the others.
const (
	seamLists = 1 << 12
	seamBits  = 20
	seamField = len(fields) // its number in keys

	maxLowBits = 24 // with 31 zeros and a one, they fit in what bitsFrom gives
)

// Seams are a document's different seams, each cut to seamBits.
type Seams struct{ cut []uint32 }

// Len returns their number.
func (s Seams) Len() int { return len(s.cut) }

// A SeamSet makes Seams. Its zero value is ready, and is too large not to be reused.
type SeamSet struct {
	has [1 << seamBits / 64]uint64
	cut []uint32
}

// Add takes a well-mixed hash.
func (s *SeamSet) Add(seam uint32) {
	seam >>= 32 - seamBits
	if bit := uint64(1) << (seam % 64); s.has[seam/64]&bit == 0 {
		s.has[seam/64] |= bit
		s.cut = append(s.cut, seam)
	}
}

// Finish returns what was added, and starts again.
func (s *SeamSet) Finish() Seams {
	for _, seam := range s.cut {
		s.has[seam/64] = 0
	}
	seams := Seams{slices.Clone(s.cut)}
	s.cut = s.cut[:0]
	return seams
}

func seamKey(list uint32) []byte { return []byte{byte(seamField), byte(list >> 8), byte(list)} }

// WithSeam returns in order the documents that may have a seam, deleted ones included.
func WithSeam(s segment.Segment, seam uint32) ([]uint32, error) {
	own, ok := s.(interface{ readable() *contents })
	if !ok {
		return nil, fmt.Errorf("a segment of type %T has no seams", s)
	}
	seam >>= 32 - seamBits
	d := own.readable().dictionary(seamField)
	if !d.find(seamKey(seam >> 8)[1:]) {
		return nil, d.err
	}
	var holders []uint32
	for document, mark := range d.seams {
		if mark == byte(seam) {
			holders = append(holders, document)
		}
	}
	return holders, d.err
}

// invertSeams writes the lists, as invert does a field's terms.
func invertSeams(w *writer, documents []*Document) {
	var next [seamLists]uint32 // by list: its length, and then where its next entry goes
	for _, d := range documents {
		for _, seam := range d.Seams.cut {
			next[seam>>8]++
		}
	}
	total := uint32(0)
	for list, length := range next {
		next[list], total = total, total+length
	}
	entries := make([]uint32, total)
	for document, d := range documents {
		for _, seam := range d.Seams.cut {
			entries[next[seam>>8]] = uint32(document)<<8 | seam&0xff
			next[seam>>8]++
		}
	}
	start := uint32(0)
	for list, end := range next {
		for ; start < end; start++ {
			w.seam(entries[start]>>8, byte(entries[start]))
		}
		w.endSeams(seamKey(uint32(list)))
	}
}

// seam adds a document, not before any earlier one, to the list that endSeams names next.
func (w *writer) seam(document uint32, mark byte) {
	w.postings, w.steps, w.last = append(w.postings, mark), append(w.steps, document-w.last), document
}

// endSeams writes a list, with its steps in the Rice code that suits their mean.
func (w *writer) endSeams(key []byte) {
	if len(w.steps) == 0 {
		return
	}
	low := min(uint(bits.Len32(w.last/uint32(len(w.steps))|1)-1), maxLowBits)
	w.postings = append(w.postings, byte(low))
	out, pending, used := w.postings, uint64(0), uint(0)
	flush := func() {
		for ; used >= 32; used -= 32 {
			out, pending = binary.LittleEndian.AppendUint32(out, uint32(pending)), pending>>32
		}
	}
	for _, step := range w.steps {
		used += uint(step >> low)
		flush()
		pending |= (uint64(step&(1<<low-1))<<1 | 1) << used
		used += 1 + low
	}
	flush()
	out = binary.LittleEndian.AppendUint32(out, uint32(pending))
	w.postings, w.count, w.steps = out[:len(out)-int(32-used)/8], uint32(len(w.steps)), w.steps[:0]
	w.endTerm(key)
}

// seams yields the entries of the list that the cursor is at.
func (c *cursor) seams(yield func(document uint32, mark byte) bool) {
	if c.count >= uint64(len(c.encoded)) {
		c.err = c.damaged()
		return
	}
	marks, low, code := c.encoded[:c.count], min(uint(c.encoded[c.count]), maxLowBits), c.encoded[c.count+1:]
	document, at := uint32(0), uint(0)
	for _, mark := range marks {
		next := bitsFrom(code, at)
		for ; uint32(next) == 0; next = bitsFrom(code, at) {
			if document, at = document+32<<low, at+32; at/8 >= uint(len(code)) {
				c.err = c.damaged()
				return
			}
		}
		zeros := uint(bits.TrailingZeros32(uint32(next)))
		document += uint32(zeros)<<low | uint32(next>>(zeros+1))&(1<<low-1)
		if at += zeros + 1 + low; !yield(document, mark) {
			return
		}
	}
}

// bitsFrom returns at least 56 bits of a code, with zeros past its end.
func bitsFrom(code []byte, at uint) (next uint64) {
	code = code[min(at/8, uint(len(code))):]
	if len(code) >= 8 {
		return binary.LittleEndian.Uint64(code) >> (at % 8)
	}
	for i, b := range code {
		next |= uint64(b) << (8 * i)
	}
	return next >> (at % 8)
}
