package mail

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	warcEnding = ".warc.gz"
	// partEnding is added to the name of a file until it is whole.
	partEnding = ".part"

	// Mail is private, so only its owner may read what is made of it.
	folderMode = 0o700
	fileMode   = 0o600
)

// claimFolder makes the output folder, and keeps other exports out of it until unlock is called.
// The lock is on the folder itself, so that a kill leaves no file behind. Where a folder cannot be
// locked, the export goes ahead without a lock.
func claimFolder(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return nil, err
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		return nil, errors.New("another conversion is writing there; wait for it to end")
	}
	return func() { _ = lock.Close() }, nil
}

// publish writes a file under a temporary name, and renames it only when it is whole and synced.
func publish(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	file, err := os.OpenFile(name+partEnding, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), name)
}
