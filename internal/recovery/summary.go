package recovery

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode"

	"revenant/index/urlkey"
	"revenant/index/warc"
)

// siteName returns what a site's files are named after: as in Warrick, the URL without its scheme
// and with a dot for each run of other characters than letters, digits and underscores.
func siteName(url string) string {
	const longest = 180 // leaves room in a file name of 255 bytes
	parts := urlkey.Split(url)
	isSeparator := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	name := strings.Join(strings.FieldsFunc(parts.Authority+parts.Path+parts.Query, isSeparator), ".")
	if len(name) > longest {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s.%x", name[:longest], sum[:4])
	}
	return name
}

// A summary is Warrick's log of a reconstruction. It is only ever appended to.
type summary struct {
	path string
	file *os.File
}

const summaryHeader = "timestamp\torig url\tmime type\tfilename\trepo\tstored date\tothers\n"

func row(at time.Time, url, mime, file, repository, day, others string) string {
	mime = strings.ReplaceAll(mime, "\t", " ")
	return strings.Join([]string{at.Local().Format(time.DateTime), url, mime, file, repository, day, others}, "\t") + "\n"
}

func missingRow(url string) string { return row(time.Now(), url, "MISSING", "", "", "", "") }

func recoveredRow(url, mime, file string, captured time.Time, provenance []warc.Field) string {
	fetched, _ := time.Parse(time.RFC3339, warc.Get(provenance, fetchedField)) // output.store wrote it in this form.
	repository := warc.Get(provenance, repositoryField)
	others := warc.Get(provenance, othersField)
	return row(fetched, url, cmp.Or(mime, "unknown"), file, repository, captured.Format(time.DateOnly), others)
}

func (s *summary) append(row string) error {
	if s.file == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	_, err := s.file.WriteString(row)
	return err
}

// open opens the file for appending. It writes the header of a new file, and ends a last line that
// a kill has cut short.
func (s *summary) open() (err error) {
	if s.file, err = os.OpenFile(s.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644); err != nil {
		return err
	}
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return s.append(summaryHeader)
	}
	var last [1]byte
	if _, err := s.file.ReadAt(last[:], info.Size()-1); err != nil || last[0] == '\n' {
		return err
	}
	return s.append("\n")
}

// complete appends a row unless the summary has it. A run can be killed between writing a record
// and writing its row.
func (s *summary) complete(row string) error {
	file, err := os.Open(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s.append(row)
	} else if err != nil {
		return err
	}
	defer file.Close()
	// The first column is not compared, since the local time zone may have changed.
	_, wanted, _ := strings.Cut(strings.TrimSpace(row), "\t")
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if strings.HasSuffix(strings.TrimSpace(lines.Text()), wanted) {
			return s.open()
		}
	}
	return errors.Join(lines.Err(), s.append(row))
}

func (s *summary) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
