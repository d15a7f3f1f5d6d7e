package api

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"revenant/index"
	"revenant/index/period"
	"revenant/index/urlkey"
)

// A Dialect is one server's form of the CDX API.
type Dialect int

// The dialects.
const (
	Pywb Dialect = iota
	InternetArchive
)

const (
	// blockSize is the captures in one unit of pageSize, as in both servers' own indexes.
	blockSize       = 3000
	defaultPageSize = 5
	// mostHeld is the most captures that a query may need in memory to put them in order.
	mostHeld = 100_000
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
}

func parseCDXQuery(p *parameters, dialect Dialect) (*cdxQuery, error) {
	q := &cdxQuery{
		dialect: dialect, output: p.Get("output"),
		offset: p.count("offset"), limit: p.number("limit"),
		page: -1, pageSize: cmp.Or(p.count("pageSize"), defaultPageSize),
		showNumPages: p.flag("showNumPages"), showResumeKey: p.flag("showResumeKey"),
	}
	q.readScope(p)
	q.readOrder(p)
	if p.Get("page") != "" {
		q.page = p.count("page")
	}
	if list := cmp.Or(p.Get("fl"), p.Get("fields")); list != "" {
		for name := range strings.SplitSeq(list, ",") {
			q.fields = append(q.fields, p.field(strings.TrimSpace(name)))
		}
	}
	for _, text := range p.Values["filter"] {
		q.filters = append(q.filters, parseFilter(p, text, dialect))
	}
	for _, text := range p.Values["collapse"] {
		if text != "" {
			q.collapses = append(q.collapses, parseCollapse(p, text))
		}
	}
	if q.limit < -mostHeld {
		p.refuse("a negative limit can ask for at most the last %d captures", mostHeld)
	}
	if (q.showResumeKey || q.After != "") && (!q.closest.IsZero() || q.page >= 0) {
		p.refuse("a resume key cannot be used with closest or page")
	}
	return q, p.err
}

func (q *cdxQuery) readScope(p *parameters) {
	var err error
	if q.Match, err = urlkey.ParseMatch(p.Get("matchType")); err != nil {
		p.refuse("matchType: %w", err)
	}
	url := strings.TrimSpace(p.Get("url"))
	if bare, match := urlkey.Wildcard(url); q.Match != urlkey.Exact || p.Get("matchType") == "" {
		url, q.Match = bare, max(q.Match, match)
	}
	if q.URL = url; url == "" {
		p.refuse("url is missing: ask for url=example.org, url=example.org/* or url=*.example.org")
	}
	q.Period = period.Period{Start: p.date("from").Start, End: p.date("to").End}
	q.After = p.Get("resumeKey")
}

func (q *cdxQuery) readOrder(p *parameters) {
	if end := p.date("closest").End; !end.IsZero() {
		q.closest = end.Add(-time.Second)
	}
	switch order := p.Get("sort"); {
	case order == "reverse" || p.flag("reverse"):
		q.Reverse = q.closest.IsZero()
	case order == "closest" && q.closest.IsZero():
		p.refuse("sort=closest needs a date in closest")
	case order != "" && order != "closest" && order != "regular":
		p.refuse("sort must be reverse or closest, not %q", order)
	}
}

func isField(name string) bool {
	_, known := new(index.Capture).Field(name)
	return known
}

func (p *parameters) field(name string) string {
	if !isField(name) {
		p.refuse("%q is not a field: use urlkey, timestamp, url or original, mime or mimetype, status or statuscode, digest, length, offset or filename", name)
	}
	return name
}

// value returns a field as a CDX line shows it, with "-" for one that is empty.
func value(c *index.Capture, field string) string {
	text, _ := c.Field(field)
	return cmp.Or(text, "-")
}

type filter struct {
	field   string // empty for the whole line
	negated bool
	matches func(string) bool
}

// parseFilter reads [!][=|~][field:]pattern. With "=" the value must equal the pattern. For the
// Internet Archive it must match it whole as a regular expression, or with "~" contain it.
// Releases of pywb differ on which form means "contains" and which "starts with a match", so
// there either will do.
func parseFilter(p *parameters, text string, dialect Dialect) filter {
	var f filter
	text, f.negated = strings.CutPrefix(text, "!")
	text, exact := strings.CutPrefix(text, "=")
	text, tilde := strings.CutPrefix(text, "~")
	if name, pattern, ok := strings.Cut(text, ":"); ok && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" {
		f.field, text = p.field(name), pattern
	}
	contains := func(value string) bool { return strings.Contains(value, text) }
	pattern := "^(?:" + text + ")"
	if dialect == InternetArchive {
		pattern += "$"
	}
	expression, err := regexp.Compile(pattern)
	switch {
	case exact:
		f.matches = func(value string) bool { return value == text }
	case dialect == InternetArchive && tilde, dialect == Pywb && !tilde && err != nil:
		f.matches = contains
	case err != nil:
		p.refuse("filter: %w", err)
	case dialect == InternetArchive:
		f.matches = expression.MatchString
	default:
		f.matches = func(value string) bool { return contains(value) || expression.MatchString(value) }
	}
	return f
}

func (f *filter) accepts(c *index.Capture) bool {
	if f.field == "" {
		return f.matches(c.CDX()) != f.negated
	}
	return f.matches(value(c, f.field)) != f.negated
}

// A collapse drops a capture that starts a field as the one before it does.
type collapse struct {
	field    string
	length   int // 0 for the whole field
	previous string
}

func parseCollapse(p *parameters, text string) collapse {
	name, digits, hasLength := strings.Cut(text, ":")
	length, err := strconv.Atoi(digits)
	if hasLength && (err != nil || length < 1) {
		p.refuse("collapse must be a field, or a field and a length such as timestamp:8, not %q", text)
	}
	return collapse{field: p.field(name), length: length}
}

func (k *collapse) repeats(c *index.Capture) bool {
	current := value(c, k.field)
	if k.length > 0 {
		current = current[:min(k.length, len(current))]
	}
	repeated := current == k.previous
	k.previous = current
	return repeated
}
