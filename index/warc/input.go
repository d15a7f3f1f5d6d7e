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

// A cursor reads a source in order. It keeps the failure of a read, or of its context,
// so that neither is taken for damage, whatever a decompressor makes of it.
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
		if c.failure = err; err == io.EOF || err == nil {
			c.failure = errShrank
		}
	}
	return n, c.failure
}

// An input is a buffered cursor: the bytes as they are stored.
type input struct {
	cursor
	in *bufio.Reader
}

// offset is that of the next byte to be taken from the buffer.
func (i *input) offset() int64 { return i.position - int64(i.in.Buffered()) }

func (i *input) seek(offset int64) {
	if ahead := offset - i.offset(); ahead >= 0 && offset <= i.position {
		_, _ = i.in.Discard(int(ahead)) // they are in the buffer
		return
	}
	i.position = offset
	i.in.Reset(&i.cursor)
}
