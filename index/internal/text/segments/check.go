package segments

import (
	"context"
	"hash/crc32"
)

// A Depth says how much of a segment is read and compared with its checksums.
type Depth int

// Each depth includes the ones before it.
const (
	Table     Depth = iota // the table and what follows it, which is quick at any size
	Documents              // the ids, attributes and lengths too, after which the segment is safe to use
	Whole                  // the terms too, which is every byte
)

func (c *contents) check(ctx context.Context, depth Depth) error {
	if depth == Whole {
		err := c.checkBlocks(ctx)
		if err != nil {
			return err
		}
	}
	if depth >= Documents {
		return c.checkDocuments(ctx)
	}
	return ctx.Err()
}

func (c *contents) checkBlocks(ctx context.Context) error {
	for _, b := range c.blocks {
		err := c.checkExtent(ctx, extent{b.offset, b.offset + int64(b.size), b.checksum}, "some terms")
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *contents) checkDocuments(ctx context.Context) error {
	return c.checkExtent(ctx, c.documents, "its documents")
}

// checkExtent compares an extent with its checksum. What names the extent in the error.
func (c *contents) checkExtent(ctx context.Context, e extent, what string) error {
	checksum, err := c.checksumOf(ctx, e)
	if err != nil {
		return err
	}
	if checksum != e.checksum {
		return c.damaged("the checksum of " + what + " differs")
	}
	return nil
}

// checksumOf computes the checksum of an extent. It reads the file in pieces, and not its mapping, so that
// resident memory does not grow.
func (c *contents) checksumOf(ctx context.Context, e extent) (uint32, error) {
	buffer := make([]byte, min(pieceSize, e.to-e.from))
	checksum := uint32(0)
	for offset := e.from; offset < e.to; offset += pieceSize {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		piece := buffer[:min(pieceSize, e.to-offset)]
		err := c.readAt(piece, offset)
		if err != nil {
			return 0, err
		}
		checksum = crc32.Update(checksum, castagnoli, piece)
	}
	return checksum, nil
}
