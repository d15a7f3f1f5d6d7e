package dedup

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"revenant/index"
	"revenant/index/dedup/internal/catalog"
	"revenant/index/dedup/internal/release"
	"revenant/index/internal/folder"
	"revenant/index/internal/storage"
)

// A found file is one that a scan will read.
type found struct {
	path  string // absolute, or a URL
	under string // its path beneath the folder that was named, with slashes; or its name
	stamp storage.Stamp
	named bool // by the user, rather than met in a folder or bucket

	// turn is closed when the files before this one are done with. Files are read side by side but
	// registered in order, since ids break ties and order the release.
	turn <-chan struct{}
}

func absolute(location string) (string, error) {
	if storage.IsRemote(location) {
		return location, nil
	}
	return filepath.Abs(location)
}

// nameOf returns the name of the file at a path or URL.
func nameOf(location string) string {
	if parsed, err := url.Parse(location); err == nil && storage.IsRemote(location) && parsed.Scheme != "s3" {
		return path.Base(parsed.Path)
	}
	return filepath.Base(location)
}

// find lists the files at a path or URL, and reports what cannot be read.
func (s *scan) find(ctx context.Context, root string) (files []found) {
	if storage.IsRemote(root) {
		for object, err := range storage.List(ctx, root) {
			if err != nil {
				s.fail(err)
				continue
			}
			file := found{path: object.Location, under: nameOf(object.Location), stamp: object.Stamp, named: object.Location == root}
			if !file.named {
				file.under = strings.TrimPrefix(object.Location, root[:strings.LastIndexByte(root, '/')+1])
			}
			files = append(files, file)
		}
		return files
	}
	if stamp, err := storage.Stat(ctx, root); err == nil {
		return []found{{path: root, under: nameOf(root), stamp: stamp, named: true}}
	}
	skip := func(dir string) bool { return dir != root && (index.IsArchive(dir) || release.IsFolder(dir)) }
	for find, err := range folder.Survey(ctx, root, folder.Options{Skip: skip}) {
		switch {
		case err != nil:
			s.fail(err)
		case find.Kind == folder.Container:
			under, _ := filepath.Rel(root, find.Path) // One lies beneath the other.
			files = append(files, found{path: find.Path, under: filepath.ToSlash(under), stamp: storage.StampOf(find.Info)})
		case find.Kind == folder.Bundle:
			s.fail(fmt.Errorf("%s %w", find.Path, errBundle))
		case find.Kind == folder.SiteFolder:
			s.note(find.Path + " holds loose files, which are left out: only WARCs and ARCs are released")
		case find.Lost:
			s.fail(fmt.Errorf("%s %s", find.Path, find.Message))
		}
	}
	return files
}

var errBundle = errors.New("is a WACZ, zip or tar: unpack it, and scan the WARCs in it")

// CheckInputs says what is wrong with the arguments of a Scan, without reading anything or
// repeating a password.
func CheckInputs(inputs []string, location string) error {
	if location != "" && !storage.IsRemote(location) {
		return errors.New("a location is an http://, https:// or s3:// URL")
	}
	for _, given := range append([]string{location}, inputs...) {
		if storage.IsRemote(given) {
			if err := storage.CheckRemote(given); err != nil {
				return err
			}
		} else if strings.Contains(given, "://") {
			return fmt.Errorf("%s is neither a path nor an http://, https:// or s3:// URL", storage.Redact(given))
		}
	}
	return nil
}

// namesFile reports whether a location is that of one file, and not of a folder.
func namesFile(location string) bool {
	name := strings.ToLower(nameOf(location))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	return strings.Contains(location, "?") || !strings.HasSuffix(location, "/") && (path.Ext(name) == ".warc" || path.Ext(name) == ".arc")
}

// locationOf returns where others can download a file, or "".
func (s *scan) locationOf(file found) (string, error) {
	location := s.location
	switch {
	case location == "" && storage.IsRemote(file.path):
		location = file.path
	case location == "", namesFile(location), file.named && nameOf(location) == file.under:
	default:
		location = beneath(location, file.under)
	}
	location, fits := catalog.Text(location, catalog.MaxURI)
	if !fits {
		return "", fmt.Errorf("its location would be over %d characters", catalog.MaxURI)
	}
	return location, nil
}

// beneath appends a path to the URL of a folder. The keys in an s3 URL are not escaped.
func beneath(base, name string) string {
	if name = "/" + name; !strings.HasPrefix(strings.ToLower(base), "s3:") {
		name = (&url.URL{Path: name}).EscapedPath()
	}
	return strings.TrimSuffix(base, "/") + name
}
