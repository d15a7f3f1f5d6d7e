package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"revenant/internal/source/bundle"
)

const (
	// maxDepth is how far below the named folder a survey goes.
	maxDepth = bundle.MaxDepth
	// batchSize is how many entries of one folder are held at a time.
	batchSize = 16 << 10
	// maxPrefix is how much of a deflated member is inflated to look at it.
	maxPrefix = 16 << 20
	// archiveFilePrefix starts the names of the files by which an archive folder is known.
	archiveFilePrefix = "revenant."
)

var errTooDeep = fmt.Errorf("it lies more than %d folders deep", maxDepth)

// A tree is a disk or the inside of a bundle.
type tree struct {
	fs.FS
	volume string // volume is the root of a disk. It is empty for a bundle.
	label  string // label is what a bundle's root is called.
	skip   func(dir string) bool
}

// show returns a path as the user knows it: absolute on a disk, and from the root in a bundle.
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

// isArchiveFolder is skips for a folder whose first batch has been listed. That nearly always saves asking the disk.
func (t *tree) isArchiveFolder(dir string, first batch) bool {
	mayBe := !first.whole || slices.ContainsFunc(first.entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), archiveFilePrefix)
	})
	return mayBe && t.skips(dir)
}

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
	whole   bool // The entries are all that the folder holds.
}

func (b batch) has(name string) bool {
	_, ok := slices.BinarySearchFunc(b.entries, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return ok
}

// batches lists a folder in sorted batches. If the folder needs several, each is sorted only within itself.
// An archive folder is listed as empty.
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
			b := batch{entries, first && err != nil}
			if first && t.isArchiveFolder(dir, b) {
				return
			}
			if len(entries) > 0 && !yield(b, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(batch{}, err)
		}
	}
}

// entries lists a folder for the survey's guesses. It ends silently at a failure, because the walk that
// follows meets the same failure and reports it.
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

// selfAndParents yields dir and then each folder above it.
func selfAndParents(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for d := dir; yield(d) && d != "."; {
			d = path.Dir(d)
		}
	}
}

// walk yields all that lies beneath a folder, and ignores failures as entries does. It yields a folder of
// debris, but not what that holds.
func (t *tree) walk(ctx context.Context, dir string) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		t.walkFrom(ctx, dir, 0, yield)
	}
}

func (t *tree) walkFrom(ctx context.Context, dir string, depth int, yield func(string, fs.DirEntry) bool) bool {
	for entry := range t.entries(dir) {
		name := path.Join(dir, entry.Name())
		if ctx.Err() != nil || !yield(name, entry) {
			return false
		}
		enters := entry.IsDir() && depth < maxDepth && !isDebrisFolder(entry.Name())
		if enters && !t.walkFrom(ctx, name, depth+1, yield) {
			return false
		}
	}
	return true
}

// isWithin reports whether name is dir or lies beneath it.
func isWithin(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// under returns the path of name relative to dir. name must be dir or lie beneath it.
func under(dir, name string) string {
	switch dir {
	case name:
		return ""
	case ".":
		return name
	}
	return name[len(dir)+1:]
}

// readRegular returns up to n bytes of a regular file, or of one that a link leads to.
func (t *tree) readRegular(name string, n int64) ([]byte, error) {
	info, err := fs.Stat(t.FS, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not an ordinary file")
	}
	f, err := t.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, n))
}

// readerAt reads a file at random. Of a file that cannot seek, such as a deflated member, only the
// first maxPrefix bytes can be read.
func readerAt(file fs.File) io.ReaderAt {
	if r, ok := file.(io.ReaderAt); ok {
		return r
	}
	return &prefixReader{file: file}
}

// A prefixReader keeps the start of a stream in memory, so that it can be read at random.
type prefixReader struct {
	file   fs.File
	prefix []byte
}

func (p *prefixReader) ReadAt(into []byte, offset int64) (int, error) {
	var err error
	lacking := min(offset+int64(len(into)), maxPrefix) - int64(len(p.prefix))
	if lacking > 0 {
		var more []byte
		more, err = io.ReadAll(io.LimitReader(p.file, lacking))
		p.prefix = append(p.prefix, more...)
	}
	start := min(max(offset, 0), int64(len(p.prefix)))
	n := copy(into, p.prefix[start:])
	if n < len(into) && err == nil {
		err = io.EOF
	}
	return n, err
}
