package warc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// A source is the stretch of a file that holds a container.
type source struct {
	r         io.ReaderAt
	base, end int64

	dictionaryOnce sync.Once
	dictionary     *dictionary
	dictionaryErr  error
}

var (
	errShrank  = fmt.Errorf("the file is shorter than it was: %w", io.ErrUnexpectedEOF)
	errChanged = errors.New("the file changed while it was read")
)

// A cursor reads a source sequentially. It remembers a read error or a cancelled context, so that
// neither is mistaken for damage, however a decompressor reports it.
type cursor struct {
	ctx      context.Context
	source   *source
	position int64
	failure  error
}

func (c *cursor) Read(p []byte) (int, error) {
	if c.failure == nil {
		c.failure = c.ctx.Err()
	}
	if c.failure != nil {
		return 0, c.failure
	}
	if c.position >= c.source.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), c.source.end-c.position)]
	n, err := c.source.r.ReadAt(p, c.position)
	c.position += int64(n)
	if n < len(p) {
		c.failure = err
		if err == io.EOF || err == nil {
			c.failure = errShrank
		}
	}
	return n, c.failure
}

// An input is a buffered cursor. It gives the bytes as they are stored, before decompression.
type input struct {
	cursor
	in *bufio.Reader
}

// offset returns the file offset of the next byte that the buffer will give.
func (i *input) offset() int64 { return i.position - int64(i.in.Buffered()) }

func (i *input) seek(offset int64) {
	if ahead := offset - i.offset(); ahead >= 0 && offset <= i.position {
		_, _ = i.in.Discard(int(ahead)) // they are in the buffer
		return
	}
	i.position = offset
	i.in.Reset(&i.cursor)
}
