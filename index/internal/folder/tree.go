package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"revenant/index/internal/bundle"
)

const (
	// maxDepth is how far below the named folder a survey goes.
	maxDepth = bundle.MaxDepth
	// batchSize is how many entries of one folder are held at a time.
	batchSize = 16 << 10
	// maxPrefix is how much of a deflated member is inflated to look at it.
	maxPrefix = 16 << 20
)

var errTooDeep = fmt.Errorf("it lies more than %d folders deep", maxDepth)

// A tree is a disk or the inside of a bundle.
type tree struct {
	fs.FS
	volume string // the root of a disk; empty for a bundle
	label  string // what a bundle's root is called
	skip   func(dir string) bool
}

// show returns a name as the user knows it.
func (t *tree) show(name string) string {
	if t.volume == "" {
		return name
	}
	return disk(t.volume).path(name)
}

// nameOf returns a folder's own name.
func (t *tree) nameOf(dir string) string {
	if dir == "." {
		return t.label
	}
	return path.Base(dir)
}

func (t *tree) skips(dir string) bool { return t.skip != nil && t.skip(t.show(dir)) }

// kindOf returns the type of a name without following a link, and whether it exists.
func (t *tree) kindOf(name string) (fs.FileMode, bool) {
	info, err := fs.Lstat(t.FS, name)
	if err != nil {
		return 0, false
	}
	return info.Mode().Type(), true
}

func (t *tree) isFile(name string) bool {
	mode, ok := t.kindOf(name)
	return ok && mode.IsRegular()
}

func (t *tree) isDir(name string) bool {
	mode, ok := t.kindOf(name)
	return ok && mode.IsDir()
}

// head returns up to n leading bytes of a regular file. It is for hints, so a failure gives none.
func (t *tree) head(name string, n int64) []byte {
	if !t.isFile(name) {
		return nil
	}
	f, err := t.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, n))
	return head
}

// A batch is some entries of a folder, sorted by name.
type batch struct {
	entries []fs.DirEntry
	whole   bool // they are all that the folder holds
}

func (b batch) has(name string) bool {
	_, ok := slices.BinarySearchFunc(b.entries, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return ok
}

// batches lists a folder. One that is too large for a batch keeps its own order between them.
func (t *tree) batches(dir string) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		f, err := t.Open(dir)
		if err != nil {
			yield(batch{}, err)
			return
		}
		defer f.Close()
		folder, ok := f.(fs.ReadDirFile)
		if !ok {
			yield(batch{}, &fs.PathError{Op: "list", Path: t.show(dir), Err: errors.New("not a folder")})
			return
		}
		for first := true; err == nil; first = false {
			var entries []fs.DirEntry
			for len(entries) < batchSize && err == nil {
				var more []fs.DirEntry
				more, err = folder.ReadDir(min(1024, batchSize-len(entries)))
				entries = append(entries, more...)
			}
			slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
			if len(entries) > 0 && !yield(batch{entries, first && err != nil}, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(batch{}, err)
		}
	}
}

// entries lists a folder for a look ahead. It ends quietly at a failure, which the walk that
// follows meets again and reports.
func (t *tree) entries(dir string) iter.Seq[fs.DirEntry] {
	return func(yield func(fs.DirEntry) bool) {
		for b := range t.batches(dir) {
			for _, entry := range b.entries {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// lineage yields dir and then each folder above it.
func lineage(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for d := dir; yield(d) && d != "."; {
			d = path.Dir(d)
		}
	}
}

// under returns name as seen from dir, which holds it or is it.
func under(dir, name string) string {
	switch dir {
	case name:
		return ""
	case ".":
		return name
	}
	return name[len(dir)+1:]
}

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

// A peeker reads a file at random, or else its start, and remembers a failure of the medium.
type peeker struct {
	file   fs.File
	prefix []byte
	fault  error
}

func (p *peeker) ReadAt(into []byte, offset int64) (int, error) {
	if r, ok := p.file.(io.ReaderAt); ok {
		n, err := r.ReadAt(into, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			p.fault = err
		}
		return n, err
	}
	if lack := min(offset+int64(len(into)), maxPrefix) - int64(len(p.prefix)); lack > 0 {
		more, err := io.ReadAll(io.LimitReader(p.file, lack))
		p.prefix, p.fault = append(p.prefix, more...), errors.Join(p.fault, err)
	}
	n := copy(into, p.prefix[min(max(offset, 0), int64(len(p.prefix))):])
	if n < len(into) {
		return n, io.EOF
	}
	return n, nil
}
