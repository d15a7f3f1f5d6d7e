package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

// FormatVersion is the version of the archive folders that this program writes.
const FormatVersion = 1

// What an archive folder holds.
const (
	formatFile     = "revenant.json"
	lockFile       = "lock"
	capturesFolder = "captures"
	copiesFolder   = "copies"
	textFolder     = "text"
)

var (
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
	err := checkFormat(dir)
	return err == nil || errors.Is(err, ErrNewerFormat)
}

func checkFormat(dir string) error {
	path := filepath.Join(dir, formatFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w in %s", ErrNoArchive, dir)
	}
	if err != nil {
		return fmt.Errorf("cannot open the archive: %w", err)
	}
	var marker formatMarker
	if err := json.Unmarshal(content, &marker); err != nil || marker.Format < 1 {
		return fmt.Errorf("%s does not give the archive's format: restore it from a backup, or add the sources to a new archive", path)
	}
	if marker.Format > FormatVersion {
		return fmt.Errorf("%w: %s is format %d, and this Revenant reads up to format %d; install a newer Revenant",
			ErrNewerFormat, dir, marker.Format, FormatVersion)
	}
	return nil
}

// CheckFolder reports what in dir would make Create refuse it, and changes nothing. It is for
// long work that needs the archive only at its end.
func CheckFolder(dir string) error {
	err := checkFormat(dir)
	if errors.Is(err, ErrNoArchive) {
		err = checkVacant(dir)
	}
	if err != nil {
		return err
	}
	return checkWritable(dir)
}

// checkWritable tries to make a folder in dir or, if that is yet to be made, in the nearest one
// above it. A file would not do: Windows lets users make only folders at the top of a drive.
func checkWritable(dir string) error {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		if target, err := os.Readlink(dir); err == nil {
			return fmt.Errorf("%s is a link to %s, which is missing: connect its disk, or choose another folder for the archive", dir, target)
		}
	}
	probe, err := os.MkdirTemp(dir, formatFile)
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w; choose another folder for the archive", dir, errors.Unwrap(err))
	}
	return os.Remove(probe)
}

// checkVacant refuses a folder that holds the user's own files, since an archive creates and
// deletes things in its folder. An archive that another process has just made there passes.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot create the archive: %w; choose another folder for it", err)
	}
	if slices.ContainsFunc(entries, isUsersFile) && !hasMarker(dir) {
		return fmt.Errorf("%s holds other files and is not an archive: choose a new or empty folder for the archive", dir)
	}
	return nil
}

func hasMarker(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, formatFile))
	return err == nil
}

// initFolder makes dir an archive, unless it is one.
func initFolder(dir string) error {
	if hasMarker(dir) {
		return nil
	}
	if err := checkVacant(dir); err != nil {
		return err
	}
	if err := checkWritable(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot create the archive: %w; choose another folder for it", err)
	}
	marker := filepath.Join(dir, formatFile)
	if err := atomic.WriteFile(marker, strings.NewReader(fmt.Sprintf("{\"format\": %d}\n", FormatVersion))); err != nil {
		return fmt.Errorf("cannot create the archive: %w", err)
	}
	// Some file systems have no modes; elsewhere the marker should be as readable as the rest.
	_ = os.Chmod(marker, 0o644)
	return nil
}

// isUsersFile is false for what systems leave in an empty folder, and for a half-written marker.
func isUsersFile(entry fs.DirEntry) bool {
	name := entry.Name()
	return !strings.HasPrefix(name, formatFile) &&
		!slices.Contains([]string{".DS_Store", "lost+found", "desktop.ini", "Thumbs.db"}, name)
}
