package dedup

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"os"
	"time"

	"revenant/index"
	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/input"
	"revenant/index/internal/captures"
	"revenant/index/warc"
	"revenant/internal/interrupt"
	"revenant/internal/scratch"
)

// Resolved counts the records after a Resolve.
type Resolved struct {
	Records, Duplicates int64
	Marked              int64 // duplicates that had no reference
	Corrected           int64 // records whose reference was wrong, or whose original has given way to an earlier one
	BadDigests          int64 // records whose digest cannot be read, which are never duplicates
}

// Resolve makes every record refer to the earliest with its digest, and that one to nothing. It
// trusts no reference that is there already, and writes only those that differ.
func (db *DB) Resolve(ctx context.Context) (Resolved, error) {
	p, err := db.resolve(ctx)
	return p.result, err
}

// followPause is the least time between two looks at the database.
const followPause = time.Second

// Follow resolves whenever the records have changed, and calls resolved each time. It outlasts any
// absence of the server, and returns nil when ctx ends.
func (db *DB) Follow(ctx context.Context, resolved func(Resolved)) error {
	expected := catalog.Census{Records: -1}
	for {
		started := time.Now()
		census, err := db.catalog.Census(ctx)
		// Counting a large table must not be most of what its server does.
		pause := min(max(followPause, 5*time.Since(started)), 5*time.Minute)
		if err == nil && census != expected {
			var p *pass
			if p, err = db.resolve(ctx); err == nil {
				expected = p.census
				resolved(p.result)
			}
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, catalog.ErrUnreachable) {
			return err
		}
		if interrupt.Sleep(ctx, pause) != nil {
			return nil
		}
	}
}

// A pass reads all records, sorts them by digest and date, and writes the references that differ.
// If another worker writes meanwhile the pass is stale, and its next write is refused.
type pass struct {
	*DB
	revision int64
	seed     maphash.Seed
	result   Resolved
	census   catalog.Census // as the pass leaves the records
	changes  int64
}

func (db *DB) resolve(ctx context.Context) (*pass, error) {
	var earlier Resolved
	for {
		p := &pass{DB: db, seed: maphash.MakeSeed(), result: Resolved{Marked: earlier.Marked, Corrected: earlier.Corrected}}
		if err := p.run(ctx); !errors.Is(err, catalog.ErrStale) {
			return p, err
		}
		earlier = p.result
		if err := db.awaitQuiet(ctx); err != nil {
			return p, err
		}
	}
}

// awaitQuiet lets the worker that is writing finish.
func (db *DB) awaitQuiet(ctx context.Context) error {
	for last := int64(-1); interrupt.Sleep(ctx, 250*time.Millisecond) == nil; {
		revision, err := db.catalog.Revision(ctx)
		if err != nil || revision == last {
			return err
		}
		last = revision
	}
	return ctx.Err()
}

func (p *pass) run(ctx context.Context) (err error) {
	if p.revision, err = p.catalog.Revision(ctx); err != nil {
		return err
	}
	// Changes go into the same sorter, under their own prefix: a reading sees none put after it began.
	sorter, err := scratch.New(os.TempDir())
	if err != nil {
		return err
	}
	defer sorter.Close()
	if err := p.read(ctx, sorter); err != nil {
		return err
	}
	if err := p.compare(ctx, sorter); err != nil {
		return err
	}
	return p.write(ctx, sorter)
}

// The prefixes of the sorter's keys. Changes are written in the order of their stages, so that no
// moment has a chain: an original becomes a duplicate only when nothing refers to it any more.
const (
	recordKeys = "r" // digest, date, id
	changeKeys = "s" // stage, id

	stageClear   = changeKeys + "1"
	stageCorrect = changeKeys + "2"
	stageMark    = changeKeys + "3"
)

// fingerprint stands for a reference in the sorter, where it is only compared. Nulls give 0.
func (p *pass) fingerprint(ref catalog.Ref) uint64 {
	if ref == (catalog.Ref{}) {
		return 0
	}
	return maphash.Comparable(p.seed, ref) | 1
}

func (p *pass) read(ctx context.Context, sorter *scratch.Sorter) error {
	var value captures.Encoder
	for r, err := range p.catalog.Records(ctx) {
		if err != nil {
			return err
		}
		if p.census.Records, p.census.LastID = p.census.Records+1, r.ID; p.census.Records%progressStep == 0 {
			p.progress(index.Progress{Phase: index.Resolving, Done: p.census.Records})
		}
		digest := catalog.ParseDigest(r.Digest).Sum // The algorithms differ in length.
		if digest == "" {
			if p.result.BadDigests++; p.result.BadDigests == 1 {
				p.note(fmt.Sprintf("The digest %.100q of record %d cannot be read; such records are never duplicates.", r.Digest, r.ID))
			}
			digest = scratch.Ordered(r.ID)
		}
		date := int64(math.MaxInt64) // A record without a usable date is the last choice.
		if t := warc.ParseTime(r.Date); !t.IsZero() {
			date = t.UnixMicro()
		}
		value = value[:0].Int(r.ID).Uint(p.fingerprint(r.Ref)).Text(r.URI).Text(r.Date)
		if err := sorter.Put(recordKeys+string(rune(len(digest)))+digest+scratch.Ordered(date)+scratch.Ordered(r.ID), value); err != nil {
			return err
		}
	}
	p.result.Records = p.census.Records
	return nil
}

func (p *pass) compare(ctx context.Context, sorter *scratch.Sorter) error {
	const dateAndID = 16
	var digest string
	var original catalog.Record
	for row, err := range sorter.Under(recordKeys) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		v := captures.Decode(row.Value)
		id, has := v.Int(), v.Uint()
		change, stage := captures.Encoder{}.Int(id), stageClear
		if group := row.Key[:len(row.Key)-dateAndID]; group != digest {
			digest, original = group, catalog.Record{ID: id, URI: v.Text(), Date: v.Text()}
			if has == 0 {
				continue
			}
		} else {
			p.census.Duplicates, p.census.RefSum = p.census.Duplicates+1, p.census.RefSum+original.ID
			if has == p.fingerprint(catalog.RefTo(&original)) {
				continue
			}
			if change, stage = change.Int(original.ID).Text(original.URI).Text(original.Date), stageCorrect; has == 0 {
				stage = stageMark
			}
		}
		p.changes++
		if err := sorter.Put(stage+scratch.Ordered(id), change); err != nil {
			return err
		}
	}
	p.result.Duplicates = p.census.Duplicates
	return nil
}

func (p *pass) write(ctx context.Context, sorter *scratch.Sorter) error {
	const perTransaction = 1000
	advance := input.Meter(p.progress, index.Resolving, p.changes)
	var batch []catalog.Record
	var marks int64
	for row, err := range sorter.Under(changeKeys) {
		if err != nil {
			return err
		}
		v := captures.Decode(row.Value)
		change := catalog.Record{ID: v.Int()}
		if v.More() {
			change.Ref = catalog.RefTo(&catalog.Record{ID: v.Int(), URI: v.Text(), Date: v.Text()})
		}
		if row.Key[:len(stageMark)] == stageMark {
			marks++
		}
		batch = append(batch, change)
		if p.changes--; len(batch) < perTransaction && p.changes > 0 {
			continue
		}
		if err := p.catalog.SetRefs(ctx, p.revision, batch); err != nil {
			return err
		}
		p.revision++
		p.result.Marked, p.result.Corrected = p.result.Marked+marks, p.result.Corrected+int64(len(batch))-marks
		advance(int64(len(batch)))
		batch, marks = batch[:0], 0
	}
	return nil
}
