// Package cdxfile reads the URLs in another archive's index: CDX, CDXJ, or the JSON lines of a
// CDX server, plain or gzipped, sorted or not.
package cdxfile

import (
	"bufio"
	"bytes"
	"encoding/json"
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

var errEmpty = errors.New("it is empty, so there is nothing to compare with")

// Skipped describes the lines that could not be read.
type Skipped struct {
	Lines int // how many there were
	First int // the number of the first one, counting from 1
}

// Read calls visit with the URL of each capture in the index, leaving out those that are not a GET
// of an http, https or ftp URL.
func Read(r io.Reader, visit func(url string) error) (Skipped, error) {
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
	lines.Buffer(nil, maxLine)
	lines.Split(ascii.ScanLines)
	columns := []string{"N", "b", "a"} // key, date and URL, unless a legend says otherwise
	good := 0
	for number := 1; lines.Scan() && (good > 0 || skipped.Lines < maxLeadingJunk); number++ {
		line := strings.TrimSpace(lines.Text())
		if legend, ok := strings.CutPrefix(line, "CDX "); ok {
			columns = strings.Fields(legend)
			good++
			continue
		}
		if line == "" || line[0] == '!' || line[0] == '@' || line[0] == '#' {
			continue
		}
		url := urlOf(line, columns)
		if url == "" {
			skipped.Lines++
			if skipped.Lines == 1 {
				skipped.First = number
			}
			continue
		}
		good++
		if isWebGET(line, url) {
			if err := visit(url); err != nil {
				return skipped, err
			}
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

// urlOf returns the URL in a line of any of the formats, or "" if the line cannot be read.
func urlOf(line string, columns []string) string {
	if line[0] == '{' {
		return urlInJSON(line)
	}
	fields := strings.Fields(line)
	if len(fields) > 2 && fields[2][0] == '{' {
		return urlInJSON(line[strings.Index(line, " {")+1:])
	}
	url, date := slices.Index(columns, "a"), slices.Index(columns, "b")
	if url < 0 || max(url, date) >= len(fields) {
		return ""
	}
	if date >= 0 && !isDate(fields[date]) {
		return ""
	}
	if !strings.ContainsAny(fields[url], ":.") {
		return ""
	}
	return strings.Trim(fields[url], "<>")
}

func urlInJSON(object string) string {
	var capture struct{ URL string }
	if json.Unmarshal([]byte(object), &capture) != nil {
		return ""
	}
	return capture.URL
}

func isDate(field string) bool { return len(field) >= 4 && strings.Trim(field, "0123456789") == "" }

// isWebGET reports whether a line is for a GET of a web URL. A URL that starts with a host and has
// no scheme counts as one.
func isWebGET(line, url string) bool {
	key, _, _ := strings.Cut(line, " ")
	scheme, _, _ := strings.Cut(strings.ToLower(url), ":")
	isWeb := scheme == "http" || scheme == "https" || scheme == "ftp" || strings.Contains(scheme, ".")
	return isWeb && !strings.Contains(key, "__wb_method=")
}
