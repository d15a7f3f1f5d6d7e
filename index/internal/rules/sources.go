package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/index/internal/captures"
	"revenant/internal/privacy"
)

// kindNames are stored. Their order is that of captures.Kind.
var kindNames = []string{"container", "bundle", "site", "mail"}

// A SourceList is the file that names an archive's sources, with all that it takes to read them
// again. Its revision is the number of commits that the capture index had made safe when the list
// was saved, so an index that has fewer has lost some. It is not safe for concurrent use.
type SourceList struct {
	file  file
	saved version
}

// SourceListIn returns the list of the archive in dir, without reading it.
func SourceListIn(disk vfs.FS, dir string) *SourceList {
	return &SourceList{file: file{disk: disk, path: disk.PathJoin(dir, sourcesName)}}
}

// Path returns where the list lies.
func (l *SourceList) Path() string {
	return l.file.path
}

// Load reads the list. It fails with ErrUnreadable if neither copy is sound.
func (l *SourceList) Load() error {
	found, err := l.file.read()
	if err != nil {
		return err
	}
	l.saved = found
	return nil
}

// Commits returns how many commits the capture index must have.
func (l *SourceList) Commits() uint64 {
	return l.saved.revision
}

// IsNew reports whether the list is that of an archive in which nothing was ever stored.
func (l *SourceList) IsNew() bool {
	return l.saved.revision == 0 && len(l.saved.content) == 0
}

// Save replaces the list. It keeps each source's id, path and options, and not how far it has been read.
func (l *SourceList) Save(sources []captures.Source, commits uint64) error {
	next := version{revision: commits}
	for i := range sources {
		next.content = appendSource(next.content, &sources[i])
	}
	if err := l.file.write(next); err != nil {
		return err
	}
	l.saved = next
	return nil
}

// Restore rewrites any copy that does not hold what was last loaded or saved. It returns the
// paths of those that were damaged or missing.
func (l *SourceList) Restore() ([]string, error) {
	return l.file.restore(l.saved)
}

// Sources returns the listed sources, as ones that are yet to be read.
func (l *SourceList) Sources() ([]captures.Source, error) {
	var sources []captures.Source
	for text := range strings.Lines(string(l.saved.content)) {
		source, err := parseSource(text)
		if err != nil {
			return nil, fmt.Errorf("%s %w (%w)", l.file.path, ErrUnreadable, err)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func appendSource(content []byte, s *captures.Source) []byte {
	captured := ""
	if !s.Captured.IsZero() {
		captured = s.Captured.UTC().Format(time.RFC3339)
	}
	return appendLine(content, kindNames[s.Kind],
		"id", numberField(s.ID), "path", s.Path, "collection", s.Collection, "base-url", s.BaseURL, "captured", captured, "layout", s.Layout,
		"origin", s.Origin, "depth", numberField(s.Depth), "private", numberField(uint32(s.Private)))
}

func parseSource(text string) (captures.Source, error) {
	entry, err := parseLine(text)
	if err != nil {
		return captures.Source{}, err
	}
	kind := slices.Index(kindNames, entry.kind)
	if kind < 0 {
		return captures.Source{}, fmt.Errorf("it has a source of the unknown kind %q", entry.kind)
	}
	fields := entry.fields
	id, idErr := parseNumberField(fields["id"])
	depth, depthErr := parseNumberField(fields["depth"])
	private, privateErr := parseNumberField(fields["private"])
	source := captures.Source{
		ID: id, Kind: captures.Kind(kind), Path: fields["path"], Collection: fields["collection"], BaseURL: fields["base-url"],
		Layout: fields["layout"], Origin: fields["origin"], Depth: depth, Private: privacy.Reason(private),
	}
	if captured := fields["captured"]; captured != "" {
		source.Captured, err = time.Parse(time.RFC3339, captured)
	}
	return source, errors.Join(err, idErr, depthErr, privateErr)
}

func numberField(n uint32) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(n), 10)
}

func parseNumberField(field string) (uint32, error) {
	if field == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(field, 10, 32)
	return uint32(n), err
}
