// Package storage reads ranges of bytes from sources: local files, and files on HTTP or S3 servers.
// A source that can only be read from its start, such as a tar.gz, is first written to a seekable
// copy.
package storage

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A File can be read at any offset, by any number of goroutines.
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

// statRegular is like os.Stat, but fails for anything other than a regular file. Other files cannot
// be read at any offset, and opening a named pipe would block.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return info, err
}

// openLocal opens a file, and also returns its details at the moment of opening.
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
