package dedup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/index/dedup/internal/catalog"
	"revenant/index/internal/captures"
	"revenant/index/internal/storage"
	"revenant/index/warc"
	"revenant/internal/ascii"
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

// A listing follows the offsets of one file through a manifest. warcsum prints them as 32 bits, and
// only the order of the lines tells how often they have wrapped.
type listing struct {
	last     int64
	wrapped  bool
	shuffled bool // the lines are not in the file's order, as after sorting by digest
}

func (l *listing) restore(offset int64) int64 {
	if offset < 0 {
		offset += 1 << 32
	}
	for !l.shuffled && offset < l.last-1<<31 {
		offset, l.wrapped = offset+1<<32, true
	}
	l.last, l.shuffled = offset, l.shuffled || offset < l.last
	return offset
}

// A manifest is the rows of the files that it lists.
type manifest struct {
	rows     *scratch.Sorter // by file and offset
	names    []string
	titles   []string // notes of the lines that were skipped
	listings map[string]*listing
}

// sortManifest reads a manifest, and reads it again if it took the lines' disorder for wrapping.
// The caller closes the rows.
func sortManifest(ctx context.Context, file storage.File) (*manifest, error) {
	shuffled := map[string]bool{}
	for {
		rows, err := scratch.New(os.TempDir())
		if err != nil {
			return nil, fatal{err}
		}
		m := &manifest{rows: rows, listings: map[string]*listing{}}
		err = m.read(ctx, io.NewSectionReader(file, 0, file.Size()), shuffled)
		misread := false
		for name, l := range m.listings {
			shuffled[name], misread = l.shuffled, misread || l.shuffled && l.wrapped
		}
		if err == nil && !misread {
			return m, nil
		}
		if _ = rows.Close(); err != nil { // Nothing in it is needed.
			return nil, err
		}
	}
}

func (m *manifest) read(ctx context.Context, content io.Reader, shuffled map[string]bool) error {
	lines := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxManifestLine)
	lines.Split(ascii.ScanLines)
	for number := 1; lines.Scan() && ctx.Err() == nil; number++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" || line[0] == '#' || line == "\x1a" {
			continue
		}
		name, r, err := parseManifestLine(line)
		if err != nil {
			if len(m.names) > 0 || name != "" || strings.Contains(line, "sha1:") {
				return fmt.Errorf("line %d: %w", number, err)
			}
			if m.titles = append(m.titles, fmt.Sprintf("line %d: %.80q was taken for a title", number, line)); len(m.titles) > maxTitleLines {
				return errNotManifest
			}
			continue
		}
		if m.listings[name] == nil {
			m.names, m.listings[name] = append(m.names, name), &listing{shuffled: shuffled[name]}
		}
		r.Offset = m.listings[name].restore(r.Offset)
		value := captures.Encoder{}.Int(r.Offset).Int(r.Length).Text(r.URI).Text(r.Date).Text(r.Digest)
		if err := m.rows.Put(name+"\n"+scratch.Ordered(r.Offset)+r.URI, value); err != nil {
			return fatal{err}
		}
	}
	err := errors.Join(lines.Err(), ctx.Err())
	if len(m.names) == 0 && (err == nil || errors.Is(err, bufio.ErrTooLong)) {
		return errNotManifest
	}
	return err
}
