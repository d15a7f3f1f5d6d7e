package captures

import (
	"iter"
	"time"
)

// A Range selects rows by URL key.
type Range struct {
	From, To string // keys in [From, To); an empty To is the end of the index
	// Start and End narrow a range of one key to the times in [Start, End). Zero leaves it open.
	Start, End time.Time
	Reverse    bool
	After      string // a row's Position: the walk begins past it
}

// OneKey returns the range of a single URL key.
func OneKey(urlKey string) Range {
	return Range{From: urlKey, To: urlKey + "\x01"}
}

// Position orders the row among all others.
func (r *Row) Position() string {
	return string(rowKey(r.Key, r.Time, r.Place.Spot)[1:])
}

// Rows yields the rows in a range by key, time and spot, whatever the state of their sources.
func (s *Store) Rows(r Range) iter.Seq2[Row, error] {
	from, to := rowTable.key(r.From), rowTable.limit(r.To)
	if r.To == OneKey(r.From).To {
		if !r.Start.IsZero() {
			from = timeKey(r.From, r.Start)
		}
		if !r.End.IsZero() {
			to = timeKey(r.From, r.End)
		}
	}
	if past := string(rowTable.key(r.After)); r.After != "" && r.Reverse {
		to = []byte(min(string(to), past))
	} else if r.After != "" {
		from = []byte(max(string(from), past+"\x00"))
	}
	return decoded(s.walk(from, to, r.Reverse), func(e Entry) (Row, bool, error) {
		row, err := decodeRow(e.Key, e.Value)
		return row, true, err
	})
}

// At returns the row that lies at a spot.
func (s *Store) At(spot Spot) (row Row, found bool, err error) {
	entry, found, err := s.spotEntry(spot)
	if !found || err != nil {
		return Row{}, false, err
	}
	return s.rowOf(spot, entry)
}

// Fingerprint returns that of the row at a spot, more cheaply than At.
func (s *Store) Fingerprint(spot Spot) (fingerprint uint64, found bool, err error) {
	entry, found, err := s.spotEntry(spot)
	return entry.fingerprint, found, err
}

// InSource yields a source's rows in the order in which they lie.
func (s *Store) InSource(source uint32) iter.Seq2[Row, error] {
	prefix := spotTable.sourceKey(source)
	return decoded(s.between(prefix, after(prefix)), func(e Entry) (Row, bool, error) {
		entry, err := decodeSpotEntry(e.Value)
		if err != nil {
			return Row{}, false, err
		}
		key := Decode(e.Key)
		return s.rowOf(key.spot(), entry)
	})
}

// WithDigest yields the rows that hold a payload. Revisits are not among them.
func (s *Store) WithDigest(d Digest) iter.Seq2[Row, error] {
	return s.indexed(digestPrefix(d), func(r *Row) bool { return r.Digest == d })
}

// WithRecordID yields the rows, other than revisits, whose record id has the hash of id.
func (s *Store) WithRecordID(id string) iter.Seq2[Row, error] {
	hash := recordHash(id)
	if hash == "" {
		return func(func(Row, error) bool) {}
	}
	return s.indexed(recordTable.key(hash), nil)
}

// WithAlias yields the rows that have an alias with the given URL key.
func (s *Store) WithAlias(urlKey string) iter.Seq2[Row, error] {
	return s.indexed(aliasTable.key(terminated(urlKey)), nil)
}

// indexed yields the rows at the spots that follow prefix, if keep is nil or accepts them.
func (s *Store) indexed(prefix []byte, keep func(*Row) bool) iter.Seq2[Row, error] {
	return decoded(s.between(prefix, after(prefix)), func(e Entry) (Row, bool, error) {
		key := Decode(e.Key[len(prefix)-1:])
		row, found, err := s.At(key.spot())
		return row, found && (keep == nil || keep(&row)), err
	})
}

func (s *Store) spotEntry(spot Spot) (entry spotEntry, found bool, err error) {
	value, found, err := s.get(appendSpot(spotTable.key(), spot))
	if !found || err != nil {
		return entry, false, err
	}
	entry, err = decodeSpotEntry(value)
	return entry, true, err
}

func (s *Store) rowOf(spot Spot, entry spotEntry) (row Row, found bool, err error) {
	key := rowKey(entry.urlKey, entry.time, spot)
	value, found, err := s.get(key)
	if !found || err != nil {
		return Row{}, false, err
	}
	row, err = decodeRow(key[1:], value)
	row.Place.Fingerprint = entry.fingerprint
	return row, true, err
}
