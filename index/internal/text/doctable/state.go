package doctable

import "revenant/internal/codec"

// State describes the text index as a whole.
type State struct {
	// Generation counts from 1, and goes up when all text is to be extracted anew.
	Generation uint64
	// Shards is the number of shards that should be on disk.
	Shards int
	// Unreadable and Cut count the payloads whose text is incomplete for each of those reasons.
	Unreadable, Cut int64
}

// Count adds n, which may be negative, to the number of payloads with a given completeness.
func (s *State) Count(completeness Completeness, n int64) {
	switch completeness {
	case Unreadable:
		s.Unreadable += n
	case Cut:
		s.Cut += n
	}
}

// State returns the stored state, or that of a new archive.
func (t Table) State() (State, error) {
	value, _, err := t.Store.Get(stateTable, "")
	if err != nil {
		return State{}, err
	}
	d := codec.Decode(value)
	s := State{Generation: max(d.Uint(), 1), Shards: int(d.Uint()), Unreadable: d.Int(), Cut: d.Int()}
	return s, d.Err()
}

// PutState stores the state.
func (b Batch) PutState(s *State) {
	b.Set(stateTable, "", codec.Encoder{}.Uint(s.Generation).Uint(uint64(s.Shards)).Int(s.Unreadable).Int(s.Cut))
}
