// Package input reads the files that are scanned and released.
package input

import (
	"context"
	"errors"
	"hash"
	"io"
	"os"
	"sync"

	"revenant/internal/interrupt"
	"revenant/internal/source/records"
	"revenant/internal/source/storage"
)

// Hashed is a file that is hashed while something else reads it, in whatever order. Each read first
// hashes any bytes that were skipped before it, so a remote file does not have to be fetched twice.
type Hashed struct {
	storage.File
	ctx      context.Context
	advanced func(bytes int64)

	lock   sync.Mutex
	hash   hash.Hash
	hashed int64 // how many bytes have been hashed
	buffer []byte
}

// NewHashed wraps a file. It calls advanced with the size of each block that it hashes.
func NewHashed(ctx context.Context, file storage.File, h hash.Hash, advanced func(bytes int64)) *Hashed {
	return &Hashed{File: file, ctx: ctx, hash: h, advanced: advanced, buffer: make([]byte, 128<<10)}
}

// ReadAt implements io.ReaderAt.
func (h *Hashed) ReadAt(p []byte, offset int64) (int, error) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if err := h.catchUp(min(offset, h.Size())); err != nil {
		return 0, err
	}
	n, err := h.File.ReadAt(p, offset)
	if n > 0 && offset+int64(n) > h.hashed {
		h.hashBlock(p[h.hashed-offset : n])
	}
	return n, err
}

// Sum hashes what is left, and returns the hash of the whole file.
func (h *Hashed) Sum() ([]byte, error) {
	h.lock.Lock()
	defer h.lock.Unlock()
	err := h.catchUp(h.Size())
	return h.hash.Sum(nil), err
}

func (h *Hashed) catchUp(offset int64) error {
	for h.hashed < offset {
		block := h.buffer[:min(int64(len(h.buffer)), offset-h.hashed)]
		if n, err := h.File.ReadAt(block, h.hashed); n < len(block) {
			if errors.Is(err, io.EOF) {
				return ErrChanged
			}
			return err
		}
		h.hashBlock(block)
		if h.ctx.Err() != nil {
			return h.ctx.Err()
		}
	}
	return nil
}

func (h *Hashed) hashBlock(block []byte) {
	_, _ = h.hash.Write(block) // Writing to a hash cannot fail.
	h.hashed += int64(len(block))
	h.advanced(int64(len(block)))
}

// ErrChanged says that a file is no longer what it was when it was opened.
var ErrChanged = errors.New("the file changed while it was being read")

// A Temp is a temporary file that closing removes.
type Temp struct{ *os.File }

// NewTemp makes a file in dir, or in the system's folder if that is empty.
func NewTemp(dir string) (Temp, error) {
	file, err := os.CreateTemp(dir, "revenant-dedup-")
	if err == nil {
		// On systems that can remove an open file, this means that not even a kill leaves it behind.
		_ = os.Remove(file.Name())
	}
	return Temp{file}, err
}

// Close removes the file.
func (t Temp) Close() error {
	defer os.Remove(t.Name())
	return t.File.Close()
}

// Inflate writes the uncompressed bytes of a WARC or ARC that was compressed whole, and returns their number.
func Inflate(ctx context.Context, to io.Writer, file storage.File, damaged func(records.Problem)) (size int64, err error) {
	plain, err := records.Inflate(file, file.Size(), damaged)
	if err != nil {
		return 0, err
	}
	defer plain.Close()
	return io.Copy(to, interrupt.Reader(ctx, plain))
}
