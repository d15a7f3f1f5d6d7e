package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/captures"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
	"revenant/index/warc"
)

// Verify reads every capture and checks it against its recorded digests and the index. It calls
// found, one call at a time, for each source that is offline or changed and for each capture that
// fails, and returns how many captures it checked. The progress function may be nil.
func (a *Archive) Verify(ctx context.Context, found func(Problem), progress func(Progress)) (checked int64, err error) {
	work := a.activities.begin(Verifying, a.Status().Captures, progress)
	defer work.end()
	var lock sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, source := range a.store.Sources() {
		if !source.Visible() {
			continue
		}
		group.Go(func() error {
			count, err := a.verifySource(ctx, &source, work, func(p Problem) {
				lock.Lock()
				defer lock.Unlock()
				found(p)
			})
			work.advance(a.store.Tally(source.ID).Captures - count)
			lock.Lock()
			defer lock.Unlock()
			checked += count
			return err
		})
	}
	err = group.Wait()
	return checked, err
}

func (a *Archive) verifySource(ctx context.Context, source *captures.Source, work *activity, found func(Problem)) (checked int64, err error) {
	if p, differs := compareSource(ctx, source); differs && ctx.Err() == nil {
		if found(p); p.Lost {
			return 0, nil
		}
	}
	for row, err := range a.store.InSource(source.ID) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return checked, err
		}
		if p, failed := a.verifyRow(ctx, source, &row); failed {
			found(p)
		}
		checked++
		work.advance(1)
	}
	return checked, nil
}

// compareSource looks for a change in a source as a whole.
func compareSource(ctx context.Context, source *captures.Source) (p Problem, differs bool) {
	if source.Kind == captures.Site {
		if _, err := os.Stat(source.Path); err != nil {
			return sourceProblem(sourceError(source.Path, err)), true
		}
		return Problem{}, false
	}
	file, stamp, err := storage.OpenRange(ctx, source.Path, 0, sampleLength)
	if err != nil {
		return sourceProblem(sourceError(source.Path, err)), true
	}
	defer file.Close()
	switch size := stamp.Size; {
	case source.State == captures.Unfinished:
		return Problem{Path: source.Path, Offset: -1, Message: "has not been read to its end: add it again"}, true
	case size > source.Size && hasSample(file, source):
		return Problem{Path: source.Path, Offset: -1, Message: "has grown since it was added: add it again to take in the rest"}, true
	case size != source.Size:
		err = fmt.Errorf("it has %d bytes, and had %d", size, source.Size)
	case source.Copies > 0 && storage.IsRemote(source.Path):
		if stamp != stampOf(source) {
			err = storage.ErrChanged
		}
	case source.Copies > 0:
		var sum uint32
		if sum, err = checksumOf(ctx, io.NewSectionReader(file, 0, size)); err == nil && sum != source.Checksum {
			err = errors.New("its checksum differs")
		}
	}
	if err != nil {
		return sourceProblem(sourceError(source.Path, err)), true
	}
	return Problem{}, false
}

func (a *Archive) verifyRow(ctx context.Context, source *captures.Source, row *captures.Row) (p Problem, failed bool) {
	message, _, err := a.openPlace(ctx, source, row)
	if err == nil {
		err = drain(message.Body)
	}
	if err == nil && row.Place.Form == captures.Record {
		err = a.verifyRecord(ctx, source, row)
	}
	if err == nil {
		return Problem{}, false
	}
	p = Problem{Message: err.Error(), Lost: !errors.Is(err, warc.ErrNonconforming)}
	if sourceErr, ok := errors.AsType[*SourceError](err); ok {
		p = sourceProblem(sourceErr)
	}
	p.Path, p.Offset = joinPath(source.Path, row.Place.Name), -1
	if row.Place.Form == captures.Record {
		p.Offset, p.Message = row.Place.Offset-row.Place.Base, row.URL+": "+p.Message
	}
	return p, true
}

func (a *Archive) verifyRecord(ctx context.Context, source *captures.Source, row *captures.Row) error {
	file, _, err := a.openFile(ctx, source, &row.Place)
	if err != nil {
		return sourceError(source.Path, err)
	}
	defer file.Close()
	return records.Verify(file, row.Place)
}

func sourceProblem(e *SourceError) Problem {
	return Problem{Path: e.Path, Offset: -1, Message: e.advice(), Lost: true}
}
