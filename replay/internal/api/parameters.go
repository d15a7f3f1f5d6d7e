package api

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"revenant/index/period"
	"revenant/replay/internal/address"
)

// parameters are the arguments of a request. Reading a bad one sets err.
type parameters struct {
	url.Values
	err error
}

// parseParameters keeps the arguments that url.ParseQuery drops: people paste URLs with a
// semicolon or a stray % into url=.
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

func (p *parameters) refuse(format string, arguments ...any) {
	p.err = cmp.Or(p.err, badRequest(format, arguments...))
}

func (p *parameters) number(name string) int {
	n, err := strconv.ParseInt(cmp.Or(p.Get(name), "0"), 10, 32)
	if err != nil {
		p.refuse("%s must be a whole number, not %q", name, p.Get(name))
	}
	return int(n)
}

func (p *parameters) count(name string) int {
	n := p.number(name)
	if n < 0 {
		p.refuse("%s cannot be negative", name)
	}
	return n
}

func (p *parameters) flag(name string) bool {
	on, err := strconv.ParseBool(cmp.Or(p.Get(name), "false"))
	if err != nil {
		p.refuse("%s must be true or false, not %q", name, p.Get(name))
	}
	return on
}

// date also reads what CDX clients send: fewer than four digits, and padding with 0s or 9s.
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
	for err != nil && len(text) > len("2009") && (strings.HasSuffix(text, "00") || strings.HasSuffix(text, "99")) {
		text = text[:len(text)-2]
		if shorter, shorterErr := period.Parse(text); shorterErr == nil {
			return shorter
		}
	}
	if err != nil {
		p.refuse("%s: %w", name, err)
	}
	return date
}

// asText escapes a URL with bytes that JSON would lose.
func asText(url string) string {
	if utf8.ValidString(url) {
		return url
	}
	return address.Escape(url)
}
