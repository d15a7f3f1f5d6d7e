package folder

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"revenant/internal/source/bundle"
)

const (
	warrick1Layout = "Warrick 1"
	warrick1Suffix = "_reconstruct_log.txt"
)

// warrick1Columns are the positions of a log's columns, counted from that of the URL.
type warrick1Columns struct{ mime, file, date int }

// A warrick1Log reads rows of: timestamp, orig url, mime type, filename, repo, stored date, others.
type warrick1Log struct {
	logs    *logSet
	columns warrick1Columns
	dates   dateColumn
	start   *folderLog // start is the log of the host that the recovery started from.
	missing []string
}

func readWarrick1(t *tree, name string, logs *logSet) {
	log := &warrick1Log{logs: logs, columns: warrick1Columns{mime: 1, file: 2, date: 4}}
	r := logReader{form: "time, URL, type, file, repository and date"}
	r.readFile(t, name, log.row)
	for _, message := range log.dates.resolve() {
		r.addDamage("%s", message)
	}
	if log.start == nil {
		logs.problems = append(logs.problems, r.problemsOrEmpty(true)...)
		return
	}
	log.start.problems = append(log.start.problems, r.problems...)
	log.start.missing = append(log.start.missing, log.missing...)
}

func (l *warrick1Log) row(line string) bool {
	row, at := cells(line)
	if at < 0 {
		return l.header(line)
	}
	address := row[at]
	kind := cell(row, at+l.columns.mime)
	file := bundle.ToSlashes(cell(row, at+l.columns.file))
	host, _, _ := strings.Cut(loggedHost(address), ":")
	if strings.EqualFold(kind, "MISSING") || strings.HasPrefix(file, "Could not write to file") {
		l.missing = append(l.missing, address)
		if l.start == nil {
			l.start = l.logs.logFor(host)
		}
		return true
	}
	name, ok := afterFolder(file, host, address)
	if !ok {
		host, name, ok = strings.Cut(strings.TrimPrefix(file, "./"), "/")
		ok = ok && strings.Contains(host, ".")
	}
	if !ok {
		return false
	}
	entry := &logRow{url: address, mime: mediaType(kind), status: http.StatusOK}
	l.dates.read(cell(row, at+l.columns.date), &entry.time)
	log := l.logs.logFor(host)
	log.add(name, entry)
	for _, later := range viewNames(name) {
		log.renamed[later] = entry
	}
	if l.start == nil {
		l.start = log
	}
	return true
}

// header reads a row of titles, since a spreadsheet's user may have moved the columns. It reports whether the
// line is such a row.
func (l *warrick1Log) header(line string) bool {
	titles := strings.FieldsFunc(strings.ToLower(line), func(c rune) bool { return strings.ContainsRune("\t,;|", c) })
	column := func(word string) int {
		return slices.IndexFunc(titles, func(title string) bool { return strings.Contains(title, word) })
	}
	address := column("url")
	mime := column("mime")
	file := column("file")
	date := column("stored")
	if min(address, mime, file) < 0 || mime == file {
		return false
	}
	l.columns = warrick1Columns{mime: mime - address, file: file - address, date: date - address}
	return true
}

// viewNames returns what Warrick's -v and -E, and a copy to Windows, may have made of a logged name.
func viewNames(name string) []string {
	dir, file := path.Split(name)
	names := []string{name + ".html", unescape(name)}
	if strings.Contains(file, "?") {
		for _, mark := range []string{"-", "@", "_"} {
			renamed := dir + strings.Replace(file, "?", mark, 1)
			names = append(names, renamed, renamed+".html")
		}
	}
	return slices.DeleteFunc(names, func(later string) bool { return later == name })
}
