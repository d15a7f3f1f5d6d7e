// Package interrupt ends waiting and reading when a context ends.
package interrupt

import (
	"context"
	"io"
	"time"
)

// Sleep waits for d, and returns the context's error if it ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Reader returns a reader that fails once ctx has ended. A read in progress is not cut short.
func Reader(ctx context.Context, r io.Reader) io.Reader { return reader{ctx, r} }

type reader struct {
	ctx    context.Context
	source io.Reader
}

func (r reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
