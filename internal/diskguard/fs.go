package diskguard

import (
	"errors"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// compactionWrites is Pebble's category for the tables that a compaction writes.
const compactionWrites vfs.DiskWriteCategory = "pebble-compaction"

var errReleased = errors.New("the database is being closed")

// A guardedFS is the disk until the first failure. After that, new files are made in memory and
// the files on disk are left alone.
type guardedFS struct {
	vfs.FS
	memory *vfs.MemFS
	guard  *Guard
}

func (f *guardedFS) hasFailed() bool {
	return f.guard.Failure() != nil
}

// attempt makes a change on disk unless there has been a failure, and keeps its error.
func (f *guardedFS) attempt(change func() error) {
	if !f.hasFailed() {
		f.guard.fail(change())
	}
}

func (f *guardedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if !f.hasFailed() {
		file, err := f.FS.Create(name, category)
		if err == nil {
			return f.guardFile(name, file), nil
		}
		f.guard.fail(err)
	}
	if category == compactionWrites {
		// A compaction may not fit in memory, and Pebble would retry at once if it were refused.
		<-f.guard.released
		return nil, errReleased
	}
	if err := f.memory.MkdirAll(f.memory.PathDir(name), 0o700); err != nil {
		return nil, err
	}
	return f.memory.Create(name, category)
}

// ReuseForWrite never reuses a file, so that an old log's contents do not linger in a new one.
func (f *guardedFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := f.Remove(oldName); err != nil {
		return nil, err
	}
	return f.Create(name, category)
}

func (f *guardedFS) guardFile(name string, file vfs.File) vfs.File {
	if filepath.Ext(name) == ".sst" {
		// Pebble copes with a table that cannot be written, and tells the guard through its listener.
		return file
	}
	return &forgivingFile{File: file, fs: f}
}

// holderOf returns the file system that has a file.
func (f *guardedFS) holderOf(name string) vfs.FS {
	if f.hasFailed() {
		if _, err := f.memory.Stat(name); err == nil {
			return f.memory
		}
	}
	return f.FS
}

func (f *guardedFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	return f.holderOf(name).Open(name, options...)
}

func (f *guardedFS) Stat(name string) (vfs.FileInfo, error) {
	return f.holderOf(name).Stat(name)
}

func (f *guardedFS) OpenDir(name string) (vfs.File, error) {
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &forgivingFile{File: dir, fs: f}, nil
}

func (f *guardedFS) Remove(name string) error {
	if f.hasFailed() {
		return nil
	}
	return f.FS.Remove(name)
}

func (f *guardedFS) Rename(oldName, name string) error {
	f.attempt(func() error { return f.FS.Rename(oldName, name) })
	return nil
}

func (f *guardedFS) Unwrap() vfs.FS {
	return f.FS
}

// A forgivingFile is one that Pebble cannot go on without, such as its log. It gives its errors
// to the guard, and tells Pebble that all went well.
type forgivingFile struct {
	vfs.File
	fs *guardedFS
}

func (f *forgivingFile) Write(p []byte) (int, error) {
	f.fs.attempt(func() error {
		_, err := f.File.Write(p)
		return err
	})
	return len(p), nil
}

func (f *forgivingFile) Sync() error {
	f.fs.attempt(f.File.Sync)
	return nil
}

func (f *forgivingFile) SyncData() error {
	f.fs.attempt(f.File.SyncData)
	return nil
}

func (f *forgivingFile) SyncTo(length int64) (fullSync bool, _ error) {
	f.fs.attempt(func() (err error) {
		fullSync, err = f.File.SyncTo(length)
		return err
	})
	return fullSync, nil
}

func (f *forgivingFile) Close() error {
	f.fs.guard.fail(f.File.Close())
	return nil
}

// Preallocate does nothing, so that a small database stays small.
func (*forgivingFile) Preallocate(int64, int64) error {
	return nil
}
