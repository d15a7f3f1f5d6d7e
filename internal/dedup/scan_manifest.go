package dedup

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"revenant/internal/codec"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/scratch"
	"revenant/internal/source/storage"
)

// scanManifest reads all of a manifest before it registers any of its files.
func (s *scan) scanManifest(ctx context.Context, f foundFile, file storage.File) error {
	m, err := sortManifest(ctx, file)
	if err != nil {
		return err
	}
	defer m.rows.Close()
	for _, title := range m.titles {
		s.notify(f.String() + ", " + title)
	}
	if len(m.names) > 1 && namesFile(s.location) {
		return errOneLocation
	}
	<-f.turn
	for _, name := range m.names {
		if err := s.scanListed(ctx, f, name, m.rows); err != nil {
			return err
		}
	}
	return nil
}

// scanListed registers one of the files that a manifest lists, with the rows that the sorter has for it.
func (s *scan) scanListed(ctx context.Context, list foundFile, name string, sorter *scratch.Sorter) error {
	rows, err := newSpool(storage.Redact(name), s.notify)
	if err != nil {
		return fatalError{err}
	}
	defer rows.close()
	for row, err := range sorter.Under(name + "\n") {
		if err != nil {
			return fatalError{err}
		}
		v := codec.Decode(row.Value)
		record := database.Record{Offset: v.Int(), Length: v.Int(), URI: v.Text(), Date: v.Text(), Digest: v.Text()}
		if err := rows.add(record); err != nil {
			return fatalError{err}
		}
	}
	return s.register(ctx, s.lookFor(ctx, list, name), "", rows)
}

// lookFor searches for a listed file in order to learn its size, which a manifest does not give. A file
// that is not found gets size 0 and a path beside the manifest, where a release will look for it.
func (s *scan) lookFor(ctx context.Context, list foundFile, name string) foundFile {
	base := path.Base(strings.ReplaceAll(storage.WithoutQuery(name), `\`, "/"))
	file := foundFile{relative: base}
	var places []string
	if storage.IsRemote(list.path) {
		file.path = beneath(folderOf(list.path), base)
	} else {
		file.path = filepath.Join(filepath.Dir(list.path), base)
		asGiven, _ := filepath.Abs(name) // After an error the path is empty, and so is not found.
		places = []string{filepath.Join(filepath.Dir(list.path), name), asGiven, file.path}
	}
	for _, place := range places {
		if stamp, err := storage.Stat(ctx, place); err == nil && nameOf(place) == base {
			return foundFile{path: place, relative: base, stamp: stamp}
		}
	}
	if location, _ := s.locationOf(file); location != "" {
		if stamp, err := storage.Stat(ctx, location); err == nil {
			file.stamp.Size = stamp.Size
			return file
		}
	}
	s.notify(fmt.Sprintf("%s, which %s lists, was not found, so its size is unknown; a release will need the file",
		storage.Redact(name), list))
	return file
}
