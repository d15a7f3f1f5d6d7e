package release

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"revenant/index/warc"
	"revenant/internal/codec"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/scratch"
	"revenant/internal/source/storage"
)

// The records of a batch are encoded in parallel, and then written in order. A batch is small enough
// to fit in the buffer of a remote file, so nothing is fetched twice.
const (
	batchRecords = 256
	batchBytes   = 8 << 20
	maxFollowers = 8 // how many further records of one URL are kept in a WARC with the first
)

// write writes the WARCs that the folder lacks.
func (r *run) write(ctx context.Context) error {
	resume, err := r.folder.resume(ctx, r.summary, r.Notify)
	if err != nil {
		return err
	}
	r.summary = resume.Summary
	out := &output{run: r}
	defer out.abandon()
	var total, done int64
	for number, s := range r.sources {
		if s.superseded {
			continue
		}
		total += s.stamp.Size
		if number < resume.Source {
			done = total
		}
	}
	advance := input.Meter(r.Progress, input.Releasing, total)
	advance(done + resume.Offset)
	from := resume.Offset
	for number := resume.Source; number < len(r.sources); number++ {
		if s := r.sources[number]; !s.superseded {
			c := &copier{run: r, out: out, source: number, offset: from, reported: from, advance: advance}
			if err := c.copy(ctx); err != nil {
				return fmt.Errorf("releasing %s: %w", s, err)
			}
		}
		from = 0
	}
	return out.finishWARC(len(r.sources), 0)
}

// A copier copies one source into the release.
type copier struct {
	*run
	out     *output
	source  int
	file    storage.File
	advance func(int64)

	offset             int64 // everything before this is in the batch or has been written
	reported           int64 // everything before this has been reported as progress
	pairStart, pairEnd int64 // the latest span of records that must go into one WARC
	damaged            int64 // how many damaged stretches were met since the last item
	followers          int   // how many items in a row have had follows set
	batch              []*item
	batchSize          int64
}

// copy writes the source's records from c.offset on. The survey has found the captures, so only the
// stretches between them are scanned for other records.
func (c *copier) copy(ctx context.Context) (err error) {
	s := c.sources[c.source]
	if c.file, err = s.ifUnchanged(storage.OpenSequential(ctx, s.path, c.offset)); err != nil {
		return err
	}
	defer c.file.Close()
	container, err := warc.NewContainer(c.file, c.file.Size())
	if err != nil {
		return err
	}
	start := place{c.source, warc.Extent{Offset: c.offset}}.key("")
	for row, err := range c.places.Under(scratch.Ordered(int64(c.source))) {
		if err != nil {
			return err
		}
		if row.Key < start {
			continue
		}
		if err := c.take(ctx, container, row); err != nil {
			return err
		}
	}
	if err := c.takeOthers(ctx, container, c.file.Size()); err != nil {
		return err
	}
	if err := c.flush(ctx); err != nil {
		return err
	}
	c.summary.Damaged += c.damaged
	c.advance(c.file.Size() - c.reported)
	return c.checkUnchanged(ctx)
}

// checkUnchanged fails if a local source has been written to while it was being copied.
func (c *copier) checkUnchanged(ctx context.Context) error {
	s := c.sources[c.source]
	if storage.IsRemote(s.path) {
		return nil
	}
	stamp, err := storage.Stat(ctx, s.path)
	if err == nil && stamp != s.stamp {
		return input.ErrChanged
	}
	return err
}

// take handles one row of run.places, after adding the other records that come before it.
func (c *copier) take(ctx context.Context, container *warc.Container, row scratch.Row) error {
	if strings.HasSuffix(row.Key, pairPlace) {
		d := codec.Decode(row.Value)
		start, end := d.Int(), d.Int()
		err := c.takeOthers(ctx, container, start)
		c.pairStart, c.pairEnd = start, end
		return err
	}
	next := decodeCapture(row.Value)
	if err := c.takeOthers(ctx, container, next.Offset); err != nil {
		return err
	}
	c.offset = next.Offset + next.Length
	return c.add(ctx, &item{capture: next, indexed: true})
}

// takeOthers takes the records that are not captures, up to an offset.
func (c *copier) takeOthers(ctx context.Context, container *warc.Container, until int64) error {
	if c.offset >= until {
		return nil
	}
	var other *capture
	from := c.offset
	c.offset = until
	return container.Scan(ctx, from, until,
		func(record *warc.Reader) {
			other = &capture{url: strings.Clone(record.URL), id: strings.Clone(record.ID)}
		},
		func(step warc.Step) error {
			if step.Problem != nil && step.Problem.Lost {
				c.damaged++
				c.reportDamage(c.sources[c.source], *step.Problem)
			}
			if !step.Whole {
				return nil
			}
			other.place = place{c.source, step.Extent}
			if other.url != "" && c.blocked(other.url) {
				other.outcome = blocked
			}
			return c.add(ctx, &item{capture: other})
		})
}

// add appends an item to the batch. It first writes a batch that is full, unless the item has to stay
// with the one before it.
func (c *copier) add(ctx context.Context, it *item) error {
	it.damaged = c.damaged
	c.damaged = 0
	if n := len(c.batch); n > 0 {
		isInPair := it.Offset > c.pairStart && it.Offset < c.pairEnd
		sameURL := it.url == c.batch[n-1].url
		it.tied = isInPair && n < 2*batchRecords
		it.follows = it.tied || sameURL && c.followers < maxFollowers
	}
	if it.follows {
		c.followers++
	} else {
		c.followers = 0
	}
	isFull := len(c.batch) >= batchRecords || c.batchSize+it.Length > batchBytes
	if isFull && !it.follows {
		if err := c.flush(ctx); err != nil {
			return err
		}
	}
	c.batch = append(c.batch, it)
	c.batchSize += it.Length
	return nil
}

// flush encodes the batch, writes it and empties it.
func (c *copier) flush(ctx context.Context) error {
	batch := c.batch
	c.batch, c.batchSize = nil, 0
	defer func() {
		for _, it := range batch {
			if it.spill != nil {
				_ = it.spill.Close() // It has been copied, or is not needed.
			}
		}
	}()
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(min(4*runtime.GOMAXPROCS(0), 16)) // More than there are cores, since originals may be remote.
	for _, it := range batch {
		if it.outcome == blocked {
			continue
		}
		workers.Go(func() error {
			if err := c.encode(working, c.file, it); err != nil {
				return fmt.Errorf("the record at offset %d: %w", it.Offset, err)
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	for unit := range runs(batch, func(it *item) bool { return it.follows }) {
		if err := c.out.write(ctx, unit); err != nil {
			return err
		}
		c.advance(unit[0].Offset - c.reported)
		c.reported = unit[0].Offset
	}
	return nil
}
