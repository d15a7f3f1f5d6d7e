package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"revenant/index/internal/sources"
	"revenant/internal/source/folder"
	"revenant/internal/source/storage"
)

// ErrEmpty is wrapped by CheckPath's error for an empty file or folder, which Watch can wait on.
var ErrEmpty = errors.New("is empty")

// CheckPath returns why Add would refuse a path, if that can be told without walking a folder or
// using the network.
func CheckPath(ctx context.Context, path string, isArchive func(dir string) bool) error {
	if storage.IsRemote(path) {
		return storage.CheckRemote(path)
	}
	if strings.Contains(path, "://") && !sources.Exists(path) {
		return fmt.Errorf("%s is neither a path nor an http://, https:// or s3:// URL", storage.Redact(path))
	}
	info, err := statRoot(path, isArchive)
	if err != nil {
		return err
	}
	if isEmpty(path, info) {
		return fmt.Errorf("%s %w: check that its download has finished, or that its disk is connected", path, ErrEmpty)
	}
	if info.IsDir() {
		return nil
	}
	for find, err := range folder.Survey(ctx, sources.Canonical(path), folder.Options{}) {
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

func statRoot(path string, isArchive func(dir string) bool) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s does not exist: check the spelling, and that its disk is connected", path)
	case err != nil:
		return nil, fmt.Errorf("%w: check that you may read it, and that its disk is connected", err)
	case info.IsDir() && isArchive(path):
		return nil, fmt.Errorf("%s is an archive folder, not a source: open it with --archive", path)
	}
	return info, nil
}
