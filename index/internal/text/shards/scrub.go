package shards

import (
	"context"
	"os"
	"path/filepath"

	"github.com/blevesearch/bleve/v2/index/scorch"

	"revenant/index/internal/text/segments"
)

// Scrub rewrites each shard whose files may still hold traces of a deleted or replaced document. It needs
// disk space for a copy of one shard. No Apply or other Scrub may be under way. Searches go on, and wait
// only while a finished copy takes its shard's place.
func (s *Set) Scrub(ctx context.Context) error {
	err := s.Failure()
	if err != nil {
		return err
	}
	err = s.dir.removePartial()
	if err != nil {
		return err
	}
	for number := range s.Len() {
		err := s.scrub(ctx, number)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) scrub(ctx context.Context, number int) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	clean := false
	err := s.read(number, func(shard *shard, parts []*scorch.SegmentSnapshot) (err error) {
		clean, err = shard.holdsOnly(parts)
		if clean || err != nil {
			return err
		}
		selection := segments.NewSelection(ctx.Done())
		for _, part := range parts {
			selection.Add(part.Segment(), part.DocNumbersLive())
		}
		return s.dir.buildReplacement(ctx, number, selection)
	})
	if clean || err != nil {
		return err
	}
	return s.replace(number)
}

// holdsOnly reports whether a shard's files hold nothing but the live documents of some segments.
func (s *shard) holdsOnly(parts []*scorch.SegmentSnapshot) (bool, error) {
	for _, part := range parts {
		if part.LiveSize() < part.FullSize() {
			return false, nil
		}
	}
	listed := fileListOf(parts)
	// A merge that still has a dropped segment open may be about to write its documents again.
	if s.owner.OpenFiles() > len(listed) {
		return false, nil
	}
	entries, err := os.ReadDir(s.path)
	if err != nil {
		return false, segments.Explain(s.path, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		isRootOrChecksum := name == rootName || name == checksumName
		if !isRootOrChecksum && listed.find(filepath.Join(s.path, name)) == nil {
			return false, nil
		}
	}
	return true, nil
}

// replace closes a shard and opens the replacement that has been built. Any error becomes the Failure,
// because the replacement may already be committed, and then the old shard must not be written to.
func (s *Set) replace(number int) (err error) {
	s.replacing.Lock()
	defer s.replacing.Unlock()
	defer func() {
		if err != nil {
			s.failure.Set(err)
		}
	}()
	err = s.dir.commitReplacement(number)
	if err != nil {
		return err
	}
	_ = s.all()[number].close() // Its files are about to be removed.
	opened, err := s.openReplacement(number)
	if err != nil {
		return err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.shards[number] = opened
	return nil
}
