// Package storage gives ranges of bytes from sources, and from seekable copies of those that
// can only be read from their start.
package storage

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A File is read at random, by any number of goroutines.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// A Stamp tells cheaply whether a file has changed.
type Stamp struct {
	Size    int64
	ModTime int64 // in nanoseconds since 1970
}

// StampOf returns the stamp of a file.
func StampOf(info fs.FileInfo) Stamp {
	return Stamp{Size: info.Size(), ModTime: info.ModTime().UnixNano()}
}

type localFile struct {
	*os.File
	size int64
}

func (f localFile) Size() int64 { return f.size }

// statRegular refuses what cannot be read at random. Opening a named pipe would wait for ever.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return info, err
}

// openLocal returns a file, and what it was at the moment of opening.
func openLocal(path string) (File, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return localFile{file, info.Size()}, info, nil
}
