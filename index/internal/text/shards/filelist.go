package shards

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"revenant/index/internal/text/segments"
	"revenant/internal/damage"
)

// A fileList is the segment files of one shard's snapshot.
type fileList []*listedFile

// A listedFile is a segment file that a snapshot uses.
type listedFile struct {
	path    string
	deleted *roaring.Bitmap // the numbers of its deleted documents; may be nil
	depth   segments.Depth  // how much of it to check
}

// listAll lists every shard of a set that is not open.
func (f folder) listAll(ctx context.Context, expected int) ([]fileList, error) {
	count, err := f.count(expected)
	if err != nil {
		return nil, err
	}
	lists := make([]fileList, count)
	for number := range lists {
		lists[number], err = f.list(ctx, number, expected)
		if err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// list lists one shard. A half-created shard beyond the expected ones is taken to be empty.
func (f folder) list(ctx context.Context, number, expected int) (fileList, error) {
	path := f.presentPath(number)
	if number >= expected && isHalfCreated(path) {
		return nil, nil
	}
	return listShard(ctx, path)
}

// isHalfCreated reports whether a shard's folder looks as if the process was killed while creating it.
func isHalfCreated(shardPath string) bool {
	paths, err := segmentPaths(shardPath)
	if err != nil || len(paths) > 0 {
		return false
	}
	info, err := os.Stat(rootPath(shardPath))
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

// listShard returns the segment files of a closed shard. It checks everything except their contents.
func listShard(ctx context.Context, shardPath string) (fileList, error) {
	paths, err := segmentPaths(shardPath)
	if err != nil {
		return nil, err
	}
	listed, err := readClosedRoot(ctx, shardPath)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		// bleve does not open a folder that holds such a file.
		_, err := segmentNumber(path)
		if err != nil {
			return nil, damage.At(shardPath, "it holds the stray file "+filepath.Base(path))
		}
	}
	return listed, nil
}

// chooseDepths sets how much of each file is checked. The smallest files are checked in full, up to a
// budget in bytes, and the rest to the depth that others gives. A negative budget has no limit.
func chooseDepths(lists []fileList, budget int64, others segments.Depth) {
	all := slices.Concat(lists...)
	if budget < 0 {
		all.setDepth(segments.Whole)
		return
	}
	all.setDepth(others)
	sizes := map[*listedFile]int64{}
	for _, e := range all {
		// Opening the file reports any error.
		info, err := os.Stat(e.path)
		if err == nil {
			sizes[e] = info.Size()
		}
	}
	slices.SortStableFunc(all, func(a, b *listedFile) int { return cmp.Compare(sizes[a], sizes[b]) })
	for _, e := range all {
		budget -= sizes[e]
		if budget < 0 {
			return
		}
		e.depth = segments.Whole
	}
}

// find returns the file with a path, or nil.
func (l fileList) find(path string) *listedFile {
	for _, e := range l {
		if e.path == path {
			return e
		}
	}
	return nil
}

func (l fileList) setDepth(depth segments.Depth) {
	for _, e := range l {
		e.depth = depth
	}
}

// open opens and checks all the files. The caller closes them.
func (l fileList) open(ctx context.Context) ([]*segments.File, error) {
	var files []*segments.File
	for _, e := range l {
		file, err := e.open(ctx)
		if err != nil {
			closeFiles(files)
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (l fileList) check(ctx context.Context) error {
	for _, e := range l {
		err := e.check(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *listedFile) open(ctx context.Context) (*segments.File, error) {
	file, err := segments.Open(ctx, e.path, e.depth)
	if err != nil {
		return nil, err
	}
	hasDeletions := e.deleted != nil && !e.deleted.IsEmpty()
	if hasDeletions && uint64(e.deleted.Maximum()) >= file.Count() {
		_ = file.Close() // Nothing was written.
		return nil, damage.At(e.path, "it lacks documents that "+rootName+" names")
	}
	return file, nil
}

func (e *listedFile) check(ctx context.Context) error {
	file, err := e.open(ctx)
	if err != nil {
		return err
	}
	return file.Close()
}

func closeFiles(files []*segments.File) {
	for _, file := range files {
		_ = file.Close() // Nothing was written.
	}
}
