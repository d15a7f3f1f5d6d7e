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
	// maxHelpers is enough for the one goroutine that takes the rows.
	maxHelpers = 8
	// maxPartWeight bounds the memory that a part's entries take while they wait.
	maxPartWeight = 8 << 20
)

var (
	errTail     = errors.New("the scan reached a cut tail")
	errPartFull = errors.New("the part has as many entries as it may keep")
)

// A splitScan spreads one container over several cores. Helpers scan the parts ahead, each from
// the first place that looks like a record. A helper's entries are used only from the point
// that the scan in order arrives at, so the result is always that of a single goroutine.
type splitScan struct {
	container      *warc.Container
	size, partSize int64
	offset         int64 // all before it was delivered
	deliver        func(*entry) error
}

// A part is a helper's work. Its entries may stop early, or be wrong from the start.
type part struct {
	start, end int64
	entries    []*entry
	cancel     context.CancelFunc
	done       chan struct{}
}

func (s *splitScan) run(ctx context.Context) error {
	helpers := min(runtime.GOMAXPROCS(0), maxHelpers)
	// The first record comes first, since it shows whether the file can be split at all.
	if err := s.scanTo(ctx, s.offset+1); err != nil {
		return err
	}
	if helpers == 1 || s.size-s.offset <= s.partSize {
		return s.scanTo(ctx, s.size)
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var ahead []*part
	for planned := s.offset; s.offset < s.size; ahead = ahead[1:] {
		for planned = max(planned, s.offset); len(ahead) <= helpers && planned < s.size; planned += s.partSize {
			partCtx, cancelPart := context.WithCancel(ctx)
			p := &part{start: planned, end: min(planned+s.partSize, s.size), cancel: cancelPart, done: make(chan struct{})}
			ahead = append(ahead, p)
			running.Go(func() { p.scan(partCtx, s.container) })
		}
		if err := s.take(ctx, ahead[0]); err != nil {
			return err
		}
	}
	return nil
}

// scan ignores errors: whatever a part lacks is scanned in order, which meets them again.
func (p *part) scan(ctx context.Context, container *warc.Container) {
	defer close(p.done)
	from, err := container.Find(ctx, p.start, p.end)
	if err != nil {
		return
	}
	weight := 0
	_ = scanEntries(ctx, container, from, p.end, func(e *entry) error {
		p.entries = append(p.entries, e)
		if weight += e.weight(); weight > maxPartWeight {
			return errPartFull
		}
		return nil
	})
}

// take delivers everything that starts before the end of p.
func (s *splitScan) take(ctx context.Context, p *part) error {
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
