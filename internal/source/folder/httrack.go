package folder

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/source/bundle"
)

const httrackLayout = "HTTrack"

var (
	launched      = regexp.MustCompile(`launched on (\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d)`)
	delayedEnding = regexp.MustCompile(`\.[0-9a-f]+\.delayed$`)
	locationField = regexp.MustCompile(`(?m)^Location: *(\S+)`)
)

// httrackOwns reports whether a file is one that HTTrack puts at the top of a project.
func httrackOwns(name string) bool {
	return name == indexName || name == "backblue.gif" || name == "fade.gif" || name == "cookies.txt" || path.Ext(name) == ".whtt"
}

// An httrackLog reads hts-cache/new.txt, whose columns are: time of day, size, flags, status,
// message, type, validator, URL, local file, referrer.
type httrackLog struct {
	logs      *logSet
	project   string
	clock     time.Time // clock is the time of the last row, or of the launch. It is zero if the day is unknown.
	redirects map[string]*logRow
	byURL     map[string]*logRow
}

// readHTTrack reads the logs of an HTTrack project into logs.
func readHTTrack(t *tree, logs *logSet) {
	log := &httrackLog{
		logs:      logs,
		project:   t.nameOf(logs.dir),
		redirects: map[string]*logRow{},
		byURL:     map[string]*logRow{},
	}
	if journal := path.Join(logs.dir, "hts-log.txt"); t.isFile(journal) {
		new(logReader).readFile(t, journal, log.launch)
	}
	// An update that was stopped early leaves most files in the older list.
	for _, run := range []string{"old", "new"} {
		if list := path.Join(logs.dir, "hts-cache", run+".txt"); t.isFile(list) {
			r := logReader{form: "HTTrack's columns, with a whole status number four before the URL"}
			r.readFile(t, list, func(line string) bool { return log.row(line, run == "new") })
			logs.problems = append(logs.problems, r.problemsOrEmpty(len(log.byURL) == 0 && run == "new")...)
		}
	}
	if len(log.redirects) > 0 {
		log.followRedirects(t)
	}
}

// launch reads a line of hts-log.txt, which gives the day on which the run started.
func (l *httrackLog) launch(line string) bool {
	if parts := launched.FindStringSubmatch(line); parts != nil && l.clock.IsZero() {
		l.clock, _ = time.Parse("Mon, 02 Jan 2006 15:04:05", parts[1])
	}
	return true
}

// row reads a line of new.txt or old.txt, and reports whether it understood it.
func (l *httrackLog) row(line string, lastRun bool) bool {
	row, at := cells(line)
	if at < 0 {
		return strings.Contains(strings.ToLower(line), "localfile") || strings.Contains(line, "\tfile://")
	}
	status, err := strconv.Atoi(cell(row, at-4))
	if err != nil {
		return false
	}
	entry := &logRow{url: row[at], status: status, keepsQuery: true, mime: mediaType(cell(row, at-2))}
	if status == http.StatusNotModified || status == http.StatusPartialContent {
		entry.status = http.StatusOK
	}
	if lastRun {
		entry.time = l.advance(cell(row, at-7))
	}
	if status < http.StatusOK || status > 599 {
		return true // The connection failed, and nothing was saved.
	}
	l.byURL[entry.url] = entry
	if entry.status/100 == 3 {
		l.redirects[entry.url] = entry
		entry.optional = true
	}
	if folder, name, ok := l.localName(cell(row, at+1), entry.url); ok {
		l.logs.logFor(folder).add(name, entry)
	}
	return true
}

// advance gives a logged time of day its date. A time more than 12 hours before that of the last row belongs
// to the next day.
func (l *httrackLog) advance(timeOfDay string) time.Time {
	clock, err := time.Parse(time.TimeOnly, timeOfDay)
	if err != nil || l.clock.IsZero() {
		return l.clock
	}
	year, month, day := l.clock.Date()
	next := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
	if l.clock.Sub(next) > 12*time.Hour {
		next = next.AddDate(0, 0, 1)
	}
	l.clock = next
	return next
}

// localName splits the path at which HTTrack saved a file into the host's folder and the name inside it.
func (l *httrackLog) localName(logged, address string) (folder, name string, ok bool) {
	logged = delayedEnding.ReplaceAllString(bundle.ToSlashes(logged), ".html")
	folder = strings.ReplaceAll(loggedHost(address), ":", "_")
	name, ok = afterFolder(logged, folder, address)
	if !ok {
		name, _ = afterFolder(logged, l.project, "")
		folder, name, ok = strings.Cut(name, "/")
	}
	return folder, unescape(name), ok
}

// followRedirects reads where redirects led from hts-cache/new.zip, which keeps each response's
// header just before its content. A redirect that left no file becomes an alias of its target.
func (l *httrackLog) followRedirects(t *tree) {
	for address, target := range cachedLocations(t, path.Join(l.logs.dir, "hts-cache", "new.zip"), l.redirects) {
		l.redirects[address].redirect = target
	}
	for address, row := range l.redirects {
		target := l.byURL[row.redirect]
		for hops := 0; target != nil && target.redirect != "" && hops < 10; hops++ {
			target = l.byURL[target.redirect]
		}
		if target != nil && target.redirect == "" {
			target.aliases = append(target.aliases, address)
		}
	}
	for _, row := range l.byURL {
		slices.Sort(row.aliases)
		if row.optional && row.redirect == "" {
			row.status = http.StatusOK // Its file, if any, is a page that says where it has moved.
		}
	}
}

// cachedLocations returns the Location header of each wanted URL in HTTrack's cache. It returns nothing if the
// cache cannot be read.
func cachedLocations(t *tree, name string, wanted map[string]*logRow) map[string]string {
	if !t.isFile(name) {
		return nil
	}
	f, err := t.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	content := readerAt(f)
	cache, _ := zip.NewReader(content, info.Size())
	if cache == nil {
		return nil
	}
	locations := map[string]string{}
	for _, member := range cache.File {
		if wanted[member.Name] == nil {
			continue
		}
		end, _ := member.DataOffset()
		start := max(0, end-window)
		before, _ := io.ReadAll(io.NewSectionReader(content, start, end-start))
		header := before[max(0, bytes.LastIndex(before, []byte("PK\x03\x04"))):]
		if parts := locationField.FindSubmatch(header); parts != nil {
			locations[member.Name] = urlkey.Resolve(member.Name, string(parts[1]))
		}
	}
	return locations
}
