// Package watched wraps a reader or a writer so that its first error is kept.
//
// A parser or a compressor that sits on top reports a failing disk and malformed data alike, and
// often without wrapping the cause. Its caller asks the wrapper which of the two it was.
package watched

import (
	"io"
	"sync/atomic"
)

// A Reader counts the bytes that From gives, and keeps its first error other than io.EOF. Every
// read after that returns the same error.
type Reader struct {
	From  io.Reader
	Count int64
	Err   error
}

func (r *Reader) Read(p []byte) (int, error) {
	if r.Err != nil {
		return 0, r.Err
	}
	n, err := r.From.Read(p)
	r.Count += int64(n)
	if err != io.EOF { // An error that only wraps io.EOF, such as a dropped connection, is not the end.
		r.Err = err
	}
	return n, err
}

// A Writer counts the bytes that To takes, and keeps its first error. Every write after that
// returns the same error.
type Writer struct {
	To    io.Writer
	Count int64
	Err   error
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.Err != nil {
		return 0, w.Err
	}
	n, err := w.To.Write(p)
	w.Count += int64(n)
	w.Err = err
	return n, err
}

// A ReaderAt keeps the first error of From. It is safe for concurrent use.
type ReaderAt struct {
	From io.ReaderAt
	// Size is how many bytes From should have. An io.EOF before that is an error like any other.
	Size int64
	// OnRead, if set, is told the number of bytes of each read, on the goroutine that made it.
	OnRead func(n int64)

	err atomic.Pointer[error]
}

// ReadAt reads from From. It takes a negative offset, which damaged data may lead to, for one past the end.
func (r *ReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, io.EOF
	}
	n, err := r.From.ReadAt(p, offset)
	if r.OnRead != nil {
		r.OnRead(int64(n))
	}
	isAtEnd := err == io.EOF && offset+int64(n) >= r.Size
	if err != nil && !isAtEnd {
		first := err // The copy keeps err itself off the heap.
		r.err.CompareAndSwap(nil, &first)
	}
	return n, err
}

// Err returns the first error, or nil.
func (r *ReaderAt) Err() error {
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}
