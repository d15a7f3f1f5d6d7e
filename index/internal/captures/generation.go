package captures

import "revenant/internal/codec"

// generationKey holds the archive's generation, and whether reindexing to it was interrupted.
const generationKey = "generation"

// Generation returns how many times the archive has been reindexed. A source that was read in an earlier
// generation is due to be read again.
func (s *Store) Generation() (generation uint32, interrupted bool, err error) {
	value, _, err := s.Get(Work, generationKey)
	d := codec.Decode(value)
	return uint32(d.Uint()), d.Bool(), err
}

// SetGeneration stores the generation, and whether a reindexing to it is under way.
func (s *Store) SetGeneration(generation uint32, underWay bool) error {
	batch := s.NewBatch()
	batch.Set(Work, generationKey, codec.Encoder{}.Uint(uint64(generation)).Bool(underWay))
	return batch.CommitSynced()
}
