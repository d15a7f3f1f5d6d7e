package urlkey

import (
	"fmt"
	"slices"
	"strings"
)

// Match says which URLs a query means.
type Match int

// The ways to match, as the CDX API names them.
const (
	Exact  Match = iota // the URL itself
	Prefix              // the URLs that start with it
	Host                // all URLs of its host
	Domain              // those of its host and of every subdomain
)

var matchNames = []string{"exact", "prefix", "host", "domain"}

// ParseMatch reads the name of a Match. The empty name is Exact.
func ParseMatch(name string) (Match, error) {
	if i := slices.Index(matchNames, strings.ToLower(name)); i >= 0 || name == "" {
		return Match(max(i, 0)), nil
	}
	return Exact, fmt.Errorf("%q is not a way to match: use exact, prefix, host or domain", name)
}

// Wildcard reads the CDX API's shorthand: example.org/a* is a Prefix and *.example.org a Domain.
// Any other URL is Exact.
func Wildcard(pattern string) (url string, m Match) {
	url, isPrefix := strings.CutSuffix(pattern, "*")
	if host, ok := strings.CutPrefix(url, "*."); ok {
		return host, Domain
	}
	if isPrefix {
		return url, Prefix
	}
	return url, Exact
}

func (m Match) String() string { return matchNames[m] }

// A Span is the keys from From up to, but not including, To. The bounds also hold for a key
// followed by a space or a lower byte and then anything.
type Span struct{ From, To string }

// Contains reports whether key lies in s.
func (s Span) Contains(key string) bool { return s.From <= key && key < s.To }

func only(key string) Span { return Span{key, key + "!"} }

func startingWith(prefix string) Span {
	last := len(prefix) - 1
	return Span{prefix, prefix[:last] + string(rune(prefix[last]+1))}
}

// Spans returns the keys that match url, sorted and disjoint. A prefix that ends in a slash covers
// that directory and what is beneath it: /taro/ does not cover /taro2.
func Spans(url string, m Match) []Span {
	key := Key(url)
	p := split(Normalize(url))
	host := hostKey(p)
	switch {
	case m == Exact:
		return []Span{only(key)}
	case m == Host && host != "":
		return []Span{startingWith(host + ")")}
	case m == Domain && host != "":
		return merge(append(wholeHost(p), startingWith(withoutPort(p)+",")))
	case p.query == "?":
		return []Span{startingWith(key + "?")}
	case p.query == "" && strings.HasSuffix(p.path, "/"):
		return merge(subtree(key))
	}
	return []Span{startingWith(key)}
}

// Beneath returns the keys of url and of all that is under it, sorted and disjoint: /taro,
// /taro/x and /taro?q, but not /taro2. For a bare host that is the host on any port. It covers
// the host's aliases, and the URL's spellings in legacy charsets.
func Beneath(url string) []Span {
	var spans []Span
	for _, alias := range onEveryAlias(split(Normalize(url))) {
		for _, p := range append(inOtherCharsets(alias), alias) {
			_, port := p.hostPort()
			if key := Key(p.String()); port == "" && key == hostKey(p)+")/" {
				spans = append(spans, wholeHost(p)...)
			} else {
				spans = append(spans, subtree(key)...)
			}
		}
	}
	return merge(spans)
}

func withoutPort(p parts) string {
	if _, port := p.hostPort(); port != "" {
		p.authority = strings.TrimSuffix(p.authority, port)
	}
	return hostKey(p)
}

func wholeHost(p parts) []Span {
	host := withoutPort(p)
	return []Span{startingWith(host + ")"), startingWith(host + ":")}
}

func subtree(key string) []Span {
	switch {
	case strings.Contains(key, "?"):
		return []Span{only(key), startingWith(key + "&")}
	case strings.HasSuffix(key, "/"):
		return []Span{startingWith(key)}
	}
	return []Span{only(key), startingWith(key + "/"), startingWith(key + "?")}
}

func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return strings.Compare(a.From, b.From) })
	merged := spans[:1]
	for _, span := range spans[1:] {
		if last := &merged[len(merged)-1]; span.From <= last.To {
			last.To = max(last.To, span.To)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
