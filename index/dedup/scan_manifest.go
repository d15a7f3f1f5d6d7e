package dedup

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
	"revenant/internal/scratch"
)

// takeManifest reads all of a manifest before it registers any of its files.
func (s *scan) takeManifest(ctx context.Context, f found, file storage.File) error {
	m, err := sortManifest(ctx, file)
	if err != nil {
		return err
	}
	defer m.rows.Close()
	for _, title := range m.titles {
		s.note(f.path + ", " + title)
	}
	if len(m.names) > 1 && namesFile(s.location) {
		return errOneLocation
	}
	<-f.turn
	for _, name := range m.names {
		if err := s.takeListed(ctx, f, name, m.rows); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) takeListed(ctx context.Context, list found, name string, sorter *scratch.Sorter) error {
	rows, err := newSpool(name, s.note)
	if err != nil {
		return fatal{err}
	}
	defer rows.close()
	for row, err := range sorter.Under(name + "\n") {
		if err == nil {
			v := captures.Decode(row.Value)
			err = rows.add(catalog.Record{Offset: v.Int(), Length: v.Int(), URI: v.Text(), Date: v.Text(), Digest: v.Text()})
		}
		if err != nil {
			return fatal{err}
		}
	}
	return s.register(ctx, s.lookFor(ctx, list, name), "", rows)
}

// lookFor finds the size of a listed file, which a manifest lacks. One that is nowhere yet is
// expected beside the manifest.
func (s *scan) lookFor(ctx context.Context, list found, name string) found {
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	file := found{under: base}
	var places []string
	if storage.IsRemote(list.path) {
		file.path = beneath(list.path[:strings.LastIndexByte(list.path, '/')], base)
	} else {
		file.path = filepath.Join(filepath.Dir(list.path), base)
		asGiven, _ := filepath.Abs(name) // An empty path is not found.
		places = []string{filepath.Join(filepath.Dir(list.path), name), asGiven, file.path}
	}
	for _, place := range places {
		if stamp, err := storage.Stat(ctx, place); err == nil && nameOf(place) == base {
			return found{path: place, under: base, stamp: stamp}
		}
	}
	if location, _ := s.locationOf(file); location != "" {
		if stamp, err := storage.Stat(ctx, location); err == nil {
			file.stamp.Size = stamp.Size
			return file
		}
	}
	s.note(fmt.Sprintf("%s, which %s lists, was not found, so its size is unknown; a release will need the file", name, list.path))
	return file
}
