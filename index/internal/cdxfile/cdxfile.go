// Package cdxfile reads another tool's index: CDX, CDXJ, or the JSON lines of a CDX server, plain or
// gzipped, sorted or not.
package cdxfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/internal/ascii"
)

const (
	maxLine = 1 << 20
	// A file with this many bad lines before its first good one is taken for something else.
	maxLeadingJunk = 100
)

// errNotIndex is returned for a file in which no line can be read.
var errNotIndex = errors.New("it is not a CDX or CDXJ file: no line has a date and a URL")

var errEmpty = errors.New("it is empty")

// Skipped describes the lines that could not be read.
type Skipped struct {
	Lines int // how many there were
	First int // the number of the first one, counting from 1
}

// Read calls visit with the URL of each capture in the index, leaving out those that are not a GET
// of an http, https or ftp URL.
func Read(r io.Reader, visit func(url string) error) (Skipped, error) {
	skipped, err := scan(r, func(e *Entry) (bool, error) {
		if !e.isWebGET() {
			return true, nil
		}
		return true, visit(e.URL)
	})
	if errors.Is(err, errEmpty) {
		err = fmt.Errorf("%w, so there is nothing to compare with", err)
	}
	return skipped, err
}

// scan calls visit with each line that has a URL. The entry is valid until visit returns. A line that
// visit does not find usable is counted as skipped.
func scan(r io.Reader, visit func(*Entry) (usable bool, err error)) (Skipped, error) {
	var skipped Skipped
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		inflated, err := gzip.NewReader(buffered)
		if err != nil {
			return skipped, err
		}
		r = inflated
	}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(ascii.ScanLines)
	var parser lineParser
	good := 0
	for number := 1; lines.Scan() && (good > 0 || skipped.Lines < maxLeadingJunk); number++ {
		line := strings.TrimSpace(lines.Text())
		if legend := columnsOf(line); legend != nil {
			parser.legend = legend
			if good == 0 {
				skipped = Skipped{} // What stands above the header is a title.
			}
			good++
			continue
		}
		if strings.Trim(line, separators) == "" || line[0] == '!' || line[0] == '@' || line[0] == '#' {
			continue
		}
		usable := false
		if entry := parser.parse(line); entry != nil {
			var err error
			if usable, err = visit(entry); err != nil {
				return skipped, err
			}
		}
		if usable {
			good++
			continue
		}
		skipped.Lines++
		if skipped.Lines == 1 {
			skipped.First = number
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return skipped, fmt.Errorf("it has a line longer than %d MB, so it is not a CDX or CDXJ file", maxLine>>20)
	}
	if err != nil {
		return skipped, err
	}
	switch {
	case good > 0:
		return skipped, nil
	case skipped.Lines > 0:
		return skipped, errNotIndex
	}
	return skipped, errEmpty
}

// separators are all that an empty row of a spreadsheet holds.
const separators = ",;\t \""

// columnLetters gives CDX's letter for each name that a header line may have.
var columnLetters = map[string]string{
	"timestamp": "b", "date": "b", "datetime": "b", "original": "a", "url": "a", "original url": "a", "original_url": "a",
	"urlkey": "N", "mime": "m", "mimetype": "m", "status": "s", "statuscode": "s", "digest": "k", "redirect": "r",
	"length": "S", "offset": "V", "filename": "g",
}

// columnsOf returns the letter of each column if a line is a legend or a header, and otherwise nil.
func columnsOf(line string) []string {
	if strings.Contains(line, ":") || strings.Contains(line, "/") {
		return nil
	}
	names := fieldsOf(nil, line)
	if legend := strings.Fields(strings.Join(names, " ")); len(legend) > 2 && strings.EqualFold(legend[0], "CDX") && len(legend[1]) == 1 {
		return legend[1:]
	}
	letters := make([]string, len(names))
	for i, name := range names {
		letters[i] = columnLetters[strings.ToLower(name)]
	}
	isHeader := slices.Contains(letters, "a") && (len(letters) == 1 || slices.Contains(letters, "b"))
	if !isHeader {
		return nil
	}
	return letters
}

// fieldsOf splits a line at its tabs, or else at its spaces. A line with neither between its fields
// is read as a spreadsheet saves it, with commas or semicolons. The result may be in buffer.
func fieldsOf(buffer []string, line string) []string {
	fields := appendFields(buffer[:0], line)
	separator := '\t'
	switch {
	case strings.Contains(line, "\t"):
		fields = strings.Fields(line)
	case len(fields) == 1 && strings.Count(line, ";") >= 2:
		separator = ';'
	case len(fields) == 1:
		separator = ','
	default:
		return fields
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || len(cells) < 2 {
		return fields
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// appendFields splits a line at its spaces. Unlike strings.Fields, it leaves whole a URL with a space of another script.
func appendFields(fields []string, line string) []string {
	for line != "" {
		end := strings.IndexByte(line, ' ')
		if end < 0 {
			return append(fields, line)
		}
		if end > 0 {
			fields = append(fields, line[:end])
		}
		line = line[end+1:]
	}
	return fields
}
