// Package dedup lets many crawlers register their WARCs in one database, finds the responses whose
// payloads were captured before, and writes a release in which those are revisit records.
package dedup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"revenant/index"
	"revenant/index/dedup/internal/catalog"
	"revenant/index/internal/storage"
)

// ErrAddress is returned by Open for an address that cannot be understood.
var ErrAddress = catalog.ErrAddress

// Options say how a database is opened, and who hears of the work. The functions may be nil, and
// may be called from several goroutines.
type Options struct {
	Create   bool // make the database if there is none
	Note     func(message string)
	Progress func(index.Progress)
}

// A DB is a database of WARCs and their responses. Any number of processes may use one at a time,
// and any of them may be killed at any point.
type DB struct {
	catalog  *catalog.Catalog
	note     func(string)
	progress func(index.Progress)
}

// Open opens mysql://user:password@host:port/name, or the SQLite file at a path. No error or note
// holds the password.
func Open(ctx context.Context, address string, o Options) (*DB, error) {
	db := &DB{note: o.Note, progress: o.Progress}
	if db.note == nil {
		db.note = func(string) {}
	}
	if db.progress == nil {
		db.progress = func(index.Progress) {}
	}
	var err error
	if db.catalog, err = catalog.Open(ctx, address, o.Create, db.note); err != nil {
		return nil, err
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.catalog.Close() }

// String names the database, without its password.
func (db *DB) String() string { return db.catalog.String() }

// Forget withdraws a file, and returns how many records it had. What referred to them is left for
// Resolve. The file is given by its name, a path at which it was scanned, its location, or "id:N".
func (db *DB) Forget(ctx context.Context, warc string) (records int64, err error) {
	matches, err := db.named(ctx, warc)
	if err != nil {
		return 0, err
	}
	switch len(matches) {
	case 0:
		return 0, fmt.Errorf("%s is not registered in %s", storage.Redact(warc), db)
	case 1:
		return db.catalog.Forget(ctx, matches[0].ID)
	}
	choices := make([]string, len(matches))
	for i, f := range matches {
		choices[i] = strings.TrimSpace(fmt.Sprintf("id:%d of %d bytes %s", f.ID, f.Size, storage.Redact(f.Location)))
	}
	return 0, fmt.Errorf("%d files are registered as %s; give the id of one: %s", len(matches), storage.Redact(warc), strings.Join(choices, ", "))
}

func (db *DB) named(ctx context.Context, warc string) (matches []catalog.File, err error) {
	files, err := db.catalog.Files(ctx)
	if err != nil {
		return nil, err
	}
	paths, err := db.catalog.Paths(ctx)
	if err != nil {
		return nil, err
	}
	path, err := absolute(warc)
	if err != nil {
		return nil, err
	}
	name, _ := catalog.Text(warc, catalog.MaxName)
	for _, f := range files {
		if name == f.Name || name == f.Location || warc == fmt.Sprint("id:", f.ID) || slices.Contains(paths[f.ID], path) {
			matches = append(matches, f)
		}
	}
	return matches, nil
}
