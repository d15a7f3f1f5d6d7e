package database

import (
	"context"
	"database/sql"
	"strings"

	"revenant/index/warc"
	"revenant/internal/rows"
)

// A File is a row of warc_records.
type File struct {
	ID       int64
	Name     string
	Size     int64  // 0 if unknown, as for a file that only a manifest has listed
	Location string // may be empty
	Digest   string // may be empty
}

const selectFiles = "SELECT w.id, w.name, w.size, COALESCE(w.location, ''), COALESCE(w.digest, '') FROM warc_records w "

func (f *File) columns() []any { return []any{&f.ID, &f.Name, &f.Size, &f.Location, &f.Digest} }

// labels gives the algorithm of a bare hex digest, as sha256sum and its relatives print it, by its length.
var labels = map[int]string{32: "md5:", 64: "sha256:", 128: "sha512:"}

// Hash returns the digest of the whole file, or zero if it has none that can be read.
func (f *File) Hash() rows.Digest {
	text := strings.TrimSpace(f.Digest)
	if digest := ParseDigest(labels[len(text)] + text); digest.Sum != "" {
		return digest
	}
	return ParseDigest(text)
}

// ParseDigest reads a digest in any spelling, and returns zero if it cannot.
func ParseDigest(text string) rows.Digest {
	algorithm, sum := warc.ParseDigest(strings.TrimSpace(text))
	return rows.Digest{Algorithm: algorithm, Sum: string(sum)}
}

// Files returns the files in the order of their ids.
func (d *DB) Files(ctx context.Context) ([]File, error) {
	return queryAll(ctx, d, (*File).columns, selectFiles+"ORDER BY w.id")
}

// Paths returns, by id, where files were when they were scanned, on whichever machine that was.
func (d *DB) Paths(ctx context.Context) (map[int64][]string, error) {
	type scannedPath struct {
		id   int64
		path string
	}
	columns := func(s *scannedPath) []any { return []any{&s.id, &s.path} }
	all, err := queryAll(ctx, d, columns, "SELECT warc_id, path FROM warc_paths ORDER BY id DESC")
	paths := map[int64][]string{}
	for _, s := range all {
		paths[s.id] = append(paths[s.id], s.path)
	}
	return paths, err
}

// Seen returns the file that was scanned at a path with this size and modification time, or nil.
func (d *DB) Seen(ctx context.Context, path string, size, stamp int64) (*File, error) {
	files, err := queryAll(ctx, d, (*File).columns,
		selectFiles+"JOIN warc_paths p ON p.warc_id = w.id WHERE w.size = ? AND p.path = ? AND p.stamp = ? AND w.digest IS NOT NULL",
		size, []byte(path), stamp)
	if len(files) == 0 {
		return nil, err
	}
	return &files[0], nil
}

// Relocate sets where a file can be downloaded.
func (d *DB) Relocate(ctx context.Context, id int64, location string) error {
	return d.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE warc_records SET location = ? WHERE id = ?", location, id)
		return err
	})
}

// Forget removes a file and its records, and clears the references to those.
func (d *DB) Forget(ctx context.Context, id int64) (records int64, err error) {
	err = d.transact(ctx, func(tx *sql.Tx) error {
		if err := increment(ctx, tx, filesCounter); err != nil {
			return err
		}
		if records, err = dropRecords(ctx, tx, id); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, "DELETE FROM warc_paths WHERE warc_id = ?", id); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "DELETE FROM warc_records WHERE id = ?", id)
		return err
	})
	return records, err
}

// dropRecords deletes a file's records, clears the references to them, and returns their number.
func dropRecords(ctx context.Context, tx *sql.Tx, file int64) (int64, error) {
	if err := increment(ctx, tx, refsCounter); err != nil {
		return 0, err
	}
	// MySQL lets an update read its own table only through a derived table. DISTINCT and LIMIT keep the
	// optimizer from merging that into the outer query.
	const clearRefs = `UPDATE uri_records SET ref_id = NULL, ref_uri = NULL, ref_date = NULL
		WHERE ref_id IN (SELECT id FROM (SELECT DISTINCT id FROM uri_records WHERE warc_id = ? LIMIT 2147483647) AS gone)`
	if _, err := tx.ExecContext(ctx, clearRefs, file); err != nil {
		return 0, err
	}
	result, err := tx.ExecContext(ctx, "DELETE FROM uri_records WHERE warc_id = ?", file)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// increment raises one of dedup_counters, which also locks its row until the transaction ends.
func increment(ctx context.Context, tx *sql.Tx, counter string) error {
	_, err := tx.ExecContext(ctx, "UPDATE dedup_counters SET counter = counter + 1 WHERE name = ?", counter)
	return err
}
