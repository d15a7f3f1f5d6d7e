package shards

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	index "github.com/blevesearch/bleve_index_api"

	"revenant/index/internal/text/segments"
)

// A shard is replaced in three steps: buildReplacement, commitReplacement and finishReplacing.
// If the process is killed before the second step, the old shard stays in use. After it, the new one is.

// buildReplacement writes a shard that holds the selected documents. It leaves nothing if it fails.
func (f folder) buildReplacement(ctx context.Context, number int, selection *segments.Selection) error {
	path := f.path(number) + partialSuffix
	built, err := createShard(path, segments.NewFailure())
	if err != nil {
		return err
	}
	if selection.Count() > 0 {
		batch := index.NewBatch()
		batch.Update(selection)
		err = built.write(batch)
	}
	closeErr := built.close()
	err = cmp.Or(ctx.Err(), err, closeErr)
	if err != nil {
		_ = os.RemoveAll(path) // The next repair or scrub removes what is left.
		return err
	}
	syncFolder(path)
	return nil
}

// commitReplacement marks the replacement as finished, so that it is used from now on. Nothing may be
// written to the old shard afterwards.
func (f folder) commitReplacement(number int) error {
	path := f.path(number)
	err := os.Rename(path+partialSuffix, path+wholeSuffix)
	syncFolder(string(f))
	return segments.Explain(path, err)
}

// finishReplacing removes the old shard and renames its replacement, if it has a committed one.
func (f folder) finishReplacing(number int) error {
	if !f.isReplaced(number) {
		return nil
	}
	path := f.path(number)
	err := os.RemoveAll(path)
	if err == nil {
		err = os.Rename(path+wholeSuffix, path)
	}
	syncFolder(string(f))
	return segments.Explain(path, err)
}

// removePartial removes the replacements that were never finished.
func (f folder) removePartial() error {
	entries, err := f.entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, isPartial := strings.CutSuffix(entry.Name(), partialSuffix)
		if !isPartial || !shardName.MatchString(name) {
			continue
		}
		path := filepath.Join(string(f), entry.Name())
		err := os.RemoveAll(path)
		if err != nil {
			return segments.Explain(path, err)
		}
	}
	return nil
}

// syncFolder puts a folder's entries on disk where it can. Windows and some file systems refuse.
func syncFolder(path string) {
	handle, err := os.Open(path)
	if err != nil {
		return
	}
	defer handle.Close()
	_ = handle.Sync()
}
