package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"revenant/index/internal/folder"
	"revenant/index/internal/storage"
)

// ErrEmpty is wrapped by CheckPath's error for an empty file or folder, which Watch can wait on.
var ErrEmpty = errors.New("is empty")

// CheckPath returns why Add would refuse a path, if that can be told without walking a folder or
// using the network.
func CheckPath(ctx context.Context, path string) error {
	if storage.IsRemote(path) {
		return storage.CheckRemote(path)
	}
	if strings.Contains(path, "://") && !exists(path) {
		return fmt.Errorf("%s is neither a path nor an http://, https:// or s3:// URL", storage.Redact(path))
	}
	info, err := statRoot(path)
	if err != nil {
		return err
	}
	if isEmpty(path, info) {
		return fmt.Errorf("%s %w: check that its download has finished, or that its disk is connected", path, ErrEmpty)
	}
	if info.IsDir() {
		return nil
	}
	for find, err := range folder.Survey(ctx, canonical(path), folder.Options{}) {
		if err != nil {
			return err
		}
		if find.Kind == folder.Skipped {
			return fmt.Errorf("%s: %s", path, find.Message)
		}
	}
	return nil
}

func isEmpty(path string, info fs.FileInfo) bool {
	if !info.IsDir() {
		return info.Mode().IsRegular() && info.Size() == 0
	}
	dir, err := os.Open(path)
	if err != nil {
		return false
	}
	defer dir.Close()
	_, err = dir.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

func statRoot(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s does not exist: check the spelling, and that its disk is connected", path)
	case err != nil:
		return nil, fmt.Errorf("%w: check that you may read it, and that its disk is connected", err)
	case info.IsDir() && IsArchive(path):
		return nil, fmt.Errorf("%s is an archive folder, not a source: open it with --archive", path)
	}
	return info, nil
}

// canonical resolves the links in as much of a path as exists, so that a source has one name
// however it is reached. A file keeps its own name, which index lines show.
func canonical(path string) string {
	if scheme, rest, _ := strings.Cut(path, "://"); storage.IsRemote(path) {
		return strings.ToLower(scheme) + "://" + rest
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(canonical(parent), filepath.Base(path))
	}
	return path
}

// within reports whether path is root or lies beneath it.
func within(path, root string) bool {
	rest, found := strings.CutPrefix(path, root)
	return found && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(root[len(root)-1]))
}
