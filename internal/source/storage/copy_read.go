package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// errDamagedCopy is wrapped by the errors for a copy that is no longer as WriteCopy wrote it.
var errDamagedCopy = errors.New("the seekable copy is damaged; add its source again")

// OpenCopy opens a file that WriteCopy wrote. Reading it gives the original, uncompressed bytes.
func OpenCopy(path string) (File, error) {
	file, _, err := openLocal(path)
	if err != nil {
		return nil, err
	}
	return readCopy(file, path)
}

// A copyFile reads a seekable copy, whose layout is described in copy_write.go.
type copyFile struct {
	stored File
	path   string
	size   int64 // the size of the original
	table  int64 // the offset of the table of block offsets

	// The block read last is kept, since the next read usually starts in it.
	mu   sync.Mutex
	last *block
}

// A block is one decompressed block of a copy, with the buffer for its compressed frame. Its number
// is -1 while it holds nothing.
type block struct {
	number      int64
	data, frame []byte
}

var (
	blocks = sync.Pool{New: func() any {
		return &block{data: make([]byte, 0, blockSize), frame: make([]byte, maxFrame)}
	}}
	blockDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(2*blockSize))
	})
)

// maxFrame is larger than the frame of a block that does not compress at all.
const maxFrame = blockSize + 1024

// readCopy reads stored as a seekable copy. It takes ownership of stored, and closes it on failure.
func readCopy(stored File, path string) (File, error) {
	c := &copyFile{stored: stored, path: path}
	if err := c.readFooter(); err != nil {
		_ = stored.Close()
		return nil, err
	}
	return c, nil
}

func (c *copyFile) readFooter() error {
	var footer [footerSize]byte
	end := c.stored.Size() - footerSize
	if err := c.readStored(footer[:], end); err != nil {
		return err
	}
	c.size = int64(binary.LittleEndian.Uint64(footer[:]))
	c.table = end - 8*((c.size-1+blockSize)/blockSize+1)
	if string(footer[8:]) != copyMagic || c.size < 0 || c.table < 0 || c.table >= end {
		return c.damaged()
	}
	return nil
}

func (c *copyFile) Size() int64  { return c.size }
func (c *copyFile) Close() error { return c.stored.Close() }

func (c *copyFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	b := c.swapLast(nil)
	if b == nil {
		b = blocks.Get().(*block)
		b.number = -1
	}
	defer func() {
		if displaced := c.swapLast(b); displaced != nil {
			blocks.Put(displaced)
		}
	}()
	done := 0
	for done < len(p) {
		if offset >= c.size {
			return done, io.EOF
		}
		if number := offset / blockSize; number != b.number {
			if err := c.load(b, number); err != nil {
				return done, err
			}
		}
		n := copy(p[done:], b.data[offset%blockSize:])
		done += n
		offset += int64(n)
	}
	return done, nil
}

// swapLast replaces the cached block and returns the previous one. A reader takes the block out
// while it uses it, so that no lock is held during a read.
func (c *copyFile) swapLast(b *block) *block {
	c.mu.Lock()
	defer c.mu.Unlock()
	b, c.last = c.last, b
	return b
}

// load reads and decompresses the numbered block into b.
func (c *copyFile) load(b *block, number int64) error {
	b.number = -1
	bounds := b.frame[:16]
	if err := c.readStored(bounds, c.table+8*number); err != nil {
		return err
	}
	start, end := binary.LittleEndian.Uint64(bounds), binary.LittleEndian.Uint64(bounds[8:])
	if end < start || end-start > maxFrame || end > uint64(c.table) {
		return c.damaged()
	}
	frame := b.frame[:end-start]
	if err := c.readStored(frame, int64(start)); err != nil {
		return err
	}
	decoder, err := blockDecoder()
	if err != nil {
		return err
	}
	data, err := decoder.DecodeAll(frame, b.data[:0])
	if err != nil || int64(len(data)) != min(blockSize, c.size-number*blockSize) {
		return c.damaged()
	}
	b.data = data
	b.number = number
	return nil
}

func (c *copyFile) readStored(p []byte, offset int64) error {
	if offset < 0 {
		return c.damaged()
	}
	n, err := c.stored.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return c.damaged()
	}
	return err
}

func (c *copyFile) damaged() error { return fmt.Errorf("%s: %w", c.path, errDamagedCopy) }
