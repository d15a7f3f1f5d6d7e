package api

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"revenant/internal/period"
	"revenant/replay/internal/address"
)

// parameters are the arguments of a request. The methods that read them keep the first mistake in
// err, so that a caller can read them all and check once.
type parameters struct {
	url.Values
	err error
}

// parseParameters reads a query. Unlike url.ParseQuery it keeps an argument with a semicolon or a
// stray %, since people paste such URLs into url=.
func parseParameters(query string) *parameters {
	p := &parameters{Values: url.Values{}}
	for argument := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(argument, "=")
		if unescaped, err := url.QueryUnescape(value); err == nil {
			value = unescaped
		}
		p.Add(name, value)
	}
	return p
}

// reject records a mistake in the request, unless one is recorded already.
func (p *parameters) reject(format string, arguments ...any) {
	p.err = cmp.Or(p.err, badRequest(format, arguments...))
}

func (p *parameters) number(name string) int {
	n, err := strconv.ParseInt(cmp.Or(p.Get(name), "0"), 10, 32)
	if err != nil {
		p.reject("%s must be a whole number, not %q", name, p.Get(name))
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
	on, err := strconv.ParseBool(cmp.Or(p.Get(name), "false"))
	if err != nil {
		p.reject("%s must be true or false, not %q", name, p.Get(name))
	}
	return on
}

// date reads a date. Besides the usual forms it accepts two that CDX clients send: fewer than four
// digits, such as "199" for the 1990s, and a date that is padded with 0s or 9s.
func (p *parameters) date(name string) period.Period {
	text := p.Get(name)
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
