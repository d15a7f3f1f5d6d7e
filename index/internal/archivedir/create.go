package archivedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/index/internal/rules"
)

// CheckFolder reports what in dir would make Create refuse it, and changes nothing. It is for
// long work that needs the archive only at its end.
func CheckFolder(dir string) error {
	_, err := formatOf(dir)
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
	probe, err := os.MkdirTemp(dir, markerFile)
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
	if slices.ContainsFunc(entries, isUsersFile) && !IsArchive(dir) {
		return fmt.Errorf("%s holds other files and is not an archive: choose a new or empty folder for the archive", dir)
	}
	return nil
}

// isUsersFile is false for what systems leave in an empty folder, and for what an interrupted Create left.
func isUsersFile(entry fs.DirEntry) bool {
	name := entry.Name()
	isOwn := name == lockFile || strings.HasPrefix(name, markerFile) || rules.IsOwnFile(name)
	return !isOwn && !slices.Contains([]string{".DS_Store", "lost+found", "desktop.ini", "Thumbs.db"}, name)
}

// Create makes dir an archive that only its owner can read, unless it is an archive already.
func Create(dir string, disk vfs.FS) error {
	if _, err := formatOf(dir); !errors.Is(err, ErrNoArchive) {
		return err
	}
	if err := CheckFolder(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot create the archive: %w; choose another folder for it", err)
	}
	d := newDir(dir, disk)
	if err := d.takeLock(); err != nil {
		return err
	}
	return errors.Join(d.initialise(), d.lock.Unlock())
}

// initialise writes the rules last but for the marker, since either makes the folder an archive.
func (d *Dir) initialise() error {
	if IsArchive(d.path) {
		return nil // Another process was first.
	}
	d.Tighten()
	if err := d.list.Save(nil, 0); err != nil {
		return err
	}
	if err := d.rulesFile.Save(rules.Rules{}); err != nil {
		return err
	}
	return d.writeMarker()
}

// Tighten makes the archive folder readable by its owner only.
func (d *Dir) Tighten() {
	// Some file systems have no modes, and a folder may be lent by another user.
	_ = os.Chmod(d.path, 0o700)
}
