package api

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"revenant/internal/period"
	"revenant/replay/internal/address"
)

// harmlessArguments cannot change a result. Clients send them to get past caches or to tune the Internet
// Archive's servers, and the links on our own pages carry the visitor's language.
var harmlessArguments = strings.Fields("_ cb cachebust cachebuster nocache rand random gzip fastLatest timeout lang")

// parameters are the arguments of a request. The methods that read them keep the first mistake, so that a
// caller can read them all and then call check.
type parameters struct {
	values url.Values
	known  []string // the names that have been read, some of them more than once
	err    error
}

func newParameters(values url.Values) *parameters {
	return &parameters{values: values, known: make([]string, 0, 32)}
}

// parseParameters reads a query. Unlike url.ParseQuery it keeps an argument with a semicolon or a
// stray %, since people paste such URLs into url=.
func parseParameters(query string) *parameters {
	values := url.Values{}
	for argument := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(argument, "=")
		if unescaped, err := url.QueryUnescape(value); err == nil {
			value = unescaped
		}
		values.Add(name, value)
	}
	return newParameters(values)
}

// all returns the values of an argument that can be repeated.
func (p *parameters) all(name string) []string {
	p.known = append(p.known, name)
	return p.values[name]
}

// text returns the value of an argument that can have only one.
func (p *parameters) text(name string) (value string) {
	for _, given := range p.all(name) {
		if value != "" && given != "" && given != value {
			p.reject("%s is given twice, as %q and as %q", name, value, given)
		}
		value = cmp.Or(value, given)
	}
	return value
}

// check returns the first mistake in the request. An argument that has not been read is one, since
// a client would take the answer for what it had asked.
func (p *parameters) check() error {
	for name := range p.values {
		isNumber := strings.Trim(name, "0123456789.") == "" // A bare number is there to get past caches.
		if !slices.Contains(p.known, name) && !isNumber && !slices.Contains(harmlessArguments, name) {
			p.reject("%q is not an argument here: use %s, and write an & inside a value as %%26",
				name, strings.Join(slices.Compact(slices.Sorted(slices.Values(p.known))), ", "))
		}
	}
	return p.err
}

// reject records a mistake in the request, unless one is recorded already.
func (p *parameters) reject(format string, arguments ...any) {
	p.err = cmp.Or(p.err, badRequest(format, arguments...))
}

func (p *parameters) number(name string) int {
	n, err := strconv.ParseInt(cmp.Or(p.text(name), "0"), 10, 32)
	if err != nil {
		p.reject("%s must be a whole number, not %q", name, p.text(name))
	}
	return int(n)
}

// count reads a number that cannot be negative.
func (p *parameters) count(name string) int {
	n := p.number(name)
	if n < 0 {
		p.reject("%s cannot be negative", name)
	}
	return n
}

func (p *parameters) flag(name string) bool {
	on, err := strconv.ParseBool(cmp.Or(p.text(name), "false"))
	if err != nil {
		p.reject("%s must be true or false, not %q", name, p.text(name))
	}
	return on
}

// date reads a date. Besides the usual forms it accepts two that CDX clients send: fewer than four
// digits, such as "199" for the 1990s, and a date that is padded with 0s or 9s.
func (p *parameters) date(name string) period.Period {
	text := p.text(name)
	if text == "" {
		return period.Period{}
	}
	if len(text) < len("2009") && strings.Trim(text, "0123456789") == "" {
		first, _ := period.Parse((text + "000")[:4])
		last, _ := period.Parse((text + "999")[:4])
		return period.Period{Start: first.Start, End: last.End}
	}
	date, err := period.Parse(text)
	if err == nil {
		return date
	}
	for len(text) > len("2009") && (strings.HasSuffix(text, "00") || strings.HasSuffix(text, "99")) {
		text = text[:len(text)-2]
		if unpadded, err := period.Parse(text); err == nil {
			return unpadded
		}
	}
	p.reject("%s: %w", name, err)
	return date
}

// validUTF8 escapes a URL that is not valid UTF-8, whose bytes JSON would otherwise lose.
func validUTF8(url string) string {
	if utf8.ValidString(url) {
		return url
	}
	return address.Escape(url)
}
