package segments

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
)

const (
	footerSize   = 12
	trailerSize  = 12
	trailerMagic = "RVS2"

	// pieceSize is how much is read at a time to compute a checksum.
	pieceSize = 256 << 10
)

// An extent is a run of a segment's bytes, with the checksum that they should have.
type extent struct {
	from, to int64
	checksum uint32
}

// trailerFor returns the trailer that belongs after a footer.
func trailerFor(footer []byte, documentsChecksum uint32) []byte {
	trailer := binary.LittleEndian.AppendUint32([]byte(trailerMagic), documentsChecksum)
	own := crc32.Update(crc32.Checksum(footer, castagnoli), castagnoli, trailer)
	return binary.LittleEndian.AppendUint32(trailer, own)
}

// load locates the parts of a segment in data, which holds the same bytes as file. It checks the trailer,
// the footer and the table. It only slices data, and reads from file, so data may be a mapping that has
// become unreadable.
func (c *contents) load(name string, data []byte, file io.ReaderAt) error {
	c.name = name
	c.file = file
	c.data = data
	end := make([]byte, footerSize+trailerSize)
	if len(data) < len(end) {
		return c.damaged(cutShort)
	}
	err := c.readAt(end, int64(len(data)-len(end)))
	if err != nil {
		return err
	}
	footer, trailer := end[:footerSize], end[footerSize:]
	c.documents.checksum = binary.LittleEndian.Uint32(trailer[len(trailerMagic):])
	if !bytes.Equal(trailer, trailerFor(footer, c.documents.checksum)) {
		return c.damaged("it is cut short, or its end has changed")
	}
	return c.loadTable(data[:len(data)-len(end)], footer)
}

// loadTable reads the table, and locates the parts that it lists in data, which is all that comes before
// the footer.
func (c *contents) loadTable(data, footer []byte) error {
	start := binary.LittleEndian.Uint64(footer)
	if start > uint64(len(data)) {
		return c.malformed()
	}
	// The checksum is compared before the table is loaded, so that a wrong start cannot bring the whole
	// file into memory.
	place := extent{int64(start), int64(len(data)), binary.LittleEndian.Uint32(footer[8:])}
	err := c.checkExtent(context.Background(), place, "its table")
	if err != nil {
		return err
	}
	c.table = make([]byte, place.to-place.from)
	err = c.readAt(c.table, place.from)
	if err != nil {
		return err
	}

	table := reader{rest: c.table}
	body := reader{rest: data[:start]}
	documents := table.number()
	recordsSize := table.number()
	offset := int64(0)
	for len(table.rest) > 0 {
		b := block{offset: offset}
		keyLength := len(table.counted())
		b.keyTo = uint32(len(c.table) - len(table.rest))
		b.keyFrom = b.keyTo - uint32(keyLength)
		b.size = len(body.take(table.number()))
		b.checksum = uint32(table.number())
		c.blocks = append(c.blocks, b)
		offset += int64(b.size)
	}
	c.documents.from = offset
	c.documents.to = place.from
	c.records = body.take(recordsSize)
	c.ends = body.take(8 * documents)
	c.lengths = body.take(uint64(termFields) * documents)
	if table.failed || body.failed || len(body.rest) > 0 || documents > start {
		return c.malformed()
	}
	return nil
}
