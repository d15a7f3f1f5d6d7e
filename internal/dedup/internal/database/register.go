package database

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"slices"
	"strings"
)

// rowsPerStatement keeps a statement far below the servers' limits, even if every URI is long.
const rowsPerStatement = 128

// A Registration is a file with its records. The caller has passed its texts through FitText.
type Registration struct {
	File
	Path    string                   // where it was scanned or is expected; may be empty
	Stamp   int64                    // its modification time there
	Records iter.Seq2[Record, error] // may be ranged over several times
}

// Register enters a file whole or not at all, and reports whether it was new. A known file only gains
// the path and location. If it was known only from a manifest or another tool, without a digest, and
// has now been read, its records are replaced too.
func (d *DB) Register(ctx context.Context, r Registration) (added bool, err error) {
	// inserted is the id that the last attempt gave the file. That attempt may have been committed even
	// though it seemed to fail, and the file then still counts as new.
	var inserted int64
	err = d.transact(ctx, func(tx *sql.Tx) error {
		if err := increment(ctx, tx, filesCounter); err != nil {
			return err
		}
		known, err := r.find(ctx, tx)
		if err != nil {
			return err
		}
		if known != nil {
			added = known.ID == inserted
			return r.updateKnown(ctx, tx, known)
		}
		result, err := tx.ExecContext(ctx, "INSERT INTO warc_records (name, size, location, digest) VALUES (?, ?, ?, ?)",
			r.Name, r.Size, orNull(r.Location), orNull(r.Digest))
		if err != nil {
			return err
		}
		if inserted, err = result.LastInsertId(); err != nil {
			return err
		}
		added = true
		if err := r.recordPath(ctx, tx, inserted); err != nil {
			return err
		}
		return r.insertRecords(ctx, tx, inserted)
	})
	return added, err
}

func orNull(text string) sql.NullString { return sql.NullString{String: text, Valid: text != ""} }

// find returns the row of the same file, or nil. Digests decide if both have one of the same algorithm.
// Otherwise the size or the name must match, and the files must also have a record in common, since
// different crawlers give their files the same names.
func (r *Registration) find(ctx context.Context, tx *sql.Tx) (*File, error) {
	candidates, err := collect(ctx, tx, (*File).columns,
		selectFiles+"WHERE w.size = ? OR w.size <= 0 OR w.name = ? ORDER BY w.id", r.Size, r.Name)
	if err != nil {
		return nil, err
	}
	ours := r.Hash()
	for _, other := range candidates {
		theirs := other.Hash()
		if ours.Sum != "" && ours.Algorithm == theirs.Algorithm {
			if ours == theirs {
				return &other, nil
			}
			continue
		}
		sameName := other.Name == r.Name || strings.HasSuffix(other.Name, "/"+r.Name)
		sameSize := r.Size > 0 && other.Size == r.Size
		sizeUnknown := r.Size <= 0 || other.Size <= 0
		mayBeSame := sameSize || sameName && sizeUnknown
		if !mayBeSame {
			continue
		}
		if shared, err := r.sharesRecord(ctx, tx, other.ID); shared || err != nil {
			return &other, err
		}
	}
	return nil, nil
}

// sharesRecord reports whether r has any of the first records of a registered file.
func (r *Registration) sharesRecord(ctx context.Context, tx *sql.Tx, file int64) (bool, error) {
	const enough = 64
	theirs, err := collect(ctx, tx, (*Record).columns, selectRecords+"WHERE warc_id = ? ORDER BY warc_offset LIMIT ?", file, enough)
	if len(theirs) == 0 {
		return false, err
	}
	for ours, err := range r.Records {
		if err != nil || ours.Offset > theirs[len(theirs)-1].Offset {
			return false, err
		}
		isOurs := func(t Record) bool { return t.Offset == ours.Offset && t.URI == ours.URI && t.Date == ours.Date }
		if slices.ContainsFunc(theirs, isOurs) {
			return true, nil
		}
	}
	return false, nil
}

// updateKnown adds what r has found out to the row of the same file.
func (r *Registration) updateKnown(ctx context.Context, tx *sql.Tx, known *File) error {
	digest := known.Digest
	if known.Hash().Sum == "" && r.Digest != "" {
		digest = r.Digest
		if _, err := dropRecords(ctx, tx, known.ID); err != nil {
			return err
		}
		if err := r.insertRecords(ctx, tx, known.ID); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, "UPDATE warc_records SET size = ?, location = ?, digest = ? WHERE id = ?",
		cmp.Or(r.Size, known.Size), orNull(cmp.Or(r.Location, known.Location)), orNull(digest), known.ID); err != nil {
		return err
	}
	return r.recordPath(ctx, tx, known.ID)
}

func (r *Registration) recordPath(ctx context.Context, tx *sql.Tx, file int64) error {
	if r.Path == "" {
		return nil
	}
	if _, err := tx.ExecContext(ctx, "DELETE FROM warc_paths WHERE warc_id = ? AND path = ?", file, []byte(r.Path)); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO warc_paths (warc_id, path, stamp) VALUES (?, ?, ?)", file, []byte(r.Path), r.Stamp)
	return err
}

func (r *Registration) insertRecords(ctx context.Context, tx *sql.Tx, file int64) error {
	const columns = 6
	const row = ", (?, ?, ?, ?, ?, ?)"
	var values []any
	flush := func() error {
		if len(values) == 0 {
			return nil
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO uri_records (warc_id, warc_offset, warc_len, uri, datetime, digest) VALUES"+
			strings.Repeat(row, len(values)/columns)[1:], values...)
		values = values[:0]
		return err
	}
	for record, err := range r.Records {
		if err != nil {
			return err
		}
		values = append(values, file, record.Offset, record.Length, record.URI, record.Date, record.Digest)
		if len(values) == columns*rowsPerStatement {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
