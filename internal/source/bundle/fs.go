package bundle

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
)

const maxLinkHops = 40

var (
	errIsFolder = errors.New("is a folder")
	errLinkOut  = errors.New("the link leads out of the folder")
	errLinkLoop = errors.New("the link leads in a circle")
)

// Open opens a member. One that is not deflated is also an io.ReaderAt.
func (b *Bundle) Open(name string) (fs.File, error) {
	m, err := b.follow("open", name)
	if err != nil {
		return nil, err
	}
	if m.IsDir() {
		return &openFolder{m: m, rest: m.children}, nil
	}
	stored := io.NewSectionReader(b.r, m.extent.Offset, m.extent.Length)
	if m.extent.Deflated {
		return &deflatedFile{Reader: io.LimitReader(flate.NewReader(stored), m.extent.Size), m: m}, nil
	}
	return &storedFile{SectionReader: stored, m: m}, nil
}

// Lstat describes a member without following it, if it is a link.
func (b *Bundle) Lstat(name string) (fs.FileInfo, error) {
	if m := b.members[name]; m != nil {
		return m, nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

// ReadLink returns the target of a symbolic link.
func (b *Bundle) ReadLink(name string) (string, error) {
	if m := b.members[name]; m != nil && m.mode == fs.ModeSymlink {
		return m.target, nil
	}
	return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
}

// follow returns the member that a name leads to through any symbolic links. op names the operation
// in an error.
func (b *Bundle) follow(op, name string) (*member, error) {
	if m := b.members[name]; m != nil && m.mode != fs.ModeSymlink {
		return m, nil
	}
	if !fs.ValidPath(strings.ToValidUTF8(name, "_")) {
		return nil, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	target, err := Resolve(b, ".", name)
	if err != nil {
		return nil, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return b.members[target], nil
}

// Resolve follows the symbolic links in name, which is a path under root, and returns the path
// under root that it leads to. It fails if any step leaves root, even if a later one would return.
func Resolve(fsys fs.FS, root, name string) (string, error) {
	done := "."
	rest := name
	hops := 0
	for rest != "" {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, step)
		if next == ".." {
			return "", errLinkOut
		}
		info, err := fs.Lstat(fsys, path.Join(root, next))
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			done = next
			continue
		}
		hops++
		if hops > maxLinkHops {
			return "", errLinkLoop
		}
		target, err := fs.ReadLink(fsys, path.Join(root, next))
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) {
			return "", errLinkOut
		}
		rest = target + "/" + rest
	}
	return done, nil
}

type storedFile struct {
	*io.SectionReader
	m *member
}

func (f *storedFile) Stat() (fs.FileInfo, error) { return f.m, nil }
func (f *storedFile) Close() error               { return nil }

type deflatedFile struct {
	io.Reader
	m *member
}

func (f *deflatedFile) Stat() (fs.FileInfo, error) { return f.m, nil }
func (f *deflatedFile) Close() error               { return nil }

type openFolder struct {
	m    *member
	rest []*member
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.m, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.m.name, Err: errIsFolder}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.rest) {
		n = len(f.rest)
	}
	entries := make([]fs.DirEntry, n)
	for i := range entries {
		entries[i] = f.rest[i]
	}
	f.rest = f.rest[n:]
	return entries, nil
}
