// Package takedown finds the files that hold a copy of what a block covers, so that the
// block withholds them too. These are:
//
//   - a WARC, a mailbox or a bundle with either in it, if it has a blocked URL or message;
//   - a zip or tar of the same site, if it has a blocked file;
//   - a site's file or an attachment with the very bytes of a blocked page or document, or of the file
//     that a block names;
//   - any other bundle, WARC or mailbox, whether a site's, crawled or attached, if it has such a file, a
//     blocked URL or a blocked message.
package takedown

import (
	"context"
	"fmt"
	"hash/crc64"
	"maps"
	"slices"
	"sync/atomic"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/index/internal/rules"
	"revenant/index/internal/view"
	"revenant/internal/codec"
)

// Config is what a Finder works with.
type Config struct {
	Store      *captures.Store
	Gate       *view.Gate
	Files      *payload.Files
	ScratchDir string
	Blocks     func() []rules.Block // those in force
}

// A Finder keeps the gate told of the copies. It is safe for concurrent use.
type Finder struct {
	config   Config
	view     *view.View // ignores the rules
	payloads *payload.Reader

	turn chan struct{} // holds a token while last is being read or replaced
	last result

	cutShort atomic.Bool
}

// CutShort reports whether the latest search of this process left some bundles unread, because they were
// offline or past its limits.
func (f *Finder) CutShort() bool { return f.cutShort.Load() }

// New returns a Finder, which has not yet told the gate anything.
func New(c Config) *Finder {
	indexer := c.Gate.View(view.Indexer)
	return &Finder{config: c, view: indexer, payloads: c.Files.For(indexer), turn: make(chan struct{}, 1)}
}

// Load puts in force the copies that were last found, or finds them if that result is out of date.
// It must be the first call.
func (f *Finder) Load(ctx context.Context) error {
	blocks := f.config.Blocks()
	if len(blocks) == 0 {
		return nil
	}
	value, _, err := f.config.Store.Get(captures.Work, resultName)
	if err != nil {
		return err
	}
	f.last = decodeResult(value)
	if f.last.state == f.stateOf(blocks) {
		f.config.Gate.SetCopies(blocks, f.last.forGate())
		return nil
	}
	_, err = f.Refresh(ctx, false)
	return err
}

// Refresh finds the copies again if the blocks or the sources seem to have changed, if some file
// could not be read last time, or if the caller knows of a change. It returns the URLs of the
// files that were not withheld before.
func (f *Finder) Refresh(ctx context.Context, changed bool) (added []string, err error) {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	blocks := f.config.Blocks()
	if len(blocks) == 0 && len(f.last.copies) == 0 {
		return nil, nil
	}
	state := f.stateOf(blocks)
	if !changed && !f.last.retry && f.last.state == state {
		f.config.Gate.SetCopies(blocks, f.last.forGate())
		return nil, nil
	}

	next, err := f.find(ctx, blocks)
	if err != nil {
		return nil, err
	}
	next.state = state
	for _, key := range slices.Sorted(maps.Keys(next.copies)) {
		if _, known := f.last.copies[key]; !known && next.copies[key].url != "" {
			added = append(added, next.copies[key].url)
		}
	}
	f.last = next
	f.config.Gate.SetCopies(blocks, next.forGate())

	// A result that cannot be stored is only found again, and a full disk must not stop serving.
	batch := f.config.Store.NewBatch()
	batch.Set(captures.Work, resultName, next.encode())
	_ = batch.Commit()
	return added, nil
}

var hashTable = crc64.MakeTable(crc64.ECMA)

// stateOf changes with the blocks, and with nearly any change to the sources.
func (f *Finder) stateOf(blocks []rules.Block) uint64 {
	state := crc64.Checksum(fmt.Appendf(nil, "%+v", blocks), hashTable)
	var e codec.Encoder
	f.config.Store.EachVisible(func(source *captures.Source, counts captures.Counts) {
		e = e[:0].Uint(uint64(source.ID)).Text(source.Path).Int(source.Size).Bool(source.Unscreened).Int(counts.Captures).Int(counts.Private)
		state += crc64.Checksum(e, hashTable)
	})
	return state
}
