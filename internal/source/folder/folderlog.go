package folder

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// A folderLog is what a tool's log says of the files in one folder.
type folderLog struct {
	rows     map[string]*logRow // rows are keyed by the file's name.
	renamed  map[string]*logRow // renamed is keyed by the names that the tool may have given a file later.
	order    []string           // order has the keys of rows, as they were logged.
	missing  []string           // missing has the URLs that the tool could not fetch.
	problems []Problem
}

// A logRow is what a log says about the latest good fetch of one file.
type logRow struct {
	url        string
	aliases    []string
	mime       string
	time       time.Time
	status     int
	redirect   string
	failed     bool // The file, if there is one, holds an archive's error page.
	optional   bool // The tool need not have saved a file.
	keepsQuery bool // Links to the file still end in the URL's query.
	name       string
}

func newFolderLog() *folderLog {
	return &folderLog{rows: map[string]*logRow{}, renamed: map[string]*logRow{}}
}

// add records a row. It replaces an earlier row for the same file, unless that fetch was good and this one was
// not.
func (l *folderLog) add(name string, row *logRow) {
	row.name = name
	earlier := l.rows[name]
	switch {
	case earlier == nil:
		l.order = append(l.order, name)
	case !row.isGood() && earlier.isGood():
		return
	case earlier.isGood():
		row.aliases = earlier.aliases
		if earlier.url != row.url {
			row.aliases = append(row.aliases, earlier.url)
		} else if row.time.IsZero() {
			row.time = earlier.time
		}
	}
	l.rows[name] = row
}

func (r *logRow) isGood() bool { return !r.failed && !r.optional && r.status == http.StatusOK }

// rowFor returns the row of a file, or nil. A file gets the row of another name only if no file of that name
// lies beside it.
func (l *folderLog) rowFor(name string, namer *urlNamer) *logRow {
	if len(l.rows) == 0 {
		return nil
	}
	if row := l.rows[name]; row != nil {
		return row
	}
	plain := unescape(name)
	row := cmp.Or(l.rows[plain], l.renamed[name], l.renamed[plain])
	if row == nil || namer.has(path.Base(row.name)) {
		return nil
	}
	return l.rows[row.name]
}

// applyTo replaces the URL, type and time that a file's name suggested with those of the row. literal is the
// URL that a link to the file's name leads to.
func (r *logRow) applyTo(f *File, literal string) {
	f.Aliases = append([]string{literal}, r.aliases...)
	address, query, hasQuery := strings.Cut(r.url, "?")
	dir, file := path.Split(address)
	switch {
	case hasQuery && r.keepsQuery:
		f.Aliases = append(f.Aliases, literal+"?"+query)
	case !hasQuery && isIndexName(file) && path.Base(r.name) == file:
		f.Aliases = append(f.Aliases, dir)
	}
	f.URL = r.url
	f.Status = r.status
	f.Redirect = r.redirect
	if r.mime != "" {
		f.MIME = r.mime
	}
	if !r.time.IsZero() {
		f.Time = r.time
	}
}

// stillMissing returns the lost URLs that no later run recovered, each once.
func (l *folderLog) stillMissing() []string {
	lost := map[string]bool{}
	for _, address := range l.missing {
		lost[address] = true
	}
	for _, row := range l.rows {
		if row.isGood() {
			delete(lost, row.url)
		}
	}
	return slices.Sorted(maps.Keys(lost))
}

// afterFolder returns the part of a logged path that follows the named folder. The path is
// another machine's, so the name may occur more than once; the URL tells which is meant.
func afterFolder(logged, folder, address string) (string, bool) {
	host := loggedHost(address)
	rest, _, _ := strings.Cut(afterHost(address), "?")
	dir, _ := path.Split(unescape(rest))
	steps := strings.Split(logged, "/")
	name := ""
	for i := len(steps) - 2; i >= 0; i-- {
		if !strings.EqualFold(steps[i], folder) {
			continue
		}
		name = path.Join(steps[i+1:]...)
		if plain := unescape(name); strings.HasPrefix(plain, dir) || strings.HasPrefix(plain, host+"/"+dir) {
			break
		}
	}
	return name, name != ""
}
