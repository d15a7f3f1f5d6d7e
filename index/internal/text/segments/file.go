package segments

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	mmap "github.com/blevesearch/mmap-go"

	"revenant/internal/damage"
)

// A File is a segment on disk. It counts its users, and is closed when the last one has called Close or
// DecRef.
type File struct {
	contents
	handle *os.File
	mapped mmap.MMap
	users  atomic.Int32
}

// Open opens a segment, and checks as much of it as depth says. The caller closes it.
func Open(ctx context.Context, path string, depth Depth) (*File, error) {
	f, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	err = f.load(path, f.mapped, f.handle)
	if err == nil {
		err = f.check(ctx, depth)
	}
	if err != nil {
		_ = f.Close() // Nothing was written.
		return nil, err
	}
	return f, nil
}

// mapFile opens and maps a segment file. The caller must still load its contents.
func mapFile(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, Explain(path, err)
	case !info.Mode().IsRegular():
		return nil, damage.At(path, notAFile)
	case info.Size() == 0:
		return nil, damage.At(path, cutShort)
	}
	handle, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	mapped, err := mmap.Map(handle, mmap.RDONLY, 0)
	if err != nil {
		_ = handle.Close() // Nothing was written.
		return nil, Explain(path, err)
	}
	f := &File{handle: handle, mapped: mapped}
	f.users.Store(1)
	return f, nil
}

// Path returns the path that the file was opened by.
func (f *File) Path() string { return f.name }

// AddRef adds a user.
func (f *File) AddRef() { f.users.Add(1) }

// Close is DecRef.
func (f *File) Close() error { return f.DecRef() }

// DecRef removes a user, and closes the file if that was the last.
func (f *File) DecRef() error {
	if f.users.Add(-1) != 0 {
		return nil
	}
	if f.owner != nil {
		f.owner.openFiles.Add(-1)
	}
	return errors.Join(f.mapped.Unmap(), f.handle.Close())
}
