package ledger

import "revenant/index/internal/captures"

// State is what holds for the text index as a whole.
type State struct {
	// Generation counts from 1, and goes up when all text is to be extracted anew.
	Generation uint64
	// Shards is how many there should be on disk.
	Shards int
	// Unreadable and Cut count the payloads with each fault.
	Unreadable, Cut int64
}

// Count adds n payloads with a fault.
func (s *State) Count(fault Fault, n int64) {
	switch fault {
	case Unreadable:
		s.Unreadable += n
	case Cut:
		s.Cut += n
	}
}

// State returns the stored state, or that of a new archive.
func (l Ledger) State() (State, error) {
	value, _, err := l.Store.Get(stateTable, "")
	if err != nil {
		return State{}, err
	}
	d := captures.Decode(value)
	s := State{Generation: max(d.Uint(), 1), Shards: int(d.Uint()), Unreadable: d.Int(), Cut: d.Int()}
	return s, d.Err()
}

// PutState stores the state.
func (b Batch) PutState(s *State) {
	b.Set(stateTable, "", captures.Encoder{}.Uint(s.Generation).Uint(uint64(s.Shards)).Int(s.Unreadable).Int(s.Cut))
}
