package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A disk is the file system under one root. Unlike os.DirFS, it takes names that are not UTF-8.
type disk string

func (d disk) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

// Open does not block, even on a file that has just been replaced by a pipe.
func (d disk) Open(name string) (fs.File, error) {
	f, err := os.OpenFile(d.path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (d disk) Stat(name string) (fs.FileInfo, error)  { return os.Stat(d.path(name)) }
func (d disk) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(d.path(name)) }

func (d disk) ReadLink(name string) (string, error) {
	target, err := os.Readlink(d.path(name))
	if filepath.VolumeName(target) != "" {
		target = "/" + target
	}
	return filepath.ToSlash(target), err
}
