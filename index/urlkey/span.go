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
	if name == "" {
		return Exact, nil
	}
	if i := slices.Index(matchNames, strings.ToLower(name)); i >= 0 {
		return Match(i), nil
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

// String returns the name that ParseMatch reads.
func (m Match) String() string { return matchNames[m] }

// A Span is the range of keys from From up to, but not including, To. An index may append more to
// each key, such as a timestamp: the bounds still hold if that starts with a space or a lower byte.
type Span struct{ From, To string }

// Contains reports whether key lies in s.
func (s Span) Contains(key string) bool { return s.From <= key && key < s.To }

// only returns the span that holds just one key.
func only(key string) Span { return Span{key, key + "!"} }

func startingWith(prefix string) Span {
	last := len(prefix) - 1
	return Span{prefix, prefix[:last] + string(rune(prefix[last]+1))}
}

// Spans returns the ranges of keys that match url, sorted and disjoint. A prefix that ends in a
// slash covers that directory and what is beneath it: /taro/ does not cover /taro2.
func Spans(url string, m Match) []Span {
	key := Key(url)
	p := Split(Normalize(url))
	host := hostKey(p)
	switch {
	case m == Exact:
		return []Span{only(key)}
	case m == Host && host != "":
		return []Span{startingWith(host + ")")}
	case m == Domain && host != "":
		return merge(append(wholeHost(p), startingWith(withoutPort(p)+",")))
	case p.Query == "?":
		return []Span{startingWith(key + "?")}
	case p.Query == "" && strings.HasSuffix(p.Path, "/"):
		return merge(subtree(key))
	}
	return []Span{startingWith(key)}
}

// Beneath returns the ranges of keys for url and everything under it, sorted and disjoint. For
// /taro they cover /taro, /taro/x and /taro?q, but not /taro2. For a bare host they cover the host
// on any port. They also cover the host's aliases, and the URL's spellings in legacy charsets.
func Beneath(url string) []Span {
	var spans []Span
	for _, alias := range onEveryAlias(Split(Normalize(url))) {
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

// withoutPort returns the host key of p without its port.
func withoutPort(p Parts) string {
	if _, port := p.hostPort(); port != "" {
		p.Authority = strings.TrimSuffix(p.Authority, port)
	}
	return hostKey(p)
}

// wholeHost returns the spans for every URL of p's host, on any port.
func wholeHost(p Parts) []Span {
	host := withoutPort(p)
	return []Span{startingWith(host + ")"), startingWith(host + ":")}
}

// subtree returns the spans for a key and for the paths and queries that extend it.
func subtree(key string) []Span {
	switch {
	case strings.Contains(key, "?"):
		return []Span{only(key), startingWith(key + "&")}
	case strings.HasSuffix(key, "/"):
		return []Span{startingWith(key)}
	}
	return []Span{only(key), startingWith(key + "/"), startingWith(key + "?")}
}

// merge sorts spans and joins those that touch or overlap. There must be at least one.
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
