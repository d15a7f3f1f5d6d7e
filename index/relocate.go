package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
)

// Relocate points the sources at or beneath the path from to the same places under the path to,
// without reading them again. A source that is not found there stays as it was, and is among the
// problems.
func (a *Archive) Relocate(ctx context.Context, from, to string) (moved []Source, problems []Problem, err error) {
	paths, err := a.sourcePathsUnder(from)
	if err != nil {
		return nil, nil, err
	}
	from, to = canonical(from), canonical(to)
	for _, path := range paths {
		target := joinPath(to, strings.TrimPrefix(path, from))
		source, refusal, err := a.relocate(ctx, path, target)
		switch {
		case err != nil:
			return moved, problems, err
		case refusal != nil:
			problems = append(problems, Problem{Path: path, Offset: -1, Message: "was not relocated: " + refusal.Error(), Lost: true})
		default:
			moved = append(moved, source...)
		}
	}
	return moved, problems, a.store.Sync()
}

func (a *Archive) relocate(ctx context.Context, path, target string) (moved []Source, refusal, err error) {
	_, release, err := a.claims.take(ctx, path, true)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	a.registering.Lock()
	defer a.registering.Unlock()
	if target != path && len(a.store.SourcesAt(target)) > 0 {
		return nil, fmt.Errorf("%s is a source already; remove one of the two", target), nil
	}
	batch := a.store.NewBatch()
	for _, source := range a.store.SourcesAt(path) {
		source.Origin = cmp.Or(source.Origin, source.Path)
		if source.Path = target; source.Visible() {
			if refusal := a.recognize(ctx, &source); refusal != nil {
				return nil, refusal, nil
			}
			moved = append(moved, a.describeSource(&source))
		}
		batch.PutSource(source)
	}
	return moved, nil, batch.Commit()
}

// recognize checks, by a small sample, that a source's path holds what was added.
func (a *Archive) recognize(ctx context.Context, source *captures.Source) error {
	if !exists(source.Path) {
		return fmt.Errorf("there is nothing at %s", source.Path)
	}
	var same bool
	if source.Kind == captures.Site {
		same = !storage.IsRemote(source.Path) && a.hasSomeFile(ctx, source)
	} else {
		file, _, err := storage.OpenRange(ctx, source.Path, 0, sampleLength)
		if err != nil {
			return err
		}
		defer file.Close()
		same = file.Size() >= source.Size && hasSample(file, source)
	}
	if !same {
		return errors.New(source.Path + " is not the same as what was added")
	}
	return nil
}

func hasSample(file storage.File, source *captures.Source) bool {
	sample, err := sampleOf(file, source.Resume)
	return err == nil && sample == source.Sample
}

// hasSomeFile reports whether any of a site's first few files is there, unchanged.
func (a *Archive) hasSomeFile(ctx context.Context, source *captures.Source) bool {
	tried := 0
	for row, err := range a.store.InSource(source.ID) {
		if tried++; err != nil || tried > 20 {
			return false
		}
		if message, _, err := a.openPlace(ctx, source, &row); err == nil && drain(message.Body) == nil {
			return true
		}
	}
	return tried == 0
}
