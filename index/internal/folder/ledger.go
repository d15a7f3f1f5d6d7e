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

// A ledger is what a tool's log says of the files in one folder.
type ledger struct {
	rows    map[string]*logRow // by the file's name
	renamed map[string]*logRow // by a name that the tool may have given the file later
	order   []string           // the keys of rows, as logged
	missing []string
	notes   []Note
}

// A logRow is the last word on one file.
type logRow struct {
	url        string
	aliases    []string
	mime       string
	time       time.Time
	status     int
	redirect   string
	failed     bool // the file, if there is one, holds an archive's error page
	optional   bool // the tool need not have saved a file
	keepsQuery bool // links to the file still end in the URL's query
	name       string
}

func newLedger() *ledger {
	return &ledger{rows: map[string]*logRow{}, renamed: map[string]*logRow{}}
}

// add enters a row. A later fetch overwrote the file, unless it was one that failed.
func (l *ledger) add(name string, row *logRow) {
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

// rowFor returns the row of a file on the shelf, or nil.
func (l *ledger) rowFor(name string, names *shelf) *logRow {
	if len(l.rows) == 0 {
		return nil
	}
	if row := l.rows[name]; row != nil {
		return row
	}
	plain := unescape(name)
	row := cmp.Or(l.rows[plain], l.renamed[name], l.renamed[plain])
	if row == nil || names.has(path.Base(row.name)) {
		return nil
	}
	return l.rows[row.name]
}

// applyTo replaces what a file's name suggested. literal is the URL of a link to that name.
func (r *logRow) applyTo(f *File, literal string) {
	f.Aliases = append([]string{literal}, r.aliases...)
	address, query, hasQuery := strings.Cut(r.url, "?")
	if hasQuery && r.keepsQuery {
		f.Aliases = append(f.Aliases, literal+"?"+query)
	} else if dir, file := path.Split(address); !hasQuery && isIndexName(file) && path.Base(r.name) == file {
		f.Aliases = append(f.Aliases, dir)
	}
	f.URL, f.Status, f.Redirect = r.url, r.status, r.redirect
	if r.mime != "" {
		f.MIME = r.mime
	}
	if !r.time.IsZero() {
		f.Time = r.time
	}
}

// stillMissing returns the lost URLs that no later run recovered, each once.
func (l *ledger) stillMissing() []string {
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
	_, host, rest := splitURL(address)
	rest, _, _ = strings.Cut(rest, "?")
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
