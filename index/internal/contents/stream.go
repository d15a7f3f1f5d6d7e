package contents

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"revenant/internal/interrupt"
)

// The bytes unpacked from a file, at all levels together, may not exceed unpackAllowance plus
// unpackRatio times the file's size.
const (
	unpackAllowance = 128 << 20
	unpackRatio     = 250
)

var errBomb = fmt.Errorf("the file unpacks to more than %d times its size", unpackRatio)

func budgetFor(size int64) int64 {
	return unpackAllowance + min(size, math.MaxInt64/2/unpackRatio)*unpackRatio
}

// A salvagingReader reports a read error as the end of the stream and keeps it in failure, so that
// the bytes before the error can still be looked into.
type salvagingReader struct {
	source  io.Reader
	budget  *int64 // reduced by each read; nil means no limit
	ended   bool
	failure error
}

// limitUnpacking returns a stream that counts against the limit on unpacking.
func (w *walker) limitUnpacking(source io.Reader) *salvagingReader {
	return &salvagingReader{source: interrupt.Reader(w.ctx, source), budget: &w.budget}
}

func (r *salvagingReader) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.source.Read(p)
	if r.budget != nil {
		*r.budget -= int64(n)
		if *r.budget < 0 {
			err = errBomb
		}
	}
	r.ended = err != nil
	if err != io.EOF {
		r.failure = err
	}
	return n, nil
}

// A seekableFile can be read at any offset without being copied first.
type seekableFile interface {
	io.ReaderAt
	io.Seeker
}

// asSection returns the unread part of a file, if that can be read at any offset.
func asSection(file io.Reader) (*io.SectionReader, bool) {
	seekable, ok := file.(seekableFile)
	if !ok {
		return nil, false
	}
	start, err := seekable.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, false
	}
	end, err := seekable.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, false
	}
	return io.NewSectionReader(seekable, start, end-start), true
}

// spool copies a stream to a temporary file, which lasts until use returns.
func (w *walker) spool(stream io.Reader, use func(*io.SectionReader) error) (err error) {
	if err := os.MkdirAll(w.scratchDir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(w.scratchDir, "contents-")
	if err != nil {
		return err
	}
	defer func() {
		cleanupErr := errors.Join(file.Close(), os.Remove(file.Name()))
		if err == nil {
			err = cleanupErr
		}
	}()
	size, err := io.Copy(file, stream)
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, size))
}
