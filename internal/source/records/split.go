package records

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"revenant/index/warc"
)

const (
	// partSize is how many stored bytes one goroutine scans at a time.
	partSize = 4 << 20
	// maxWorkers is enough to keep busy the one goroutine that receives the rows.
	maxWorkers = 8
	// maxPartMemory bounds the memory that a part's entries take while they wait.
	maxPartMemory = 8 << 20
)

var (
	errTail     = errors.New("the scan reached a cut tail")
	errPartFull = errors.New("the part has as many entries as it may keep")
)

// A splitScan spreads the scan of one container over several cores. Workers scan the parts ahead,
// each from the first place that looks like a record. That guess may be wrong, so a worker's entry
// is used only if the sequential scan arrives at exactly its offset. The result is therefore always
// the same as a single goroutine's.
type splitScan struct {
	container      *warc.Container
	size, partSize int64
	offset         int64 // everything before this offset has been delivered
	deliver        func(*entry) error
}

// A part is the stretch that one worker scans. Its entries may stop early, or may all be wrong.
type part struct {
	start, end int64
	entries    []*entry
	cancel     context.CancelFunc
	done       chan struct{}
}

func (s *splitScan) run(ctx context.Context) error {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	// Scan the first record alone, since it shows whether the file is seekable at all.
	if err := s.scanTo(ctx, s.offset+1); err != nil {
		return err
	}
	if workers == 1 || s.size-s.offset <= s.partSize {
		return s.scanTo(ctx, s.size)
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var ahead []*part
	nextStart := s.offset
	for s.offset < s.size {
		nextStart = max(nextStart, s.offset)
		for len(ahead) <= workers && nextStart < s.size {
			partCtx, cancelPart := context.WithCancel(ctx)
			p := &part{start: nextStart, end: min(nextStart+s.partSize, s.size), cancel: cancelPart, done: make(chan struct{})}
			ahead = append(ahead, p)
			running.Go(func() { p.scan(partCtx, s.container) })
			nextStart += s.partSize
		}
		if err := s.deliverPart(ctx, ahead[0]); err != nil {
			return err
		}
		ahead = ahead[1:]
	}
	return nil
}

// scan collects the part's entries. It ignores errors, because the sequential scan covers whatever
// the part lacks and meets the same errors itself.
func (p *part) scan(ctx context.Context, container *warc.Container) {
	defer close(p.done)
	from, err := container.Find(ctx, p.start, p.end)
	if err != nil {
		return
	}
	used := 0
	_ = scanEntries(ctx, container, from, p.end, func(e *entry) error {
		p.entries = append(p.entries, e)
		used += e.memorySize()
		if used > maxPartMemory {
			return errPartFull
		}
		return nil
	})
}

// deliverPart delivers everything that starts before the end of p.
func (s *splitScan) deliverPart(ctx context.Context, p *part) error {
	defer p.cancel()
	if s.offset >= p.end {
		return nil
	}
	<-p.done
	for _, e := range p.entries {
		if err := s.scanTo(ctx, e.start); err != nil {
			return err
		}
		if e.start == s.offset {
			if err := s.accept(e); err != nil {
				return err
			}
		}
	}
	p.entries = nil
	return s.scanTo(ctx, p.end)
}

// scanTo scans sequentially, and delivers the entries that start before until.
func (s *splitScan) scanTo(ctx context.Context, until int64) error {
	if s.offset >= until {
		return ctx.Err()
	}
	return scanEntries(ctx, s.container, s.offset, until, s.accept)
}

func (s *splitScan) accept(e *entry) error {
	s.offset = e.next
	if err := s.deliver(e); err != nil {
		return err
	}
	if e.isTail() {
		return errTail
	}
	return nil
}
