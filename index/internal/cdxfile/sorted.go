package cdxfile

import (
	"context"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/codec"
	"revenant/internal/rows"
	"revenant/internal/scratch"
	"revenant/internal/source/records"
)

// A Sorted holds on disk the lines of some indexes, by file and offset. After Finish it is safe for concurrent use.
type Sorted struct {
	groups *scratch.Groups
	wanted map[string]bool // base names
	files  map[string]*File
	byBase map[string][]*File
	// OtherName is the name of one file that the index lists and that was not wanted.
	OtherName string
}

// A File is what an index says of one WARC or ARC as a whole.
type File struct {
	Name    string // as the index gives it; empty if its lines name no file
	HasMail bool
	End     int64 // the least size that the file must have
	// Known is the last offset at which a record is known to start or to end.
	Known int64
	group int
}

// NewSorted returns a Sorted that keeps the lines of the files with some base names. Its file lies in scratchDir.
func NewSorted(scratchDir string, baseNames []string) (*Sorted, error) {
	groups, err := scratch.NewGroups(scratchDir)
	s := &Sorted{groups: groups, wanted: map[string]bool{"": true}, files: map[string]*File{}, byBase: map[string][]*File{}}
	for _, name := range baseNames {
		s.wanted[BaseOf(name)] = true
	}
	return s, err
}

// partsOf splits a path or a URL, from any system, into its names.
func partsOf(name string) []string {
	if strings.Contains(name, "://") {
		name, _, _ = strings.Cut(name, "?")
	}
	return strings.Split(path.Clean(strings.ReplaceAll(urlkey.Unescape(name), `\`, "/")), "/")
}

// BaseOf returns a file's own name, without the ending that it has while a crawler writes it.
func BaseOf(name string) string {
	if name == "" {
		return ""
	}
	parts := partsOf(name)
	return strings.TrimSuffix(parts[len(parts)-1], ".open")
}

// Add takes in the lines of an index.
func (s *Sorted) Add(ctx context.Context, index io.Reader) (Skipped, error) {
	var value codec.Encoder
	lines := 0
	return ReadRecords(index, func(r *Record) error {
		lines++
		if lines%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		file := s.fileNamed(r.Filename)
		if file == nil {
			return nil
		}
		file.HasMail = file.HasMail || records.IsMail(r.URL)
		file.End = max(file.End, r.Start+max(1, r.Size))
		file.Known = max(file.Known, r.Start+r.Size)
		// Of the key, only a request's body is needed.
		key := r.Key[max(0, strings.IndexByte(r.Key, '?')):]
		if !strings.HasPrefix(key, "?") {
			key = ""
		}
		value = value[:0].Int(r.Size).Time(r.Time).Text(key).Text(r.URL).Text(r.MIME).Text(r.Status).Text(r.Digest).
			Text(r.Redirect).Text(r.Method).Text(r.RequestBody)
		return s.groups.Put(file.group, r.Start, value)
	})
}

// fileNamed returns nil for a file that is not wanted.
func (s *Sorted) fileNamed(name string) *File {
	if file, known := s.files[name]; known {
		return file
	}
	name = strings.Clone(name)
	base := BaseOf(name)
	if !s.wanted[base] {
		s.files[name] = nil
		s.OtherName = name
		return nil
	}
	file := &File{Name: name, group: len(s.files)}
	s.files[name] = file
	s.byBase[base] = append(s.byBase[base], file)
	return file
}

// Finish ends the adding.
func (s *Sorted) Finish() error { return s.groups.Finish() }

// Close removes the lines from the disk.
func (s *Sorted) Close() error { return s.groups.Close() }

// Find returns the file that a path or URL stands for, or nil. Among files of one name, the folders decide.
func (s *Sorted) Find(location string) (*File, error) {
	var best []*File
	most := 0
	for _, file := range s.byBase[BaseOf(location)] {
		switch shared := Likeness(file.Name, location); {
		case shared > most || best == nil:
			best = []*File{file}
			most = shared
		case shared == most:
			best = append(best, file)
		}
	}
	switch len(best) {
	case 0:
		return nil, nil
	case 1:
		return best[0], nil
	}
	return nil, fmt.Errorf("lists both %s and %s, and either could be meant", best[0].Name, best[1].Name)
}

// Likeness counts the names at the end of two paths or URLs that are the same.
func Likeness(a, b string) (shared int) {
	others := partsOf(b)
	for _, part := range slices.Backward(partsOf(a)) {
		if shared == len(others) || part != others[len(others)-1-shared] {
			break
		}
		shared++
	}
	return shared
}

// Rows yields the captures of a file of some size, by offset. One whose line has no length runs to the next line's
// record. Of several lines with one offset, one that tells of a request's body counts, or else the first.
func (s *Sorted) Rows(file *File, size int64) iter.Seq2[rows.Row, error] {
	return func(yield func(rows.Row, error) bool) {
		var held rows.Row
		isHeld := false
		release := func(next int64) bool {
			if !isHeld {
				return true
			}
			isHeld = false
			if held.Place.Length == 0 {
				held.Place.Length = next - held.Place.Offset
			}
			return yield(held, nil)
		}
		var entry Entry
		for line, err := range s.groups.In(file.group) {
			if err != nil {
				yield(rows.Row{}, err)
				return
			}
			if line.Number != held.Place.Offset && !release(min(line.Number, size)) {
				return
			}
			d := codec.Decode(line.Value)
			d.ShareTexts()
			record := Record{Entry: &entry, Start: line.Number, Size: d.Int(), Time: d.Time().In(time.UTC)}
			entry = Entry{
				Key: d.Text(), URL: d.Text(), MIME: d.Text(), Status: d.Text(), Digest: d.Text(),
				Redirect: d.Text(), Method: d.Text(), RequestBody: d.Text(),
			}
			if row, isCapture := record.Row(); isCapture && (!isHeld || row.Flags.Has(rows.NotGET)) {
				held = row
				isHeld = true
			}
		}
		release(size)
	}
}
