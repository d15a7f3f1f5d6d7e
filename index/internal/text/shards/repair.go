package shards

import (
	"context"
	"os"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/segments"
)

// Repair reads every byte of a set that is not open, and builds anew each shard that is damaged or
// missing. Sound shards are not touched. An error that is not damage ends it, with nothing thrown
// away. It may be interrupted and repeated.
//
// A rebuilt shard gets those documents of the old shard's sound segment files that keep accepts. The
// files also hold deleted documents, so keep must refuse those. If there are several copies of a
// document, Repair takes the one that the root file says is in use. If the root file is damaged or
// names none, it takes the one in the latest file.
func Repair(ctx context.Context, dir string, expected int, keep func(engine.Ref) (bool, error)) error {
	f := folder(dir)
	if f.isFile() {
		err := os.Remove(dir)
		if err != nil {
			return segments.Explain(dir, err)
		}
	}
	damaged, err := f.damagedShards(ctx, expected)
	if err != nil {
		return err
	}
	err = f.removePartial()
	if err != nil {
		return err
	}
	for _, number := range damaged {
		err := f.repair(ctx, number, keep)
		if err != nil {
			return err
		}
	}
	return nil
}

func (f folder) damagedShards(ctx context.Context, expected int) ([]int, error) {
	count, err := f.count(expected)
	if err != nil {
		return nil, err
	}
	var damaged []int
	for number := range count {
		listed, err := f.list(ctx, number, expected)
		if err == nil {
			listed.setDepth(segments.Whole)
			err = listed.check(ctx)
		}
		if segments.IsDamage(err) {
			damaged = append(damaged, number)
		} else if err != nil {
			return nil, err
		}
	}
	return damaged, nil
}

func (f folder) repair(ctx context.Context, number int, keep func(engine.Ref) (bool, error)) error {
	err := f.finishReplacing(number)
	if err != nil {
		return err
	}
	err = f.salvage(ctx, number, keep)
	if err != nil {
		return err
	}
	err = f.commitReplacement(number)
	if err != nil {
		return err
	}
	return f.finishReplacing(number)
}

// salvage builds a shard's replacement from its sound segment files.
func (f folder) salvage(ctx context.Context, number int, keep func(engine.Ref) (bool, error)) error {
	path := f.path(number)
	listed, err := readClosedRoot(ctx, path)
	if unlessDamage(err) != nil {
		return err
	}
	// A segment that lacks only its trailer is worth keeping.
	err = upgradeShard(path)
	if err != nil {
		return err
	}
	files, err := openSound(ctx, path)
	if err != nil {
		return err
	}
	defer closeFiles(files)
	c := chooser{shard: number, keep: keep, seen: map[string]bool{}}
	var selection *segments.Selection
	err = segments.Guard(path, func() (err error) {
		selection, err = c.choose(ctx, files, listed)
		return err
	})
	if err != nil {
		return err
	}
	return f.buildReplacement(ctx, number, selection)
}

// openSound opens a shard's sound segment files, from the latest. The caller closes them.
func openSound(ctx context.Context, shardPath string) ([]*segments.File, error) {
	paths, err := segmentPaths(shardPath)
	if err != nil {
		return nil, unlessDamage(err)
	}
	var files []*segments.File
	for _, path := range slices.Backward(paths) {
		file, err := segments.Open(ctx, path, segments.Whole)
		if segments.IsDamage(err) {
			continue
		}
		if err != nil {
			closeFiles(files)
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// A chooser picks the first copy that it is offered of each document that is to be kept.
type chooser struct {
	shard int
	keep  func(engine.Ref) (bool, error)
	seen  map[string]bool
}

// choose selects one copy of each document to keep. It tries the copies that are in use first, and only
// then goes by the order of the files. That order is a guess, because a merge that overlaps a write puts
// an old copy in a later file than the new one.
func (c *chooser) choose(ctx context.Context, files []*segments.File, listed fileList) (*segments.Selection, error) {
	chosen := make([]*roaring.Bitmap, len(files))
	for i, file := range files {
		chosen[i] = roaring.New()
		e := listed.find(file.Path())
		if e == nil {
			continue
		}
		inUse := roaring.AndNot(allOf(file), e.deleted)
		err := c.offer(ctx, file, inUse, chosen[i])
		if err != nil {
			return nil, err
		}
	}
	selection := segments.NewSelection(ctx.Done())
	for i, file := range files {
		err := c.offer(ctx, file, allOf(file), chosen[i])
		if err != nil {
			return nil, err
		}
		selection.Add(file, chosen[i])
	}
	return selection, nil
}

func allOf(file *segments.File) *roaring.Bitmap {
	numbers := roaring.New()
	numbers.AddRange(0, file.Count())
	return numbers
}

// offer considers the documents of a file whose numbers are in offered, and adds the numbers of those that
// it picks to chosen.
func (c *chooser) offer(ctx context.Context, file *segments.File, offered, chosen *roaring.Bitmap) error {
	for number := range roaring.Values(offered) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		stored, err := file.DocID(uint64(number))
		if err != nil {
			return err
		}
		id := string(stored)
		if c.seen[id] {
			continue
		}
		c.seen[id] = true
		kept, err := c.keep(engine.Ref{Shard: c.shard, ID: id})
		if err != nil {
			return err
		}
		if kept {
			chosen.Add(number)
		}
	}
	return nil
}
