package segments

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sort"
)

// A reader takes numbers and bytes from the front of a slice. After a failure it is empty.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) number() uint64 {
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
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) counted() []byte { return r.take(r.number()) }

// A cursor goes through a segment's terms, by next or by seek but not both. It stops for good at the first error.
type cursor struct {
	*contents
	nextBlock int
	block     reader
	sought    []byte // no term from this key on has been passed by a seek
	err       error

	key     []byte // empty before the first term of a block
	count   uint64
	encoded []byte // the postings, which stay valid when the cursor moves
}

func (c *cursor) readBlock(number int) {
	b := c.blocks[number]
	data := make([]byte, b.size)
	if _, err := c.file.ReadAt(data, b.offset); err != nil {
		c.err = fmt.Errorf("read %s: %w", c.name, err)
	} else if crc32.Checksum(data, castagnoli) != b.checksum {
		c.err = c.damaged()
	}
	c.nextBlock, c.block, c.key = number+1, reader{rest: data}, c.key[:0]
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
	if c.count, c.encoded = c.block.number(), c.block.counted(); c.block.failed || len(c.key) == 0 {
		c.err = c.damaged()
	}
	return c.err == nil
}

// seek moves to the first term of key's block that is not before key, and reports whether there is
// one. Going forward within a block reads nothing again.
func (c *cursor) seek(key []byte) bool {
	if len(c.blocks) == 0 || c.err != nil {
		return false
	}
	number := max(0, sort.Search(len(c.blocks), func(i int) bool { return bytes.Compare(c.blocks[i].firstKey, key) > 0 })-1)
	if number != c.nextBlock-1 || bytes.Compare(key, c.sought) < 0 {
		c.readBlock(number)
	}
	c.sought = append(c.sought[:0], key...)
	for bytes.Compare(c.key, key) < 0 {
		if len(c.block.rest) == 0 || !c.next() {
			return false
		}
	}
	return true
}
