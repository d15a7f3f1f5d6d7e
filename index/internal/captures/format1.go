package captures

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/wal"

	"revenant/internal/damage"
)

// In format 1, the index was the only place that held the user's blocks and settings.
const (
	// Format1Blocks holds, by URL, whether a block is exact, and its prefix of keys.
	Format1Blocks Table = 'b'
	// Format1Settings holds the user's settings by name.
	Format1Settings Table = 'o'
)

// ReadFormat1 opens an index of format 1 for reading only, and hands it to use. A table that is
// missing or damaged costs only the reads that need it.
func ReadFormat1(dir string, use func(*Store) error) error {
	return openReadOnly(dir, true, func(s *Store) error {
		if err := errors.Join(s.loadCommits(0), s.loadSources()); err != nil {
			return err
		}
		return use(s)
	})
}

// CheckFormat1Log finds damage in the newest log. Format 1 did not count its commits, so nothing
// else shows that a block has been lost with the end of the log. After a crash, a log may end in the
// middle of a commit that was never acknowledged.
func CheckFormat1Log(dir string, crashed bool) error {
	logs, err := wal.Scan(wal.Dir{FS: vfs.Default, Dirname: dir})
	if err != nil || len(logs) == 0 {
		return asDamage(dir, err)
	}
	newest := logs[len(logs)-1]
	_, path := newest.SegmentLocation(0)
	err = readLog(newest, func([]byte) bool { return true })
	if err != nil && (isPassing(err) || !crashed || wasClosed(path)) {
		return asDamage(path, err)
	}
	return nil
}

// wasClosed looks for the mark with which Pebble ends a log: the header of a chunk, with zeros for
// its checksum and its length, and then a type and the number of the next log.
func wasClosed(log string) bool {
	const markLength, zeros = 11, 6
	content, err := os.ReadFile(log)
	if err != nil || len(content) < markLength {
		return false
	}
	mark := content[len(content)-markLength:]
	return bytes.Equal(mark[:zeros], make([]byte, zeros)) && mark[zeros] != 0
}

// LacksMarkers reports whether RestoreMarkers would make a file.
func LacksMarkers(dir string) bool {
	return len(namesIn(dir, manifestMarker, "")) == 0 || len(namesIn(dir, formatMarker, "")) == 0
}

// RestoreMarkers makes Pebble's empty marker files again if they are missing, as they are after a
// copy that skips empty files.
func RestoreMarkers(dir string) error {
	manifests := namesIn(dir, "MANIFEST-", "")
	if len(manifests) == 0 {
		return damage.At(dir, "its manifest is missing")
	}
	values := map[string]string{
		manifestMarker: manifests[len(manifests)-1],
		formatMarker:   pebble.FormatTableFormatV6.String(),
	}
	for marker, value := range values {
		if len(namesIn(dir, marker, "")) > 0 {
			continue
		}
		name := fmt.Sprintf("%s%06d.%s", marker, 1, value)
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}
