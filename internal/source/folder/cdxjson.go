package folder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"revenant/index/urlkey"
)

// captureListName is the file in which StrawberryMaster's downloader keeps every capture that it was told of.
const captureListName = ".cdx.json"

// A captureList has the latest capture of each path in a .cdx.json, since that is the one that the tool saves.
type captureList struct {
	latest   map[string]listedCapture // latest is keyed by pathKey.
	problems []Problem
}

type listedCapture struct {
	url  string
	time time.Time
}

// pathKey folds what follows a URL's host as the tool does when it names a file.
func pathKey(rest string) string {
	rest = strings.ReplaceAll(unescape(rest), "+", " ")
	rest = strings.TrimSuffix("/"+rest, "/"+indexName)
	return strings.Trim(rest, "/?")
}

// captureList reads the site's list once. It is empty if there is none.
func (s *Site) captureList() *captureList {
	if s.listed != nil {
		return s.listed
	}
	s.listed = &captureList{latest: map[string]listedCapture{}}
	name := path.Join(s.top, captureListName)
	if !s.tree.isFile(name) {
		return s.listed
	}
	f, err := s.tree.Open(name)
	if err == nil {
		defer f.Close()
		err = s.listed.read(transform.NewReader(io.LimitReader(f, maxLogSize), unicode.BOMOverride(transform.Nop)))
	}
	if err != nil {
		const format = `%s could not be read to its end as [["TIMESTAMP", "URL"], …] (%v), so some dates may be guesses`
		s.listed.problems = append(s.listed.problems, Problem{Message: fmt.Sprintf(format, captureListName, err), Lost: true})
	}
	return s.listed
}

func (l *captureList) read(content io.Reader) error {
	decoder := json.NewDecoder(content)
	start, err := decoder.Token()
	if err != nil {
		return err
	}
	if start != json.Delim('[') {
		return errors.New("it is not a list")
	}
	var bad nameList
	for decoder.More() {
		var row json.RawMessage
		if err := decoder.Decode(&row); err != nil {
			return err
		}
		if !l.add(row) {
			bad.add(string(row))
		}
	}
	if bad.count > 0 {
		message := captureListName + ": " + bad.describe("row", "could not be read as a timestamp of 14 digits and a URL")
		l.problems = append(l.problems, Problem{Message: message, Lost: true})
	}
	_, err = decoder.Token()
	return err
}

// add records a row, and reports whether it was understood. The header and empty rows are.
func (l *captureList) add(row json.RawMessage) bool {
	var cells []json.RawMessage
	if json.Unmarshal(row, &cells) != nil {
		return false
	}
	var capture listedCapture
	for _, cell := range cells {
		var text string
		if json.Unmarshal(cell, &text) != nil {
			text = string(cell)
		}
		if stamp, ok := stampTime(strings.TrimSpace(text)); ok {
			capture.time = stamp
		} else if isURL(text) {
			capture.url = rootWithoutPort(text) + escape(afterHost(text), "?[]")
		}
	}
	if capture.url == "" || capture.time.IsZero() {
		return len(cells) == 0 || bytes.Contains(row, []byte(`"timestamp"`))
	}
	key := pathKey(afterHost(capture.url))
	if capture.time.After(l.latest[key].time) {
		l.latest[key] = capture
	}
	return true
}

func rootWithoutPort(url string) string {
	return strings.Replace(rootOf(url), ":80/", "/", 1)
}

// applyTo dates a file that the list has, and spells its URL as the list does if that is on the same host.
// base is the URL of the list's folder. It reports whether the list has the file.
func (l *captureList) applyTo(f *File, base string) bool {
	if len(l.latest) == 0 {
		return false
	}
	rest, _ := cutBase(f.URL, base)
	capture, listed := l.latest[pathKey(rest)]
	if !listed {
		return false
	}
	f.Time = capture.time
	if _, isSameHost := cutBase(capture.url, base); isSameHost && afterHost(base) == "" {
		f.Aliases = append(f.Aliases, f.URL)
		f.URL = capture.url
	}
	return true
}

// listedURLs returns some of the list's URLs whose files are in the folder.
func (m *sample) listedURLs() []string {
	const enough = 2 * sampledPages
	latest := m.site.captureList().latest
	var urls []string
	for _, key := range slices.Sorted(maps.Keys(latest)) {
		url := latest[key].url
		_, found := m.Find(urlkey.Unescape(strings.TrimPrefix(urlkey.Split(url).Path, "/")))
		if found && len(urls) < enough {
			urls = append(urls, url)
		}
	}
	return urls
}
