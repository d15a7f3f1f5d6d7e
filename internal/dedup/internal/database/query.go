package database

import (
	"context"
	"database/sql"
)

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query, and returns a value for each row. columns returns pointers to the fields
// that take a row's columns.
func collect[T any](ctx context.Context, q querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	var value T
	into := columns(&value)
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// queryAll calls collect outside a transaction, with retries.
func queryAll[T any](ctx context.Context, d *DB, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	err = d.retry(ctx, func() error {
		all, err = collect(ctx, d.pool, columns, query, args...)
		return err
	})
	return all, err
}

func oneColumn[T any](value *T) []any { return []any{value} }
