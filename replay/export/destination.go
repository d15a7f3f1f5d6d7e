package export

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"revenant/index"
)

// stagePrefix starts the name under which an export is written until it is whole.
const stagePrefix = ".revenant-partial-"

// A destination is where an export goes.
type destination struct {
	path    string // absolute, without symbolic links
	force   bool
	exists  bool
	stage   string
	archive string
	sources map[string]bool
}

func newDestination(a *index.Archive, o *Options) (*destination, error) {
	out, err := filepath.Abs(o.Out)
	if err != nil {
		return nil, err
	}
	d := &destination{path: withoutLinks(out), force: o.Force, archive: withoutLinks(a.Dir()), sources: map[string]bool{}}
	info, err := os.Lstat(d.path)
	if d.exists = err == nil; d.exists {
		for _, source := range a.Sources() {
			d.sources[withoutLinks(source.Path)] = true
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := d.checkWritable(d.path); err != nil {
		return nil, err
	}
	switch {
	case !d.exists:
	case o.Format == Site && !info.IsDir():
		return nil, fmt.Errorf("%s is a file, and a site needs a folder", out)
	case o.Format != Site && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not an ordinary file: name the file to write", out)
	case !d.force && (!info.IsDir() || !isEmpty(d.path)):
		return nil, fmt.Errorf("%s %w", out, ErrExists)
	}
	return d, nil
}

// withoutLinks resolves the symbolic links in as much of a path as exists.
func withoutLinks(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(withoutLinks(parent), filepath.Base(name))
	}
	return name
}

// isEmpty overlooks what a killed export left.
func isEmpty(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), stagePrefix) })
}

// checkWritable keeps even a forced export out of the archive's folder and off its sources.
func (d *destination) checkWritable(name string) error {
	for above := name; above != filepath.Dir(above); above = filepath.Dir(above) {
		if above == d.archive {
			return fmt.Errorf("%s is in the archive's own folder: write somewhere else", name)
		}
		if d.sources[above] {
			return fmt.Errorf("%s holds what was added to the archive, and sources are only read: write somewhere else", name)
		}
	}
	return nil
}

func (d *destination) stageIn(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	d.stage = filepath.Join(folder, stagePrefix+rand.Text()[:8])
	return nil
}

// discard removes what was not published.
func (d *destination) discard() error { return os.RemoveAll(d.stage) }

func (d *destination) stageFile() (*os.File, error) {
	if err := d.stageIn(filepath.Dir(d.path)); err != nil {
		return nil, err
	}
	return os.OpenFile(d.stage, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

func (d *destination) publishFile(file *os.File) error {
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if _, err := os.Lstat(d.path); err == nil && !d.force {
		return fmt.Errorf("%s %w", d.path, ErrExists)
	}
	return os.Rename(d.stage, d.path)
}

// stageFolder works inside a folder that exists, which may be a disk of its own.
func (d *destination) stageFolder() (*os.Root, error) {
	parent := d.path
	if !d.exists {
		parent = filepath.Dir(d.path)
	}
	if err := d.stageIn(parent); err != nil {
		return nil, err
	}
	if err := os.Mkdir(d.stage, 0o755); err != nil {
		return nil, err
	}
	return os.OpenRoot(d.stage)
}

// publishFolder moves the site into place. In a folder that exists, it replaces the files of the
// same names and removes those of an earlier export, which may have been blocked since.
func (d *destination) publishFolder(names *namer) error {
	if !d.exists {
		return os.Rename(d.stage, d.path)
	}
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return err
	}
	defer root.Close()
	staged := os.DirFS(d.stage)
	if err := walkBelow(staged, func(name string, isDir bool) error { return d.checkReplaceable(root, name, isDir) }); err != nil {
		return err
	}
	if err := d.removeStale(root, names); err != nil {
		return err
	}
	return walkBelow(staged, func(name string, isDir bool) error {
		if isDir {
			return root.MkdirAll(name, 0o755)
		}
		return root.Rename(path.Join(filepath.Base(d.stage), name), name)
	})
}

func walkBelow(tree fs.FS, visit func(name string, isDir bool) error) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return visit(name, entry.IsDir())
	})
}

func (d *destination) checkReplaceable(root *os.Root, name string, isDir bool) error {
	whole := filepath.Join(d.path, name)
	switch info, err := root.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !d.force:
		return fmt.Errorf("%s %w", whole, ErrExists)
	case isDir && !info.IsDir():
		return fmt.Errorf("%s is a file or a link, where the site needs a folder: move it away", whole)
	case !isDir && info.IsDir():
		return fmt.Errorf("%s is a folder, where the site needs a file: move it away", whole)
	}
	return d.checkWritable(whole)
}

func (d *destination) removeStale(root *os.Root, names *namer) error {
	list, err := root.Open(listName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer list.Close()
	const fileColumn = 4
	lines := bufio.NewScanner(list)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		row := strings.Split(lines.Text(), "\t")
		if len(row) <= fileColumn || !strings.Contains(row[0], "://") {
			continue
		}
		name, _ := url.PathUnescape(row[fileColumn]) // A faulty name becomes "", which is no file.
		holder, _, err := names.holder(name)
		if err != nil {
			return err
		}
		info, err := root.Lstat(name)
		if holder == name || err != nil || !info.Mode().IsRegular() || d.checkWritable(withoutLinks(filepath.Join(d.path, name))) != nil {
			continue
		}
		if err := root.Remove(name); err != nil {
			return err
		}
		for folder := path.Dir(name); folder != "." && isEmpty(filepath.Join(d.path, folder)) && root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
	}
	return lines.Err()
}

// An output counts what is written, and marks its errors as ones that end the export.
type output struct {
	io.Writer
	size int64
	err  error
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.Writer.Write(p)
	if o.size += int64(n); err != nil {
		o.err = fatal(err)
	}
	return n, o.err
}
