package dedup

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
	"revenant/index/warc"
	"revenant/internal/scratch"
)

// A line of a warcsum manifest. The name and the URI may hold spaces.
//
//	name offset length URI date digest
var manifestLine = regexp.MustCompile(`^(.+?)[ \t]+(-?\d+)[ \t]+(\d+)[ \t]+(.+?)[ \t]+(\S+)[ \t]+(\S+)$`)

const (
	manifestForm    = `"name offset length URI date sha1:digest"`
	maxManifestLine = 2 << 20
	maxTitleLines   = 5
)

var errNotManifest = errors.New("it is neither a WARC, an ARC nor a warcsum manifest, whose lines are " + manifestForm)

func parseManifestLine(line string) (name string, r catalog.Record, err error) {
	fields := manifestLine.FindStringSubmatch(line)
	if fields == nil {
		return "", r, errors.New("it is not " + manifestForm)
	}
	name, r.URI, r.Date, r.Digest = fields[1], fields[4], fields[5], catalog.ParseDigest(fields[6]).String()
	if strings.HasPrefix(r.URI, "<") && strings.HasSuffix(r.URI, ">") {
		r.URI = r.URI[1 : len(r.URI)-1]
	}
	var offsetErr, lengthErr error
	r.Offset, offsetErr = strconv.ParseInt(fields[2], 10, 64)
	r.Length, lengthErr = strconv.ParseInt(fields[3], 10, 64)
	switch {
	case offsetErr != nil || lengthErr != nil || r.Offset < math.MinInt32:
		err = errors.New("its offset or length is out of range")
	case r.Digest == "":
		err = fmt.Errorf("%.100q is not a digest", fields[6])
	case warc.ParseTime(r.Date).IsZero():
		err = fmt.Errorf("%.100q is not a date such as 2009-10-27T08:00:00Z", r.Date)
	}
	return name, r, err
}

// splitLines is bufio.ScanLines, except that a lone CR also ends a line.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// unwrap restores an offset that warcsum printed as 32 bits, given the one before it.
func unwrap(offset, previous int64) int64 {
	if offset < 0 {
		offset += 1 << 32
	}
	for offset < previous-1<<31 {
		offset += 1 << 32
	}
	return offset
}

// takeManifest reads all of a manifest before it registers any of its files.
func (s *scan) takeManifest(ctx context.Context, manifest found, content io.Reader) error {
	sorter, err := scratch.New(os.TempDir())
	if err != nil {
		return fatal{err}
	}
	defer sorter.Close()
	names, err := s.readManifest(ctx, manifest.path, content, sorter)
	if err != nil {
		return err
	}
	if len(names) > 1 && namesFile(s.location) {
		return errOneLocation
	}
	for _, name := range names {
		if err := s.takeListed(ctx, manifest, name, sorter); err != nil {
			return err
		}
	}
	return nil
}

// readManifest sorts the rows by file and offset, and returns the files' names.
func (s *scan) readManifest(ctx context.Context, manifest string, content io.Reader, sorter *scratch.Sorter) (names []string, err error) {
	lines := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxManifestLine)
	lines.Split(splitLines)
	lastOffset := map[string]int64{}
	var titles []string
	for number := 1; lines.Scan() && ctx.Err() == nil; number++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == '#' || line == "\x1a" {
			continue
		}
		name, r, err := parseManifestLine(line)
		if err != nil {
			if len(names) > 0 || name != "" || strings.Contains(line, "sha1:") {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			if titles = append(titles, fmt.Sprintf("%s, line %d: %.80q was taken for a title", manifest, number, line)); len(titles) > maxTitleLines {
				return nil, errNotManifest
			}
			continue
		}
		previous, seen := lastOffset[name]
		if !seen {
			names = append(names, name)
		}
		r.Offset = unwrap(r.Offset, previous)
		lastOffset[name] = r.Offset
		value := captures.Encoder{}.Int(r.Offset).Int(r.Length).Text(r.URI).Text(r.Date).Text(r.Digest)
		if err := sorter.Put(name+"\n"+scratch.Ordered(r.Offset)+r.URI, value); err != nil {
			return nil, fatal{err}
		}
	}
	err = errors.Join(lines.Err(), ctx.Err())
	if len(names) == 0 && (err == nil || errors.Is(err, bufio.ErrTooLong)) {
		return nil, errNotManifest
	}
	for _, title := range titles {
		s.note(title)
	}
	return names, err
}

func (s *scan) takeListed(ctx context.Context, manifest found, name string, sorter *scratch.Sorter) error {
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
	return s.register(ctx, s.lookFor(ctx, manifest, name), "", rows)
}

// lookFor finds the size of a listed file, which a manifest lacks. One that is nowhere yet is
// expected beside the manifest.
func (s *scan) lookFor(ctx context.Context, manifest found, name string) found {
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	file := found{under: base}
	var places []string
	if storage.IsRemote(manifest.path) {
		file.path = beneath(manifest.path[:strings.LastIndexByte(manifest.path, '/')], base)
	} else {
		file.path = filepath.Join(filepath.Dir(manifest.path), base)
		asGiven, _ := filepath.Abs(name) // An empty path is not found.
		places = []string{filepath.Join(filepath.Dir(manifest.path), name), asGiven, file.path}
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
	s.note(fmt.Sprintf("%s, which %s lists, was not found, so its size is unknown; a release will need the file", name, manifest.path))
	return file
}
