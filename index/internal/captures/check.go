package captures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/internal/damage"
)

// Pebble records its current manifest and its format in the names of two empty files, which start with these.
const (
	manifestMarker = "marker.manifest."
	formatMarker   = "marker.format-version."
)

// Check compares the files on disk with what the open index takes them to be. It reads the
// smallest tables whole, up to a budget in bytes, or all of them if the budget is negative.
func (s *Store) Check(ctx context.Context, budget int64) error {
	if err := s.Failure(); err != nil {
		return err
	}
	// A compaction may replace a file while it is being checked, so only a second finding counts.
	err := s.checkFiles(ctx, budget)
	if err != nil && ctx.Err() == nil {
		err = s.checkFiles(ctx, budget)
	}
	return err
}

func (s *Store) checkFiles(ctx context.Context, budget int64) error {
	if err := checkLayout(s.dir); err != nil {
		return err
	}
	tables, err := s.liveTables()
	if err != nil {
		return err
	}
	left := budget
	for _, table := range tables {
		if err := ctx.Err(); err != nil {
			return err
		}
		left -= int64(table.Size)
		path := filepath.Join(s.dir, table.BackingSSTNum.String()+".sst")
		err := checkTable(ctx, path, int64(table.Size), budget < 0 || left >= 0)
		if err != nil && s.isLive(table) {
			return err
		}
	}
	return nil
}

// liveTables returns the tables that the index consists of, the smallest first.
func (s *Store) liveTables() ([]pebble.SSTableInfo, error) {
	levels, err := s.db.SSTables()
	if err != nil {
		return nil, s.describe(err)
	}
	tables := slices.Concat(levels...)
	slices.SortFunc(tables, func(a, b pebble.SSTableInfo) int { return cmp.Compare(a.Size, b.Size) })
	return tables, nil
}

func (s *Store) isLive(table pebble.SSTableInfo) bool {
	tables, err := s.liveTables()
	return err != nil || slices.ContainsFunc(tables, func(live pebble.SSTableInfo) bool { return live.FileNum == table.FileNum })
}

// checkLayout looks for the files, other than tables, that the next opening will need.
func checkLayout(dir string) error {
	if len(namesIn(dir, formatMarker, "")) == 0 || len(namesIn(dir, "", ".log")) == 0 {
		return damage.At(dir, "one of its files is missing")
	}
	markers := namesIn(dir, manifestMarker, "")
	if len(markers) == 0 {
		return damage.At(dir, "one of its files is missing")
	}
	manifest := filepath.Join(dir, strings.TrimPrefix(filepath.Ext(markers[len(markers)-1]), "."))
	file, err := os.Open(manifest)
	if err != nil {
		return asDamage(manifest, err)
	}
	defer file.Close()
	records := record.NewReader(file, 0)
	for count := 0; ; count++ {
		_, err := records.Next()
		if errors.Is(err, io.EOF) && count > 0 {
			return nil
		}
		if err != nil {
			return asDamage(manifest, err)
		}
	}
}

// namesIn returns, in order, the names in a folder that have a given prefix and suffix.
func namesIn(dir, prefix, suffix string) []string {
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed has none.
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), suffix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// asDamage describes the failure to read a file as damage to it, unless the cause may pass.
func asDamage(path string, err error) error {
	switch {
	case isPassing(err):
		return err
	case errors.Is(err, os.ErrNotExist):
		return damage.At(path, "it is missing")
	}
	return damage.At(path, "it is not as it was written")
}

// checkTable checks the size of a table, and if whole is set, the checksums of all its blocks.
func checkTable(ctx context.Context, path string, size int64, whole bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return asDamage(path, err)
	}
	if info.Size() != size {
		return damage.At(path, fmt.Sprintf("it has %d bytes, and had %d", info.Size(), size))
	}
	if !whole {
		return nil
	}
	if err := withTable(ctx, path, (*sstable.Reader).ValidateBlockChecksums); err != nil {
		return asDamage(path, err)
	}
	return nil
}

// withTable opens one of Pebble's tables by itself, and hands it to use.
func withTable(ctx context.Context, path string, use func(*sstable.Reader) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	file, err := vfs.Default.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() // Closing the table does that too, but there may be none.
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return err
	}
	options := pebbleOptions()
	options.EnsureDefaults()
	table, err := sstable.NewReader(ctx, readable, options.MakeReaderOptions())
	if err != nil {
		return err
	}
	return errors.Join(use(table), table.Close())
}
