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

	"revenant/index/warc"
	"revenant/internal/ascii"
	"revenant/internal/codec"
	"revenant/internal/dedup/internal/database"
	"revenant/internal/scratch"
	"revenant/internal/source/storage"
)

// manifestLine matches a line of a manifest, which is the list of a WARC's responses that the warcsum
// tool prints. The name and the URI may hold spaces.
//
//	name offset length URI date digest
var manifestLine = regexp.MustCompile(`^(.+?)[ \t]+(-?\d+)[ \t]+(\d+)[ \t]+(.+?)[ \t]+(\S+)[ \t]+(\S+)$`)

const (
	manifestForm    = `"name offset length URI date sha1:digest"`
	maxManifestLine = 2 << 20
	maxTitleLines   = 5
)

var errNotManifest = errors.New("it is neither a WARC, an ARC nor a warcsum manifest, whose lines are " + manifestForm)

func parseManifestLine(line string) (name string, r database.Record, err error) {
	fields := manifestLine.FindStringSubmatch(line)
	if fields == nil {
		return "", r, errors.New("it is not " + manifestForm)
	}
	name = fields[1]
	r = database.Record{URI: fields[4], Date: fields[5], Digest: database.ParseDigest(fields[6]).String()}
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

// An offsetTracker follows the offsets of one file through a manifest. warcsum prints only their low
// 32 bits, and only the order of the lines tells how often they have wrapped around.
type offsetTracker struct {
	last     int64
	wrapped  bool // an offset was taken to have wrapped around
	shuffled bool // the lines are not in the file's order, as after sorting by digest
}

// restore returns the true offset for the one on the file's next line.
func (t *offsetTracker) restore(offset int64) int64 {
	if offset < 0 {
		offset += 1 << 32
	}
	for !t.shuffled && offset < t.last-1<<31 {
		offset += 1 << 32
		t.wrapped = true
	}
	if offset < t.last {
		t.shuffled = true
	}
	t.last = offset
	return offset
}

// A manifest holds the rows of the files that a warcsum manifest lists.
type manifest struct {
	rows    *scratch.Sorter // by file and offset
	names   []string        // of the files, in the order of their first lines
	titles  []string        // a message for each line that was skipped as a title
	offsets map[string]*offsetTracker
}

// sortManifest reads a manifest. Lines that are out of order can look like offsets that have wrapped
// around, and if that turns out to have happened it reads the manifest again. The caller closes the rows.
func sortManifest(ctx context.Context, file storage.File) (*manifest, error) {
	shuffled := map[string]bool{}
	for {
		rows, err := scratch.New(os.TempDir())
		if err != nil {
			return nil, fatalError{err}
		}
		m := &manifest{rows: rows, offsets: map[string]*offsetTracker{}}
		err = m.read(ctx, io.NewSectionReader(file, 0, file.Size()), shuffled)
		misread := false
		for name, tracker := range m.offsets {
			shuffled[name] = tracker.shuffled
			if tracker.shuffled && tracker.wrapped {
				misread = true
			}
		}
		if err == nil && !misread {
			return m, nil
		}
		_ = rows.Close() // Nothing in it is needed.
		if err != nil {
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
			mayBeTitle := len(m.names) == 0 && name == "" && !strings.Contains(line, "sha1:")
			if !mayBeTitle {
				return fmt.Errorf("line %d: %w", number, err)
			}
			m.titles = append(m.titles, fmt.Sprintf("line %d: %.80q was taken for a title", number, line))
			if len(m.titles) > maxTitleLines {
				return errNotManifest
			}
			continue
		}
		if m.offsets[name] == nil {
			m.names = append(m.names, name)
			m.offsets[name] = &offsetTracker{shuffled: shuffled[name]}
		}
		r.Offset = m.offsets[name].restore(r.Offset)
		value := codec.Encoder{}.Int(r.Offset).Int(r.Length).Text(r.URI).Text(r.Date).Text(r.Digest)
		if err := m.rows.Put(name+"\n"+scratch.Ordered(r.Offset)+r.URI, value); err != nil {
			return fatalError{err}
		}
	}
	err := errors.Join(lines.Err(), ctx.Err())
	if len(m.names) == 0 && (err == nil || errors.Is(err, bufio.ErrTooLong)) {
		return errNotManifest
	}
	return err
}
