package recovery

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"revenant/index/recovery/internal/repo"
	"revenant/index/warc"
)

// The fields of a record that give its provenance. The first two are those that other tools
// which copy from archives write.
const (
	sourceField     = "WARC-Source-URI"
	fetchedField    = "WARC-Creation-Date"
	repositoryField = "Revenant-Repository"
	othersField     = "Revenant-Other-Copies"
)

var errUnwritable = errors.New("it cannot be written as a WARC record")

// A checkedFile remembers a failed write, which tells a full disk from a record that is refused.
type checkedFile struct {
	file *os.File
	err  error
}

func (f *checkedFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.err = errors.Join(f.err, err)
	return n, err
}

// store appends a copy to the WARC and the summary.
func (s *shelf) store(m *repo.Memento, others string) error {
	if s.writer == nil {
		if err := s.begin(); err != nil {
			return err
		}
	}
	fields := []warc.Field{
		{Name: sourceField, Value: m.Memento},
		{Name: fetchedField, Value: time.Now().UTC().Format(time.RFC3339)},
		{Name: repositoryField, Value: m.Repository},
	}
	if others != "" {
		fields = append(fields, warc.Field{Name: othersField, Value: others})
	}
	if m.Fragment && m.Status != http.StatusPartialContent {
		fields = append(fields, warc.Field{Name: "WARC-Truncated", Value: "unspecified"})
	}
	_, err := s.writer.Write(warc.Record{Type: "response", URL: m.URL, Date: m.Time, Fields: fields, Block: block(m)})
	if _, local := errors.AsType[*fs.PathError](err); local || s.file.err != nil {
		return errors.Join(err, s.file.err)
	} else if err != nil {
		return fmt.Errorf("%w: %w", errUnwritable, err)
	}
	s.used[s.current], s.changed = true, true
	return s.summary.append(recoveredRow(m.URL, m.MIME, s.current, m.Time, fields))
}

func block(m *repo.Memento) io.Reader {
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %d %s\r\n", m.Status, http.StatusText(m.Status))
	for _, field := range m.Fields {
		fmt.Fprintf(&head, "%s: %s\r\n", field.Name, field.Value)
	}
	if m.Coding != "" {
		fmt.Fprintf(&head, "Content-Encoding: %s\r\n", m.Coding)
	}
	fmt.Fprintf(&head, "Content-Length: %d\r\n\r\n", m.Body.Size())
	return io.MultiReader(&head, io.NewSectionReader(m.Body, 0, m.Body.Size()))
}

// begin opens the run's WARC. A new one takes a name that is free.
func (s *shelf) begin() error {
	for n := 1; s.current == ""; n++ {
		name := s.name + ".warc.gz"
		if n > 1 {
			name = fmt.Sprintf("%s-%d.warc.gz", s.name, n)
		}
		if _, err := os.Lstat(s.path(name)); errors.Is(err, fs.ErrNotExist) {
			s.current = name
		} else if err != nil {
			return err
		}
	}
	if err := errors.Join(plans(s.book).Put("", plan{s.current, s.choice()}), s.book.Sync()); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path(s.current), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	s.file = &checkedFile{file: file}
	s.writer = warc.NewWriter(s.file)
	if info, err := file.Stat(); err != nil || info.Size() > 0 {
		return err
	}
	about := "software: " + s.options.UserAgent + "\r\nformat: WARC File Format 1.1\r\n" +
		"description: " + s.options.start() + ", recovered from web archives\r\n"
	_, err = s.writer.Write(warc.Record{Type: "warcinfo", Fields: []warc.Field{{Name: "WARC-Filename", Value: s.current}}, Block: strings.NewReader(about)})
	return err
}
