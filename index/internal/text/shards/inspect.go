package shards

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"revenant/index/internal/text/segments"
)

// Inspect returns the first damage in the closed shards in dir, and changes nothing. It reads the
// smallest segments whole, up to a budget in bytes, and only the tables of the others. With a
// negative budget it reads every byte.
func Inspect(ctx context.Context, dir string, shardCount int, budget int64) error {
	lists, err := folder(dir).listAll(ctx, shardCount)
	if err != nil {
		return err
	}
	chooseDepths(lists, budget, segments.Table)
	return slices.Concat(lists...).check(ctx)
}

// Inspect checks the files on disk like the package-level Inspect, while searches and writes go on. Damage
// that it finds becomes the set's Failure. It does not return an earlier Failure.
func (s *Set) Inspect(ctx context.Context, budget int64) error {
	lists := make([]fileList, s.Len())
	for number := range lists {
		err := s.read(number, func(shard *shard, parts []*scorch.SegmentSnapshot) error {
			lists[number] = fileListOf(parts)
			return checkOpenRoot(shard.path)
		})
		if err != nil {
			return err
		}
	}
	chooseDepths(lists, budget, segments.Table)
	for number, listed := range lists {
		for _, e := range listed {
			err := s.inspectFile(ctx, number, e.path, e.depth)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// inspectFile checks a segment file. It ignores damage to a file that a merge or a scrub has taken out of
// use.
func (s *Set) inspectFile(ctx context.Context, number int, path string, depth segments.Depth) error {
	return s.read(number, func(shard *shard, _ []*scorch.SegmentSnapshot) error {
		checkErr := (&listedFile{path: path, depth: depth}).check(ctx)
		if !segments.IsDamage(checkErr) {
			return checkErr
		}
		// A merge may end during the check, so only a later snapshot can say if the file is still in use.
		later, err := shard.snapshot()
		if err != nil {
			return err
		}
		defer later.Close()
		if fileListOf(later.Segments()).find(path) == nil {
			return nil
		}
		return checkErr
	})
}

// fileListOf lists those of an open shard's segments that are on disk.
func fileListOf(parts []*scorch.SegmentSnapshot) fileList {
	var listed fileList
	for _, part := range parts {
		file, ok := part.Segment().(*segments.File)
		if ok {
			listed = append(listed, &listedFile{path: filepath.Clean(file.Path()), deleted: part.Deleted()})
		}
	}
	return listed
}
