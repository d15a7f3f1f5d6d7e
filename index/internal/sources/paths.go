package sources

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"revenant/internal/source/storage"
)

// Canonical resolves the links in as much of a path as exists, so that a source has one name
// however it is reached. A file keeps its own name, which index lines show.
func Canonical(path string) string {
	if scheme, rest, _ := strings.Cut(path, "://"); storage.IsRemote(path) {
		return strings.ToLower(scheme) + "://" + rest
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Canonical(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is root or lies beneath it.
func Within(path, root string) bool {
	rest, found := strings.CutPrefix(path, root)
	return found && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(root[len(root)-1]))
}

// Exists reports whether there is anything at a path. A URL is not asked, and is taken to be there.
func Exists(path string) bool {
	if storage.IsRemote(path) {
		return true
	}
	_, err := os.Stat(path)
	return err == nil
}

// BaseName returns the last part of a path or URL, without any query.
func BaseName(location string) string {
	if !storage.IsRemote(location) {
		return filepath.Base(location)
	}
	location, _, _ = strings.Cut(location, "?")
	return path.Base(location)
}

// Join appends a name with slashes to a path or URL.
func Join(location, name string) string {
	name = strings.TrimPrefix(filepath.ToSlash(name), "/")
	switch {
	case name == "" || name == ".":
		return location
	case storage.IsRemote(location):
		return strings.TrimSuffix(location, "/") + "/" + name
	}
	return filepath.Join(location, filepath.FromSlash(name))
}

// FoldersAbove yields each folder that holds a path, the nearest first.
func FoldersAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for filepath.Dir(path) != path {
			path = filepath.Dir(path)
			if !yield(path) {
				return
			}
		}
	}
}
