package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// A Record is a row of uri_records.
type Record struct {
	ID, Offset, Length int64
	URI, Date, Digest  string
	Ref                Ref
}

// A Ref names the original of a duplicate. Its zero value is three nulls.
type Ref struct {
	ID        sql.NullInt64
	URI, Date sql.NullString
}

// RefTo returns the reference to a record.
func RefTo(r *Record) Ref {
	return Ref{sql.NullInt64{Int64: r.ID, Valid: true}, sql.NullString{String: r.URI, Valid: true}, sql.NullString{String: r.Date, Valid: true}}
}

const selectRecords = "SELECT id, warc_offset, warc_len, uri, datetime, digest, ref_id, ref_uri, ref_date FROM uri_records "

func (r *Record) columns() []any {
	return []any{&r.ID, &r.Offset, &r.Length, &r.URI, &r.Date, &r.Digest, &r.Ref.ID, &r.Ref.URI, &r.Ref.Date}
}

// Records yields every record, in the order of ids.
func (c *Catalog) Records(ctx context.Context) iter.Seq2[Record, error] {
	return c.pages(ctx, "WHERE id > ? ORDER BY id", func(r *Record) int64 { return r.ID })
}

// RecordsOf yields the records of a file, in its order.
func (c *Catalog) RecordsOf(ctx context.Context, file int64) iter.Seq2[Record, error] {
	return c.pages(ctx, fmt.Sprintf("WHERE warc_id = %d AND warc_offset > ? ORDER BY warc_offset", file), func(r *Record) int64 { return r.Offset })
}

// pages reads in short queries, so that nothing stays open on the server and a lost connection costs one page.
func (c *Catalog) pages(ctx context.Context, clauses string, position func(*Record) int64) iter.Seq2[Record, error] {
	const pageSize = 5000
	return func(yield func(Record, error) bool) {
		for after := int64(math.MinInt32) - 1; ; {
			page, err := read(ctx, c, (*Record).columns, selectRecords+clauses+" LIMIT ?", after, pageSize)
			if err != nil {
				yield(Record{}, err)
				return
			}
			for _, record := range page {
				if !yield(record, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			after = position(&page[pageSize-1])
		}
	}
}

// A Census changes whenever records are added, removed or pointed elsewhere, by whatever tool.
type Census struct{ Records, LastID, Duplicates, RefSum int64 }

// Census counts the records.
func (c *Catalog) Census(ctx context.Context) (Census, error) {
	rows, err := read(ctx, c, func(n *Census) []any { return []any{&n.Records, &n.LastID, &n.Duplicates, &n.RefSum} },
		"SELECT COUNT(*), COALESCE(MAX(id), 0), COUNT(ref_id), COALESCE(SUM(ref_id), 0) FROM uri_records")
	if err != nil {
		return Census{}, err
	}
	return rows[0], nil
}

// Revision returns the number that SetRefs takes as proof that a reading of the records is current.
func (c *Catalog) Revision(ctx context.Context) (int64, error) {
	rows, err := read(ctx, c, single[int64], "SELECT COALESCE(MAX(counter), 0) FROM dedup_counters WHERE name = ?", refsCounter)
	if err != nil {
		return 0, err
	}
	return rows[0], nil
}

// ErrStale says that another worker has changed references, or has forgotten a file.
var ErrStale = errors.New("the records have changed since they were read")

// SetRefs stores the Ref of each record and raises the revision by one, or returns ErrStale.
func (c *Catalog) SetRefs(ctx context.Context, revision int64, records []Record) error {
	return c.transact(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, "UPDATE dedup_counters SET counter = counter + 1 WHERE name = ? AND counter = ?", refsCounter, revision)
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); err != nil || changed == 0 {
			return errors.Join(err, ErrStale)
		}
		for some := range slices.Chunk(records, rowsPerStatement/2) {
			statement, values := updateRefs(some)
			if _, err := tx.ExecContext(ctx, statement, values...); err != nil {
				return err
			}
		}
		return nil
	})
}

// updateRefs uses CASE because the databases have no join in an update in common.
func updateRefs(records []Record) (statement string, values []any) {
	var cases, ids strings.Builder
	values = make([]any, 3*len(records))
	for i, r := range records {
		fmt.Fprintf(&cases, " WHEN %d THEN ?", r.ID)
		fmt.Fprintf(&ids, ",%d", r.ID)
		values[i], values[len(records)+i], values[2*len(records)+i] = r.Ref.ID, r.Ref.URI, r.Ref.Date
	}
	return fmt.Sprintf("UPDATE uri_records SET ref_id = CASE id%[1]s END, ref_uri = CASE id%[1]s END, ref_date = CASE id%[1]s END WHERE id IN (%[2]s)",
		cases.String(), ids.String()[1:]), values
}
