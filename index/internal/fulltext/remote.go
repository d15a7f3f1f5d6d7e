package fulltext

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/view"
	"revenant/internal/rows"
	"revenant/internal/source/storage"
)

// A request for each page would spend nearly all of the text phase waiting for a distant server. So the captures
// are gathered into groups, whose bytes are downloaded while the workers are busy with earlier ones.
const (
	maxGroupCaptures = 2048
	groupsAhead      = 3
)

// A queuedCapture is a capture on its way to a worker.
type queuedCapture struct {
	view.Capture
	window *payload.Window // has its bytes, if they are remote; nil in an archive without remote sources
}

// context returns the context with which the capture is to be read.
func (q *queuedCapture) context(ctx context.Context) context.Context {
	if q.window == nil {
		return ctx
	}
	return q.window.Context(ctx)
}

// remoteSources returns the ids of the sources that lie on other machines.
func (t *Index) remoteSources() map[uint32]bool {
	ids := map[uint32]bool{}
	for _, source := range t.store.SourcesWhere(func(s *captures.Source, _ *captures.Counts) bool { return storage.IsRemote(s.Path) }) {
		ids[source.ID] = true
	}
	return ids
}

// feedWithPrefetch is feed for an archive that has remote sources.
func (r *indexRun) feedWithPrefetch(ctx context.Context, rows iter.Seq2[rows.Row, error], remote map[uint32]bool, queue chan<- queuedCapture) error {
	groups := make(chan []queuedCapture, groupsAhead)
	var grouping errgroup.Group
	grouping.Go(func() error {
		defer close(groups)
		return r.group(ctx, rows, remote, groups)
	})
	for group := range groups {
		for i := range group {
			send(ctx, queue, group[i])
		}
	}
	return cmp.Or(grouping.Wait(), ctx.Err())
}

// group gathers the captures of some rows, and starts each group's downloads before it sends the group.
func (r *indexRun) group(ctx context.Context, rows iter.Seq2[rows.Row, error], remote map[uint32]bool, groups chan<- []queuedCapture) error {
	prefetcher := r.payloads.NewPrefetcher()
	window := prefetcher.NewWindow()
	var group []queuedCapture
	flush := func() error {
		if err := window.Fetch(ctx); err != nil {
			return err
		}
		send(ctx, groups, group)
		group = nil
		window = prefetcher.NewWindow()
		return ctx.Err()
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		c, visible := r.view.Capture(&row)
		if !visible {
			continue
		}
		for _, place := range r.placesToRead(ctx, &c) {
			if remote[place.Source] {
				window.Add(place)
			}
		}
		group = append(group, queuedCapture{c, window})
		if window.IsFull() || len(group) == maxGroupCaptures {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// CostOfRows works out what DrainRows would read and download.
func (t *Index) CostOfRows(ctx context.Context, some iter.Seq2[rows.Row, error]) (cost payload.Cost, err error) {
	remote := t.remoteSources()
	sources := map[uint32]bool{}
	prefetcher := t.payloads.NewPrefetcher()
	window, grouped := prefetcher.NewWindow(), 0
	for row, err := range some {
		isDue := row.Flags.Has(rows.Listed)
		if err == nil && !isDue {
			_, isDue, err = t.store.PendingAt(row.Place.Location)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return cost, err
		}
		c, visible := t.view.Capture(&row)
		if !isDue || !visible {
			continue
		}
		for _, place := range t.placesToRead(ctx, &c) {
			sources[place.Source] = true
			cost.Bytes += place.Length
			if remote[place.Source] && place.Copy == 0 {
				window.Add(place)
				source, _ := t.store.Source(place.Source)
				cost.Remote = source.Path
			}
		}
		grouped++
		if window.IsFull() || grouped == maxGroupCaptures {
			window.AddCostTo(&cost)
			window, grouped = prefetcher.NewWindow(), 0
		}
	}
	window.AddCostTo(&cost)
	cost.Sources = len(sources)
	return cost, nil
}

// placesToRead returns the places that prepare is expected to read for a capture. A wrong guess costs only time.
func (t *Index) placesToRead(ctx context.Context, c *view.Capture) []*rows.Place {
	row := view.RowOf(c)
	if c.Message != "" {
		return []*rows.Place{&row.Place}
	}
	if !view.MayBeHit(row) {
		return nil
	}
	original, err := t.view.Original(ctx, *c)
	if err != nil {
		return nil // The worker meets the same error.
	}
	if kind := extract.Classify(payload.MediaType(c, &original), c.URL); !payload.IsRead(kind) && kind != extract.Image {
		return nil
	}
	if c.Revisit {
		return []*rows.Place{&view.RowOf(&original).Place, &row.Place}
	}
	return []*rows.Place{&row.Place}
}

// pendingOf yields a source's pending rows. Those of a remote source come in the order of their bytes. The queue
// has records in that order already, but the files of a bundle in the order of a hash.
func (t *Index) pendingOf(source *captures.Source) iter.Seq2[rows.Row, error] {
	if source.Kind != captures.Bundle || !storage.IsRemote(source.Path) {
		return t.store.Pending(source.ID)
	}
	type file struct {
		location rows.Location
		base     int64
	}
	return func(yield func(rows.Row, error) bool) {
		var files []file
		for row, err := range t.store.Pending(source.ID) {
			if err == nil && row.Place.Form != rows.Record && row.Place.Copy == 0 {
				files = append(files, file{row.Place.Location, row.Place.Base})
			} else if !yield(row, err) {
				return
			}
		}
		slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.base, b.base) })
		locations := make([]rows.Location, len(files))
		for i := range files {
			locations[i] = files[i].location
		}
		t.rowsAt(locations)(yield)
	}
}
