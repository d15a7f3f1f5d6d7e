package payload

import (
	"context"
	"slices"
	"sync"

	"revenant/internal/source/storage"
)

const (
	// mostKept is the longest range that is kept once it has been fetched.
	mostKept = 2 << 20
	// keptMargin is fetched on each side of a range.
	keptMargin = 48 << 10
	// leastMargin is what a kept range must have on each side to serve another. Requests are looked for that far.
	leastMargin = 16 << 10
	// keptBytes is how much one context keeps.
	keptBytes = 32 << 20
)

// recentSpans are the ranges of remote sources that were read last, the latest at the end.
type recentSpans struct {
	lock  sync.Mutex
	spans []recentSpan
	bytes int64
}

type recentSpan struct {
	location   string
	start, end int64
	content    *storage.Span
}

type recentKey struct{}

// KeepingRecords returns a context with which a remote record is fetched once, however many times in a row it is
// read. A source that changes meanwhile goes unnoticed, so the context should serve one job.
func KeepingRecords(ctx context.Context) context.Context {
	return context.WithValue(ctx, recentKey{}, &recentSpans{})
}

func (r *recentSpans) open(ctx context.Context, location string, offset, length int64) (storage.File, storage.Stamp, error) {
	span, found := r.take(location, offset, offset+length)
	if !found {
		span = recentSpan{location: location, start: max(0, offset-keptMargin), end: offset + length + keptMargin}
		var err error
		if span.content, err = storage.FetchSpan(ctx, location, span.start, span.end-span.start); err != nil {
			return nil, storage.Stamp{}, err
		}
	}
	r.put(span)
	file, stamp := span.content.Open(ctx)
	return file, stamp, nil
}

// take removes a span that has a range and its margins.
func (r *recentSpans) take(location string, start, end int64) (recentSpan, bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for i, span := range slices.Backward(r.spans) {
		if span.start <= max(0, start-leastMargin) && end+leastMargin <= span.end && span.location == location {
			r.spans = slices.Delete(r.spans, i, i+1)
			r.bytes -= span.end - span.start
			return span, true
		}
	}
	return recentSpan{}, false
}

func (r *recentSpans) put(span recentSpan) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.spans = append(r.spans, span)
	r.bytes += span.end - span.start
	for r.bytes > keptBytes {
		r.bytes -= r.spans[0].end - r.spans[0].start
		r.spans = slices.Delete(r.spans, 0, 1)
	}
}
