package archivedir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"revenant/index/internal/rules"
	"revenant/index/internal/sources"
)

// FormatVersion is the version of the archive folders that this program writes.
const FormatVersion = 2

// What an archive folder holds, besides the files of package rules.
const (
	markerFile     = "revenant.json"
	damageFile     = "revenant.damage"
	lockFile       = "lock"
	capturesFolder = "captures"
	copiesFolder   = "copies"
	textFolder     = "text"
)

var (
	// ErrInUse is returned while the archive is open elsewhere.
	ErrInUse = errors.New("the archive is open in another process")
	// ErrNoArchive is returned by Open for a folder that is missing or is no archive.
	ErrNoArchive = errors.New("there is no archive")
	// ErrNewerFormat is returned for an archive that a later release wrote.
	ErrNewerFormat = errors.New("the archive has a newer format")
)

type formatMarker struct {
	Format int `json:"format"`
}

// IsArchive reports whether dir is an archive folder, of whatever format.
func IsArchive(dir string) bool {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return false
	}
	if !sources.Exists(filepath.Join(dir, markerFile)) && !rules.ExistIn(dir) {
		return false
	}
	_, err := formatOf(dir)
	return err == nil || errors.Is(err, ErrNewerFormat)
}

// formatOf returns the format of an archive that this program can open. One whose marker is
// damaged or missing is known by its rules.
func formatOf(dir string) (int, error) {
	format, err := readMarker(dir)
	if err != nil && !errors.Is(err, fs.ErrPermission) && rules.ExistIn(dir) {
		return FormatVersion, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%w in %s", ErrNoArchive, dir)
	}
	if format > FormatVersion {
		return 0, fmt.Errorf("%w: %s is format %d, and this Revenant reads up to format %d; install a newer Revenant",
			ErrNewerFormat, dir, format, FormatVersion)
	}
	return format, err
}

func readMarker(dir string) (int, error) {
	path := filepath.Join(dir, markerFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return 0, fmt.Errorf("cannot open the archive: %w", err)
	}
	var marker formatMarker
	if err := json.Unmarshal(content, &marker); err != nil || marker.Format < 1 {
		return 0, fmt.Errorf("%s does not give the archive's format: restore it from a backup, or add the sources to a new archive", path)
	}
	return marker.Format, nil
}

func (d *Dir) writeMarker() error {
	return rules.WriteAtomically(d.disk, d.join(markerFile), fmt.Appendf(nil, "{\"format\": %d}\n", FormatVersion))
}
