package payload

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"revenant/internal/rows"
	"revenant/internal/source/storage"
)

const (
	// windowBytes is about how much one window downloads. A longer record is not prefetched.
	windowBytes = 4 << 20
	// maxGap is how many unwanted bytes are downloaded in order to save a request.
	maxGap = 512 << 10
	// maxRequests is how many requests a Prefetcher has under way, which is as many as a browser would.
	maxRequests = 6
)

// A Prefetcher downloads the records of remote sources before they are read, many with each request.
// It serves one pass over the captures, and does not ask again for a source that has failed.
type Prefetcher struct {
	files    *Files
	requests chan struct{}
	failures sync.Map // from a source's id to an error
}

// NewPrefetcher returns a Prefetcher for one pass.
func (r *Reader) NewPrefetcher() *Prefetcher {
	return &Prefetcher{files: r.files, requests: make(chan struct{}, maxRequests)}
}

// A Window is a few megabytes of records that are downloaded together. One goroutine calls Add and
// then Fetch. After that, any number may read through its Context.
type Window struct {
	prefetcher *Prefetcher
	spans      []*span
	bytes      int64
}

// A span is a range of a source. Its content or its error is set when done is closed.
type span struct {
	source     uint32
	start, end int64

	done    chan struct{}
	content *storage.Span
	err     error
}

// storedRange returns where a place's bytes lie in a source that is one file.
func storedRange(place *rows.Place) (offset, length int64) {
	if place.Form == rows.Record {
		return place.Offset, place.Length
	}
	return place.Base, place.Length
}

// NewWindow returns an empty window.
func (p *Prefetcher) NewWindow() *Window { return &Window{prefetcher: p} }

// Add asks for the bytes of a place in a remote source.
func (w *Window) Add(place *rows.Place) {
	wide := withMargins(place) // They are read if the record is listed.
	offset, length := storedRange(place)
	if place.Form == rows.Record {
		offset, length = storedRange(&wide)
	}
	if place.Copy == 0 && length <= windowBytes {
		w.extend(&span{source: place.Source, start: offset, end: offset + max(1, length)})
	}
}

// extend adds a span, as part of an earlier one if that is near. Recent spans are the likely ones.
func (w *Window) extend(next *span) {
	const spansTried = 64
	for _, s := range slices.Backward(w.spans[max(0, len(w.spans)-spansTried):]) {
		if s.source == next.source && next.start <= s.end+maxGap && next.end >= s.start-maxGap {
			w.bytes -= s.end - s.start
			s.start = min(s.start, next.start)
			s.end = max(s.end, next.end)
			w.bytes += s.end - s.start
			return
		}
	}
	w.spans = append(w.spans, next)
	w.bytes += next.end - next.start
}

// IsFull reports whether it is time to call Fetch.
func (w *Window) IsFull() bool { return w.bytes >= windowBytes }

// A Cost is what it takes to read some captures.
type Cost struct {
	Sources  int
	Bytes    int64   // of their records
	Download int64   // with the bytes between records that are fetched together
	Rounds   float64 // of requests that wait for one another
	Remote   string  // the path of one source that is downloaded from
}

// AddCostTo counts what Fetch would do.
func (w *Window) AddCostTo(cost *Cost) {
	cost.Download += w.bytes
	cost.Rounds += float64(len(w.spans)) / maxRequests
}

// Fetch starts the downloads, which end with the context at the latest.
func (w *Window) Fetch(ctx context.Context) error {
	p := w.prefetcher
	for _, s := range w.spans {
		select {
		case p.requests <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		s.done = make(chan struct{})
		source, _ := p.files.store.Source(s.source) // If it has been removed, nothing reads the span.
		go func() {
			defer close(s.done)
			s.content, s.err = p.download(storage.Patiently(ctx), source.Path, s)
			<-p.requests
		}()
	}
	return nil
}

func (p *Prefetcher) download(ctx context.Context, location string, s *span) (*storage.Span, error) {
	if err := p.failureOf(s.source); err != nil {
		return nil, err
	}
	content, err := storage.FetchSpan(ctx, location, s.start, s.end-s.start)
	if err != nil && !errors.Is(err, storage.ErrChanged) {
		p.failures.Store(s.source, err)
	}
	return content, err
}

func (p *Prefetcher) failureOf(source uint32) error {
	failure, _ := p.failures.Load(source)
	err, _ := failure.(error)
	return err
}

type windowKey struct{}

// Context returns a context with which reads take their bytes from the window, if it has them.
func (w *Window) Context(ctx context.Context) context.Context {
	return context.WithValue(storage.Patiently(ctx), windowKey{}, w)
}

// openRemote opens a remote source in order to read one place.
func openRemote(ctx context.Context, location string, place *rows.Place) (storage.File, storage.Stamp, error) {
	offset, length := storedRange(place)
	w, hasWindow := ctx.Value(windowKey{}).(*Window)
	if recent, keeps := ctx.Value(recentKey{}).(*recentSpans); keeps && !hasWindow && length <= mostKept {
		return recent.open(ctx, location, offset, length)
	}
	if !hasWindow {
		return storage.OpenRange(ctx, location, offset, length)
	}
	holdsPlace := func(s *span) bool { return s.source == place.Source && s.start <= offset && offset+length <= s.end }
	if i := slices.IndexFunc(w.spans, holdsPlace); i >= 0 {
		return w.spans[i].open(ctx)
	}
	if err := w.prefetcher.failureOf(place.Source); err != nil {
		return nil, storage.Stamp{}, err
	}
	return storage.OpenRange(ctx, location, offset, length)
}

func (s *span) open(ctx context.Context) (storage.File, storage.Stamp, error) {
	<-s.done
	if err := cmp.Or(s.err, ctx.Err()); err != nil {
		return nil, storage.Stamp{}, err
	}
	file, stamp := s.content.Open(ctx)
	return file, stamp, nil
}
