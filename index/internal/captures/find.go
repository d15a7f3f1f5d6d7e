package captures

import (
	"iter"
	"time"

	"revenant/internal/codec"
	"revenant/internal/rows"
)

// A Range selects rows by URL key.
type Range struct {
	From, To string // keys in [From, To); an empty To is the end of the index
	// Start and End narrow a range of one key to the times in [Start, End). Zero leaves it open.
	Start, End time.Time
	Reverse    bool
	After      string // if set, the walk begins past the row with this Position
}

// OneKey returns the range of a single URL key.
func OneKey(urlKey string) Range {
	return Range{From: urlKey, To: urlKey + "\x01"}
}

// Position returns a key that orders a row among all others.
func Position(r *rows.Row) string {
	return string(rowKey(r.Key, r.Time, r.Place.Location)[1:])
}

// Rows yields the rows in a range by key, time and location, whatever the state of their sources.
func (s *Store) Rows(r Range) iter.Seq2[rows.Row, error] {
	from, to := rowTable.key(r.From), rowTable.limit(r.To)
	if r.To == OneKey(r.From).To {
		if !r.Start.IsZero() {
			from = timeKey(r.From, r.Start)
		}
		if !r.End.IsZero() {
			to = timeKey(r.From, r.End)
		}
	}
	if r.After != "" {
		cursor := string(rowTable.key(r.After))
		if r.Reverse {
			to = []byte(min(string(to), cursor))
		} else {
			from = []byte(max(string(from), cursor+"\x00"))
		}
	}
	return decoded(s.walk(from, to, r.Reverse), func(e Entry) (rows.Row, bool, error) {
		row, err := decodeRow(e.Key, e.Value)
		return row, true, err
	})
}

// At returns the row that lies at a location.
func (s *Store) At(location rows.Location) (row rows.Row, found bool, err error) {
	entry, found, err := s.locationEntry(location)
	if !found || err != nil {
		return rows.Row{}, false, err
	}
	return s.rowOf(location, entry)
}

// Fingerprint returns the fingerprint of the row at a location. It is cheaper than At.
func (s *Store) Fingerprint(location rows.Location) (fingerprint uint64, found bool, err error) {
	entry, found, err := s.locationEntry(location)
	return entry.fingerprint, found, err
}

// InSource yields a source's rows in the order in which they lie.
func (s *Store) InSource(source uint32) iter.Seq2[rows.Row, error] {
	prefix := locationTable.sourceKey(source)
	return s.located(prefix, after(prefix))
}

// Following yields the rows that lie after a location in its source, in that order.
func (s *Store) Following(location rows.Location) iter.Seq2[rows.Row, error] {
	from := after(appendLocation(locationTable.key(), location))
	return s.located(from, after(locationTable.sourceKey(location.Source)))
}

// Preceding yields the rows that lie before a location in its source, the nearest first.
func (s *Store) Preceding(location rows.Location) iter.Seq2[rows.Row, error] {
	return s.rowsAt(s.walk(locationTable.sourceKey(location.Source), appendLocation(locationTable.key(), location), true))
}

// located yields the rows in a range of the location table.
func (s *Store) located(from, to []byte) iter.Seq2[rows.Row, error] {
	return s.rowsAt(s.between(from, to))
}

// rowsAt yields the rows of some entries of the location table.
func (s *Store) rowsAt(entries iter.Seq2[Entry, error]) iter.Seq2[rows.Row, error] {
	return decoded(entries, func(e Entry) (rows.Row, bool, error) {
		entry, err := decodeLocationEntry(e.Value)
		if err != nil {
			return rows.Row{}, false, err
		}
		key := codec.Decode(e.Key)
		return s.rowOf(decodeLocation(&key), entry)
	})
}

// WithDigest yields the rows that hold a payload. Revisits are not among them.
func (s *Store) WithDigest(d rows.Digest) iter.Seq2[rows.Row, error] {
	return s.indexed(digestPrefix(d), func(r *rows.Row) bool { return r.Digest == d })
}

// WithRecordID yields the rows, other than revisits, whose record id has the hash of id.
func (s *Store) WithRecordID(id string) iter.Seq2[rows.Row, error] {
	hash := recordHash(id)
	if hash == "" {
		return func(func(rows.Row, error) bool) {}
	}
	return s.indexed(recordTable.key(hash), nil)
}

// WithAlias yields the rows that have an alias with the given URL key.
func (s *Store) WithAlias(urlKey string) iter.Seq2[rows.Row, error] {
	return s.indexed(aliasTable.key(terminated(urlKey)), nil)
}

// PrivateFiles yields the rows that are stored as private and are not part of a message, by source.
func (s *Store) PrivateFiles() iter.Seq2[rows.Row, error] {
	return s.indexed(privateTable.key(), nil)
}

// RecordHolders yields the rows that have the flag HoldsRecords.
func (s *Store) RecordHolders() iter.Seq2[rows.Row, error] {
	return s.indexed(holderTable.key(), nil)
}

// indexed yields the rows at the locations that follow prefix, if keep is nil or accepts them.
func (s *Store) indexed(prefix []byte, keep func(*rows.Row) bool) iter.Seq2[rows.Row, error] {
	return decoded(s.between(prefix, after(prefix)), func(e Entry) (rows.Row, bool, error) {
		key := codec.Decode(e.Key[len(prefix)-1:])
		row, found, err := s.At(decodeLocation(&key))
		return row, found && (keep == nil || keep(&row)), err
	})
}

func (s *Store) locationEntry(location rows.Location) (entry locationEntry, found bool, err error) {
	value, found, err := s.get(appendLocation(locationTable.key(), location))
	if !found || err != nil {
		return entry, false, err
	}
	entry, err = decodeLocationEntry(value)
	return entry, true, err
}

func (s *Store) rowOf(location rows.Location, entry locationEntry) (row rows.Row, found bool, err error) {
	key := rowKey(entry.urlKey, entry.time, location)
	value, found, err := s.get(key)
	if !found || err != nil {
		return rows.Row{}, false, err
	}
	row, err = decodeRow(key[1:], value)
	row.Place.Fingerprint = entry.fingerprint
	return row, true, err
}
