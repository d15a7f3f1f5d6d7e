package shards

import (
	"context"
	"slices"

	"revenant/index/internal/text/segments"
)

// openBudget is how many bytes of the smallest segments Open checks in full. bleve will merge those first.
const openBudget = 32 << 20

// Open opens the shards in dir, which need not exist. It returns a damage error if there are fewer shards
// than expected, or if Inspect would find damage. It changes nothing until every shard has passed these
// checks.
func Open(dir string, capacity uint64, expected int) (*Set, error) {
	ctx := context.Background()
	s := &Set{dir: folder(dir), capacity: capacity, failure: segments.NewFailure()}
	lists, err := s.dir.listAll(ctx, expected)
	if err != nil {
		return nil, err
	}
	chooseDepths(lists, openBudget, segments.Documents)
	err = s.openAll(ctx, lists)
	if err != nil {
		_ = s.Close() // The first error says more.
		return nil, err
	}
	return s, nil
}

// openAll opens the segments of all shards before it lets bleve open any of them.
func (s *Set) openAll(ctx context.Context, lists []fileList) error {
	files := make([][]*segments.File, len(lists))
	defer func() { closeFiles(slices.Concat(files...)) }()
	var err error
	for number, listed := range lists {
		if s.dir.isReplaced(number) {
			// The files of a replacement cannot stay open, because it is about to be renamed.
			err = listed.check(ctx)
		} else {
			files[number], err = listed.open(ctx)
		}
		if err != nil {
			return err
		}
	}
	for number := range lists {
		var opened *shard
		if s.dir.isReplaced(number) {
			opened, err = s.openReplacement(number)
		} else {
			opened, err = openShard(s.dir.path(number), files[number], s.failure)
			files[number] = nil
		}
		if err != nil {
			return err
		}
		s.shards = append(s.shards, opened)
	}
	return nil
}

// openReplacement moves a shard's finished replacement into the shard's place, and opens it.
func (s *Set) openReplacement(number int) (*shard, error) {
	err := s.dir.finishReplacing(number)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	path := s.dir.path(number)
	listed, err := listShard(ctx, path)
	if err != nil {
		return nil, err
	}
	listed.setDepth(segments.Documents)
	files, err := listed.open(ctx)
	if err != nil {
		return nil, err
	}
	return openShard(path, files, s.failure)
}
