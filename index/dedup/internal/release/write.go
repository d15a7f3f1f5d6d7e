package release

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"revenant/index"
	"revenant/index/dedup/internal/input"
	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
	"revenant/index/warc"
	"revenant/internal/scratch"
)

// The records of a batch are encoded side by side, and then written in order. Its bytes fit the
// window that is kept of a remote file.
const (
	batchRecords = 256
	batchBytes   = 8 << 20
	maxFollowers = 8 // records of one URL that are kept together
)

// write writes the WARCs that the folder lacks.
func (r *run) write(ctx context.Context) error {
	resume, err := r.folder.resume(ctx, r.summary, r.Note)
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
		if total += s.stamp.Size; number < resume.Source {
			done = total
		}
	}
	advance := input.Meter(r.Progress, index.Releasing, total)
	advance(done + resume.Offset)
	for number, from := resume.Source, resume.Offset; number < len(r.sources); number, from = number+1, 0 {
		if s := r.sources[number]; !s.superseded {
			c := &copier{run: r, out: out, source: number, offset: from, reported: from, advance: advance}
			if err := c.copy(ctx); err != nil {
				return fmt.Errorf("releasing %s: %w", s.Name, err)
			}
		}
	}
	return out.finishPart(len(r.sources), 0)
}

// A copier takes one source into the release.
type copier struct {
	*run
	out     *output
	source  int
	file    storage.File
	advance func(int64)

	offset, reported int64 // all before these is in the batch or written, and shown as progress
	pairEnd          int64 // records that start before this are tied to the one before
	pairStart        int64
	damaged          int64 // stretches since the last item
	followers        int
	batch            []*item
	batchSize        int64
}

// copy takes the captures from the survey, and reads only what lies between them.
func (c *copier) copy(ctx context.Context) (err error) {
	s := c.sources[c.source]
	if c.file, err = s.checked(storage.OpenSweep(ctx, s.path, c.offset)); err != nil {
		return err
	}
	defer c.file.Close()
	container, err := warc.NewContainer(c.file, c.file.Size())
	if err != nil {
		return err
	}
	start := place{c.source, warc.Extent{Offset: c.offset}}.key("")
	for row, err := range c.places.Under(scratch.Ordered(int64(c.source))) {
		if err == nil && row.Key >= start {
			err = c.take(ctx, container, row)
		}
		if err != nil {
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

// checkUnchanged is for a local file, which can be written to while it is open.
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

func (c *copier) take(ctx context.Context, container *warc.Container, row scratch.Row) error {
	if strings.HasSuffix(row.Key, pairPlace) {
		d := captures.Decode(row.Value)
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
				c.noteDamage(c.sources[c.source], *step.Problem)
			}
			if !step.Whole {
				return nil
			}
			if other.place = (place{c.source, step.Extent}); other.url != "" && c.blocked(other.url) {
				other.fate = blocked
			}
			return c.add(ctx, &item{capture: other})
		})
}

func (c *copier) add(ctx context.Context, it *item) error {
	it.damaged, c.damaged = c.damaged, 0
	if n := len(c.batch); n > 0 {
		it.tied = it.Offset > c.pairStart && it.Offset < c.pairEnd && n < 2*batchRecords
		it.follows = it.tied || it.url == c.batch[n-1].url && c.followers < maxFollowers
	}
	if c.followers++; !it.follows {
		if c.followers = 0; len(c.batch) >= batchRecords || c.batchSize+it.Length > batchBytes {
			if err := c.flush(ctx); err != nil {
				return err
			}
		}
	}
	c.batch, c.batchSize = append(c.batch, it), c.batchSize+it.Length
	return nil
}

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
		if it.fate == blocked {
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
