package records

import (
	"context"
	"errors"
	"io"

	"revenant/index/internal/captures"
	"revenant/index/warc"
)

// ErrNotSeekable says that a container must be inflated before it can be scanned.
var ErrNotSeekable = warc.ErrNotSeekable

// A Problem is something wrong with a container.
type Problem = warc.Problem

// A Sink takes what a scan finds, in the order of the file and on the goroutine that called Scan.
type Sink interface {
	Capture(captures.Row) error
	Problem(Problem) error
	// Checkpoint says that all before offset was delivered, and that a scan from there delivers
	// exactly the rest. The last one is the end of the file, or else the start of a cut record or
	// of a final POST request, whose response may be yet to come.
	Checkpoint(offset int64) error
}

// Sniff reports whether a file is a WARC or ARC container, in any compression.
func Sniff(r io.ReaderAt, size int64) bool {
	container, err := warc.NewContainer(r, size)
	return err == nil && container.Recognised()
}

// Inflate returns a container uncompressed. After a bad member it calls damaged and goes on.
func Inflate(r io.ReaderAt, size int64, damaged func(Problem)) (io.ReadCloser, error) {
	container, err := warc.NewContainer(r, size)
	if err != nil {
		return nil, err
	}
	return container.Inflate(damaged), nil
}

// Scan delivers the captures and problems of a container, from its start or from a checkpoint.
// Rows lack only the Source, Copy, Base and Name of their Place. The error is ErrNotSeekable,
// or that of sink, ctx or r; damage is never an error, and an error of r is never damage.
// Several goroutines read r, and some bytes are read twice.
func Scan(ctx context.Context, r io.ReaderAt, size, from int64, sink Sink) error {
	return scanInParts(ctx, r, size, from, sink, partSize)
}

func scanInParts(ctx context.Context, r io.ReaderAt, size, from int64, sink Sink, partSize int64) error {
	container, err := warc.NewContainer(r, size)
	if err != nil {
		return err
	}
	pairs := &pairer{sink: sink, checkpoint: from}
	split := splitScan{container: container, size: size, partSize: partSize, offset: from, deliver: pairs.add}
	if err := split.run(ctx); err != nil && !errors.Is(err, errTail) {
		return err
	}
	return pairs.finish()
}
