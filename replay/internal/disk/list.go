package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// MaxEntries is how many entries of a folder are read.
const MaxEntries = 2000

// An Entry is a file or a folder, with the name under which it is shown.
type Entry struct{ Name, Path string }

// A Listing is what one folder holds, without the names that begin with a dot.
type Listing struct {
	Path           string
	Trail          []Entry // from the root down to the folder itself
	Folders, Files []Entry // each by name
	Cut            bool    // it has more than MaxEntries
}

// NearestFolder returns the path if it is a folder, and otherwise the nearest folder above it that exists.
func NearestFolder(path string) string {
	for !isFolder(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// List reads a folder. Even with an error, the listing has its Path and Trail.
func List(path string) (Listing, error) {
	listing := Listing{Path: path, Trail: trail(path)}
	dir, err := os.Open(path)
	if err != nil {
		return listing, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(MaxEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return listing, err
	}
	listing.Cut = len(entries) > MaxEntries
	slices.SortFunc(entries, func(a, b fs.DirEntry) int {
		return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})
	for _, found := range entries {
		entry := Entry{Name: found.Name(), Path: filepath.Join(path, found.Name())}
		isLink := found.Type()&fs.ModeSymlink != 0
		switch {
		case strings.HasPrefix(entry.Name, "."):
		case found.IsDir(), isLink && isFolder(entry.Path):
			listing.Folders = append(listing.Folders, entry)
		case found.Type().IsRegular(), isLink:
			listing.Files = append(listing.Files, entry)
		}
	}
	return listing, nil
}

func trail(path string) []Entry {
	parent := filepath.Dir(path)
	if parent == path {
		return []Entry{{Name: path, Path: path}}
	}
	return append(trail(parent), Entry{Name: filepath.Base(path), Path: path})
}

// Places returns the folders from which people usually start, the home folder first.
func Places() []Entry {
	var places []Entry
	if home, err := os.UserHomeDir(); err == nil {
		places = append(places, Entry{"Home", home})
		for _, name := range []string{"Desktop", "Documents", "Downloads"} {
			places = append(places, Entry{name, filepath.Join(home, name)})
		}
	}
	if runtime.GOOS == "windows" {
		for letter := 'C'; letter <= 'Z'; letter++ {
			places = append(places, Entry{string(letter) + ":", string(letter) + `:\`})
		}
	} else {
		places = append(places, Entry{"Disks", "/Volumes"}, Entry{"Media", "/media"}, Entry{"This machine", "/"})
	}
	return slices.DeleteFunc(places, func(e Entry) bool { return !isFolder(e.Path) })
}
