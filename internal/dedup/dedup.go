// Package dedup lets many crawlers register their WARCs in one database, finds the responses whose
// payloads were captured before, and writes a release in which those are revisit records.
package dedup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"revenant/index"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/source/storage"
)

// ErrAddress is returned by Open for an address that cannot be understood.
var ErrAddress = database.ErrAddress

// Options say how a database is opened, and where messages and progress go. The functions may be
// nil, and may be called from several goroutines.
type Options struct {
	Create   bool                 // make the database if there is none
	Notify   func(message string) // called with each message for the user
	Progress func(index.Progress)
}

// A DB is a database of WARCs and their responses. Any number of processes may use one at a time,
// and any of them may be killed at any point.
type DB struct {
	tables   *database.DB
	notify   func(string)
	progress func(index.Progress)
}

// Open opens mysql://user:password@host:port/name, or the SQLite file at a path. No error or message
// holds the password.
func Open(ctx context.Context, address string, o Options) (*DB, error) {
	db := &DB{notify: o.Notify, progress: o.Progress}
	if db.notify == nil {
		db.notify = func(string) {}
	}
	if db.progress == nil {
		db.progress = func(index.Progress) {}
	}
	var err error
	if db.tables, err = database.Open(ctx, address, o.Create, db.notify); err != nil {
		return nil, err
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.tables.Close() }

// String names the database, without its password.
func (db *DB) String() string { return db.tables.String() }

// Forget removes a file from the database, and returns how many records it had. The file is given by
// its name, a path at which it was scanned, its location, or "id:N". Duplicates of its records lose
// their references, and get new ones at the next Resolve.
func (db *DB) Forget(ctx context.Context, warc string) (records int64, err error) {
	matches, err := db.filesNamed(ctx, warc)
	if err != nil {
		return 0, err
	}
	switch len(matches) {
	case 0:
		return 0, fmt.Errorf("%s is not registered in %s", storage.Redact(warc), db)
	case 1:
		return db.tables.Forget(ctx, matches[0].ID)
	}
	choices := make([]string, len(matches))
	for i, f := range matches {
		choices[i] = strings.TrimSpace(fmt.Sprintf("id:%d of %d bytes %s", f.ID, f.Size, storage.Redact(f.Location)))
	}
	return 0, fmt.Errorf("%d files are registered as %s; give the id of one: %s",
		len(matches), storage.Redact(warc), strings.Join(choices, ", "))
}

func (db *DB) filesNamed(ctx context.Context, warc string) (matches []database.File, err error) {
	files, err := db.tables.Files(ctx)
	if err != nil {
		return nil, err
	}
	paths, err := db.tables.Paths(ctx)
	if err != nil {
		return nil, err
	}
	path, err := absolute(warc)
	if err != nil {
		return nil, err
	}
	name, _ := database.FitText(warc, database.MaxName)
	for _, f := range files {
		if name == f.Name || name == f.Location || warc == fmt.Sprint("id:", f.ID) || slices.Contains(paths[f.ID], path) {
			matches = append(matches, f)
		}
	}
	return matches, nil
}

// These are the phases that are reported to Options.Progress, besides index.Reading.
const (
	Registering = input.Registering
	Resolving   = input.Resolving
	Releasing   = input.Releasing
)
