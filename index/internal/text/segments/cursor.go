package segments

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"sort"
)

// A reader takes numbers and bytes from the front of a slice. After a failure it is empty.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) number() uint64 {
	if len(r.rest) > 0 && r.rest[0] < 0x80 { // Most numbers take one byte.
		n := r.rest[0]
		r.rest = r.rest[1:]
		return uint64(n)
	}
	n, width := binary.Uvarint(r.rest)
	if width <= 0 {
		*r = reader{failed: true}
		return 0
	}
	r.rest = r.rest[width:]
	return n
}

func (r *reader) take(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		*r = reader{failed: true}
		return nil
	}
	taken = r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// counted takes a length, and then that many bytes.
func (r *reader) counted() []byte { return r.take(r.number()) }

// A cursor moves through a segment's terms. A seek must not follow a call of next. After its first error a
// cursor does not move again.
type cursor struct {
	*contents
	nextBlock int
	block     reader // what is left of the current block
	sought    []byte // the key of the last seek; a seek to an earlier key must read the block again
	// If buffer is set, blocks are read into it, and a large one is read where it is mapped. The cursor must then
	// be used under Guard.
	buffer []byte
	err    error

	key     []byte // empty before the first term of a block
	count   uint64 // the number of documents that have the current term
	encoded []byte // the postings, which stay valid when the cursor moves unless it has a buffer
}

// largeBlock is the size from which a search reads a block where it is mapped. Such a block holds one
// common term, and copies of several would take more memory than the rest of the search.
const largeBlock = blockSize + 4<<10

func (c *cursor) readBlock(number int) {
	b := c.blocks[number]
	var data []byte
	switch {
	case c.buffer != nil && b.size >= largeBlock:
		data = c.data[b.offset:][:b.size]
	case b.size <= len(c.buffer):
		data = c.buffer[:b.size]
		c.err = c.readAt(data, b.offset)
	default:
		data = make([]byte, b.size)
		c.err = c.readAt(data, b.offset)
	}
	if c.err == nil && crc32.Checksum(data, castagnoli) != b.checksum {
		c.err = c.damaged("the checksum of some terms differs")
	}
	c.nextBlock = number + 1
	c.block = reader{rest: data}
	c.key = c.key[:0]
}

// next moves to the next term, if there is one.
func (c *cursor) next() bool {
	if len(c.block.rest) == 0 && c.err == nil {
		if c.nextBlock == len(c.blocks) {
			return false
		}
		c.readBlock(c.nextBlock)
	}
	if c.err != nil {
		return false
	}
	shared := min(c.block.number(), uint64(len(c.key)))
	c.key = append(c.key[:shared], c.block.counted()...)
	c.count = c.block.number()
	c.encoded = c.block.counted()
	if c.block.failed || len(c.key) == 0 {
		c.err = c.malformed()
	}
	return c.err == nil
}

// seek finds the block in which key would be, moves to that block's first term that is not before key, and
// reports whether there is one. Seeking forward within a block does not read the block again.
func (c *cursor) seek(key []byte) bool {
	if len(c.blocks) == 0 || c.err != nil {
		return false
	}
	firstLater := sort.Search(len(c.blocks), func(i int) bool { return bytes.Compare(c.firstKey(i), key) > 0 })
	number := max(0, firstLater-1)
	if number != c.nextBlock-1 || bytes.Compare(key, c.sought) < 0 {
		c.readBlock(number)
	}
	c.sought = append(c.sought[:0], key...)
	for bytes.Compare(c.key, key) < 0 {
		c.skipEarlierTerms(key)
		if len(c.block.rest) == 0 || !c.next() {
			return false
		}
	}
	return true
}

// skipEarlierTerms passes over terms that must be before a key, as the current term is. Those are the ones that
// share more bytes with their previous term than the current term shares with the key. Their keys need not be
// put together, since the term after them takes only bytes that the current key has too.
func (c *cursor) skipEarlierTerms(key []byte) {
	inCommon := sharedLength(c.key, key)
	terms := c.block.rest
	at := 0
	for at < len(terms) {
		shared, next := numberAt(terms, at)
		if shared <= inCommon {
			break
		}
		restOfKey, next := numberAt(terms, next)
		_, next = numberAt(terms, next+restOfKey)
		postings, next := numberAt(terms, next)
		if next+postings > len(terms) {
			break // The call of next reports it.
		}
		at = next + postings
	}
	c.block.rest = terms[at:]
}

// sharedLength returns the number of bytes with which two keys both start.
func sharedLength(a, b []byte) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// numberAt decodes the varint at an offset, and returns the offset after it. It is small enough to be inlined,
// which binary.Uvarint is not.
func numberAt(data []byte, at int) (number, next int) {
	for shift := 0; at < len(data); shift += 7 {
		b := data[at]
		at++
		number |= int(b&0x7f) << (shift & 31)
		if b < 0x80 {
			break
		}
	}
	return number, at
}
