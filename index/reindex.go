package index

import (
	"context"

	"revenant/index/internal/captures"
)

// generationKey holds the archive's generation, and whether reindexing to it was interrupted.
const generationKey = "generation"

// Reindex reads every source again. Each one's old captures are served until its new ones are
// whole, and a source that cannot be read keeps them. Only the callbacks and NoText of the options
// apply. After an interruption, it goes on with the sources that are left.
func (a *Archive) Reindex(ctx context.Context, o AddOptions) (AddReport, error) {
	generation, interrupted, err := a.generation()
	if err != nil {
		return AddReport{}, err
	}
	if !interrupted {
		generation++
		if err := a.text.beginRebuild(); err != nil {
			return AddReport{}, err
		}
		if err := a.setGeneration(generation, true); err != nil {
			return AddReport{}, err
		}
	}
	report, err := a.Add(ctx, nil, AddOptions{Resume: true, NoText: o.NoText, Estimated: o.Estimated, Captures: o.Captures, Progress: o.Progress})
	if err != nil {
		return report, err
	}
	return report, a.setGeneration(generation, false)
}

// generation counts the reindexings. A source read in an earlier one is due to be read again.
func (a *Archive) generation() (generation uint32, interrupted bool, err error) {
	value, _, err := a.store.Get(captures.Work, generationKey)
	d := captures.Decode(value)
	return uint32(d.Uint()), d.Bool(), err
}

func (a *Archive) setGeneration(generation uint32, underWay bool) error {
	batch := a.store.NewBatch()
	batch.Set(captures.Work, generationKey, captures.Encoder{}.Uint(uint64(generation)).Bool(underWay))
	return batch.CommitSynced()
}
