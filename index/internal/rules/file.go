package rules

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A file is kept twice, under its name and under that name with spareEnding. Each copy is text:
//
//	sha256 HEX      the checksum of all that follows this line
//	revision N      of two sound copies, the one with the higher number holds
//	…               the content
const spareEnding = ".spare"

// partialEnding marks a file that is being written.
const partialEnding = ".partial"

// ErrUnreadable is wrapped by the error for a file of which neither copy is sound.
var ErrUnreadable = errors.New("cannot be read, and neither can its spare copy")

// A file is a small file that damage to either of its two copies does not lose.
type file struct {
	disk vfs.FS
	path string
}

// A version is what one copy holds.
type version struct {
	revision uint64
	content  []byte
}

func (f file) copies() []string {
	return []string{f.path + spareEnding, f.path}
}

// read returns the newest sound version. It changes nothing.
func (f file) read() (version, error) {
	var newest *version
	var cause error
	for _, path := range f.copies() {
		v, err := f.readCopy(path)
		if err != nil {
			cause = err
		} else if newest == nil || v.revision > newest.revision {
			newest = &v
		}
	}
	if newest == nil {
		return version{}, fmt.Errorf("%s %w (%w)", f.path, ErrUnreadable, cause)
	}
	return *newest, nil
}

func (f file) readCopy(path string) (version, error) {
	stored, err := f.disk.Open(path)
	if err != nil {
		return version{}, err
	}
	defer stored.Close()
	all, err := io.ReadAll(stored)
	if err != nil {
		return version{}, err
	}
	sum, rest, _ := bytes.Cut(all, []byte("\n"))
	if string(sum) != checksumLine(rest) {
		return version{}, errors.New("its checksum differs")
	}
	header, content, _ := bytes.Cut(rest, []byte("\n"))
	v := version{content: content}
	_, err = fmt.Sscanf(string(header), "revision %d", &v.revision)
	return v, err
}

func checksumLine(rest []byte) string {
	return fmt.Sprintf("sha256 %x", sha256.Sum256(rest))
}

func (v version) encode() []byte {
	rest := fmt.Appendf(nil, "revision %d\n%s", v.revision, v.content)
	return fmt.Appendf(nil, "%s\n%s", checksumLine(rest), rest)
}

// write replaces both copies, one after the other. If it fails, read gives either version.
func (f file) write(v version) error {
	encoded := v.encode()
	for _, path := range f.copies() {
		if err := WriteAtomically(f.disk, path, encoded); err != nil {
			return err
		}
	}
	return nil
}

// restore writes v over each copy that does not hold it, and returns those that were damaged or
// missing. A copy that is only older was left by an interrupted write.
func (f file) restore(v version) (damaged []string, err error) {
	for _, path := range f.copies() {
		found, readErr := f.readCopy(path)
		if readErr == nil && found.revision >= v.revision {
			continue
		}
		if err := WriteAtomically(f.disk, path, v.encode()); err != nil {
			return damaged, err
		}
		if readErr != nil {
			damaged = append(damaged, path)
		}
	}
	return damaged, nil
}

// WriteAtomically replaces a file. After a crash, the file holds either the old or the new content.
// Two calls for one path must not overlap.
func WriteAtomically(disk vfs.FS, path string, content []byte) error {
	partial := path + partialEnding
	err := writeSynced(disk, partial, content)
	if err == nil {
		err = disk.Rename(partial, path)
	}
	if err == nil {
		err = syncFolder(disk, disk.PathDir(path))
	}
	if err != nil {
		_ = disk.Remove(partial) // The next write replaces it if it stays.
		return fmt.Errorf("cannot write %s: %w; check that its disk has room", path, err)
	}
	return nil
}

func writeSynced(disk vfs.FS, path string, content []byte) error {
	out, err := disk.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	// The file systems that Pebble tests with may scribble on what they are given.
	_, err = out.Write(bytes.Clone(content))
	if err == nil {
		err = out.Sync()
	}
	return errors.Join(err, out.Close())
}

func syncFolder(disk vfs.FS, path string) error {
	folder, err := disk.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
