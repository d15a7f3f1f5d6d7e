package dedup

import (
	"cmp"
	"context"

	"revenant/index"
	"revenant/internal/dedup/internal/release"
)

// DefaultMaxSize is the size that the WARC standard suggests for a file.
const DefaultMaxSize = 1_000_000_000

// ReleaseOptions say what to release, and where.
type ReleaseOptions struct {
	Out     string        // a new or empty folder, or one with an unfinished release
	MaxSize int64         // of a WARC; DefaultMaxSize if 0
	From    []string      // further folders beneath which to look for the files, by name
	Blocks  []index.Block // URLs to leave out
}

// A Summary describes a release. It is also in the release, as summary.json.
type Summary = release.Summary

// Release combines the registered files into WARCs in which the duplicates that Resolve has marked
// are revisit records, with an index and checksums. If a file cannot be reached or is not the one
// registered, it reports each such file and writes nothing. An interrupted release is resumed.
func (db *DB) Release(ctx context.Context, o ReleaseOptions) (Summary, error) {
	return release.Run(ctx, release.Job{
		DB: db.tables, Notify: db.notify, Progress: db.progress,
		Out: o.Out, MaxSize: cmp.Or(o.MaxSize, DefaultMaxSize), From: o.From, Blocks: o.Blocks,
	})
}
