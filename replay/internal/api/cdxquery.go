package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

// A Dialect is one server's form of the CDX API.
type Dialect int

// The dialects.
const (
	Pywb Dialect = iota
	InternetArchive
)

const (
	// blockSize is how many captures make one unit of pageSize, as in both servers' own indexes.
	blockSize       = 3000
	defaultPageSize = 5
)

// A cdxQuery is a CDX request, read and checked.
type cdxQuery struct {
	index.Query
	dialect Dialect
	output  string
	fields  []string // nil for the dialect's own

	closest   time.Time
	filters   []filter
	collapses []collapse
	offset    int
	limit     int // 0 for none; negative for the last ones

	page          int // negative for all pages
	pageSize      int // in blocks
	showNumPages  bool
	showResumeKey bool

	showDupeCount   bool
	resolveRevisits bool

	readsLeft *int // if set, how many more captures the query may read
	reads     int  // how many captures have been looked at for the results
}

// unsupportedSwitches are options of the two dialects that are accepted only when they are off.
var unsupportedSwitches = []string{"showSkipCount", "showGroupCount", "showUniqCount", "lastSkipTimestamp", "showPagedIndex", "allowFuzzy"}

func parseCDXQuery(p *parameters, dialect Dialect) (*cdxQuery, error) {
	q := &cdxQuery{
		dialect: dialect, output: p.text("output"),
		offset: p.count("offset"), limit: p.number("limit"),
		page: -1, pageSize: cmp.Or(p.count("pageSize"), defaultPageSize),
		showNumPages: p.flag("showNumPages"), showResumeKey: p.flag("showResumeKey"),
		showDupeCount: p.flag("showDupeCount"), resolveRevisits: p.flag("resolveRevisits"),
	}
	q.readScope(p)
	q.readOrder(p)
	q.readFields(p)
	q.readResumeKey(p)
	if p.text("page") != "" {
		q.page = p.count("page")
	}
	for _, text := range p.all("filter") {
		if text != "" {
			q.filters = append(q.filters, parseFilter(p, text, dialect))
		}
	}
	for _, text := range p.all("collapse") {
		if text != "" {
			q.collapses = append(q.collapses, parseCollapse(p, text))
		}
	}
	for _, name := range unsupportedSwitches {
		if !p.values.Has(name) {
			continue
		}
		if on, err := strconv.ParseBool(p.values.Get(name)); err == nil && !on {
			delete(p.values, name)
		}
	}
	return q, p.check()
}

func (q *cdxQuery) readFields(p *parameters) {
	list := cmp.Or(p.text("fl"), p.text("fields"))
	if list == "" {
		return
	}
	q.showDupeCount = false // Counting is of no use unless the list has the count.
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name == dupeCountField {
			q.showDupeCount = true
		} else {
			p.field(name)
		}
		q.fields = append(q.fields, name)
	}
}

// countedKey starts a resume key that says how many results have been given. A cursor has no dot.
const countedKey = "resume.after."

// readResumeKey reads where the results continue. Clients repeat their offset with the key, which includes it already.
func (q *cdxQuery) readResumeKey(p *parameters) {
	key := p.text("resumeKey")
	if key == "" {
		return
	}
	digits, isCounted := strings.CutPrefix(key, countedKey)
	given, err := strconv.ParseUint(digits, 10, 31)
	switch {
	case isCounted && err == nil:
		q.offset = int(given)
	case !q.closest.IsZero() || p.text("page") != "":
		p.reject("%q is not the resume key of a query with closest or page", key)
	default:
		q.offset = 0
		q.After = key
	}
}

// resumeKey returns the key of the results that follow the limit. The last capture before them is previous.
// A place in the index is the cheapest key, but some results depend on all that came before.
func (q *cdxQuery) resumeKey(previous *index.Capture) string {
	needsCount := !q.closest.IsZero() || q.page >= 0 || q.showDupeCount
	if needsCount && q.After == "" {
		return countedKey + strconv.Itoa(q.offset+q.limit)
	}
	return previous.Cursor()
}

// readScope reads which captures are asked for: the URL, how it matches, and the dates.
func (q *cdxQuery) readScope(p *parameters) {
	var err error
	if q.Match, err = urlkey.ParseMatch(p.text("matchType")); err != nil {
		p.reject("matchType: %w", err)
	}
	url := strings.TrimSpace(p.text("url"))
	starIsLiteral := q.Match == urlkey.Exact && p.text("matchType") != ""
	if !starIsLiteral {
		bare, match := urlkey.Wildcard(url)
		url = bare
		q.Match = max(q.Match, match)
	}
	q.URL = url
	if url == "" {
		p.reject("url is missing: ask for url=example.org, url=example.org/* or url=*.example.org")
	}
	q.Period = period.Period{Start: p.date("from").Start, End: p.date("to").End}
}

func (q *cdxQuery) readOrder(p *parameters) {
	if end := p.date("closest").End; !end.IsZero() {
		q.closest = end.Add(-time.Second)
	}
	order := p.text("sort")
	q.Reverse = p.flag("reverse") || order == "reverse"
	switch {
	case q.Reverse && !q.closest.IsZero():
		p.reject("closest sorts by distance, and cannot be reversed")
	case order == "closest" && q.closest.IsZero():
		p.reject("sort=closest needs a date in closest")
	case !slices.Contains([]string{"", "default", "regular", "reverse", "closest"}, order):
		p.reject("sort must be reverse or closest, not %q", order)
	}
}

func isField(name string) bool {
	_, known := new(index.Capture).Field(name)
	return known
}

// field returns name, and rejects the request if it is not the name of a CDX field.
func (p *parameters) field(name string) string {
	if !isField(name) {
		p.reject("%q is not a field: use urlkey, timestamp, url or original, "+
			"mime or mimetype, status or statuscode, digest, length, offset or filename", name)
	}
	return name
}
