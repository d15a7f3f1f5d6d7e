package segments

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// Only the top 20 bits of a pair hash are stored. The first 12 choose a list, and the other 8, the low
// byte, are kept in the document's entry in that list. So a document with 2,000 pair hashes appears to
// have about one in 500 of the pairs that it lacks.
const (
	pairLists    = 1 << 12
	pairHashBits = 20
	pairField    = len(fields) // the field number in the keys of the lists

	// maxLowBits is the largest k of the Rice code. With 31 zeros and a one, that many bits still fit in
	// what bitsFrom returns.
	maxLowBits = 24
)

// PairHashes are the distinct pair hashes of a document, each shortened to pairHashBits.
type PairHashes struct{ hashes []uint32 }

// Len returns the number of hashes.
func (s PairHashes) Len() int { return len(s.hashes) }

// All yields the hashes, as ShortPairHash gives them.
func (s PairHashes) All() iter.Seq[uint32] { return slices.Values(s.hashes) }

// A PairHashSet collects a document's pair hashes without duplicates. Its zero value is ready to use. It
// takes 128 KB, so it should be reused.
type PairHashSet struct {
	has    [1 << pairHashBits / 64]uint64 // a bit for each possible hash
	hashes []uint32
}

// Add adds a hash, whose top bits must be evenly distributed.
func (s *PairHashSet) Add(hash uint32) {
	hash = ShortPairHash(hash)
	if bit := uint64(1) << (hash % 64); s.has[hash/64]&bit == 0 {
		s.has[hash/64] |= bit
		s.hashes = append(s.hashes, hash)
	}
}

// Finish returns what was added, and empties the set.
func (s *PairHashSet) Finish() PairHashes {
	for _, hash := range s.hashes {
		s.has[hash/64] = 0
	}
	pairHashes := PairHashes{slices.Clone(s.hashes)}
	s.hashes = s.hashes[:0]
	return pairHashes
}

func pairListKey(list uint32) []byte {
	return []byte{byte(pairField), byte(list >> 8), byte(list)}
}

// ShortPairHash returns the part of a pair hash that is stored.
func ShortPairHash(hash uint32) uint32 { return hash >> (32 - pairHashBits) }

// PairTerm returns the term of PairField that the documents have which may have a pair hash.
func PairTerm(hash uint32) string {
	return string(binary.BigEndian.AppendUint32(nil, ShortPairHash(hash)))
}

// A pairDictionary looks up the terms of PairField.
type pairDictionary struct{ *dictionary }

func (d pairDictionary) PostingsList(term []byte, except *roaring.Bitmap, _ segment.PostingsList) (segment.PostingsList, error) {
	hash := binary.BigEndian.Uint32(term)
	found, err := d.lookUp(pairListKey(hash >> 8))
	if found.count == 0 {
		return &holderList{}, err
	}
	list := cursor{contents: d.contents, count: found.count, encoded: found.encoded}
	holders := roaring.New()
	for document, lowByte := range list.pairHashes {
		if lowByte == byte(hash) {
			holders.Add(document)
		}
	}
	return newHolderList(holders, except), list.err
}

// invertPairHashes writes the lists of pair hashes, with the same counting sort as invert.
func invertPairHashes(w *writer, documents []*Document) {
	var next [pairLists]uint32 // by list: its length, and then where its next entry goes
	for _, d := range documents {
		for _, hash := range d.PairHashes.hashes {
			next[hash>>8]++
		}
	}
	total := uint32(0)
	for list, length := range next {
		next[list] = total
		total += length
	}
	entries := make([]uint32, total)
	for document, d := range documents {
		for _, hash := range d.PairHashes.hashes {
			entries[next[hash>>8]] = uint32(document)<<8 | hash&0xff
			next[hash>>8]++
		}
	}
	start := uint32(0)
	for list, end := range next {
		for ; start < end; start++ {
			w.pairEntry(entries[start]>>8, byte(entries[start]))
		}
		w.endPairList(pairListKey(uint32(list)))
	}
}

// pairEntry adds an entry to the current list of pair hashes. Its document must not be before the previous
// entry's.
func (w *writer) pairEntry(document uint32, lowByte byte) {
	w.postings = append(w.postings, lowByte)
	w.steps = append(w.steps, document-w.last)
	w.last = document
}

// endPairList writes the current list under a key. It picks the Rice code that suits the mean of the
// list's steps.
func (w *writer) endPairList(key []byte) {
	if len(w.steps) == 0 {
		return
	}
	meanStep := w.last / uint32(len(w.steps))
	low := min(uint(bits.Len32(meanStep|1)-1), maxLowBits)
	w.postings = append(w.postings, byte(low))
	out := w.postings
	pending := uint64(0) // bits that are not in out yet
	used := uint(0)      // how many of those there are
	flush := func() {
		for ; used >= 32; used -= 32 {
			out = binary.LittleEndian.AppendUint32(out, uint32(pending))
			pending >>= 32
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
	w.postings = out[:len(out)-int(32-used)/8]
	w.count = uint32(len(w.steps))
	w.steps = w.steps[:0]
	w.endTerm(key)
}

// pairHashes yields the entries of the list of pair hashes that the cursor is at.
func (c *cursor) pairHashes(yield func(document uint32, lowByte byte) bool) {
	if c.count >= uint64(len(c.encoded)) {
		c.err = c.malformed()
		return
	}
	lowBytes := c.encoded[:c.count]
	low := min(uint(c.encoded[c.count]), maxLowBits)
	code := c.encoded[c.count+1:]
	document := uint32(0)
	at := uint(0) // the position in code, in bits
	for _, lowByte := range lowBytes {
		next := bitsFrom(code, at)
		for ; uint32(next) == 0; next = bitsFrom(code, at) {
			document += 32 << low
			at += 32
			if at/8 >= uint(len(code)) {
				c.err = c.malformed()
				return
			}
		}
		zeros := uint(bits.TrailingZeros32(uint32(next)))
		document += uint32(zeros)<<low | uint32(next>>(zeros+1))&(1<<low-1)
		at += zeros + 1 + low
		if !yield(document, lowByte) {
			return
		}
	}
}

// bitsFrom returns at least 56 bits of a code, starting at a bit position. Bits past the code's end are
// zeros.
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
