package export

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"revenant/index"
	"revenant/index/charset"
	"revenant/index/urlkey"
	"revenant/replay"
)

// elsewhere is the folder of a site that holds, by host, what its pages embed from outside it.
const elsewhere = "_external"

// A scope is a URL and all beneath it.
type scope struct {
	url   string
	spans []urlkey.Span
	root  address // that a site's folder stands for; its path ends in a slash
	// mirror is that of the hosts whose files lie at the top of the folder.
	mirror string
}

func newScope(ctx context.Context, a *index.Archive, typed string) (scope, error) {
	url, _, _ := strings.Cut(urlkey.Normalize(typed), "#")
	url = strings.TrimSuffix(url, "*")
	if a.Blocked(url) {
		return scope{}, fmt.Errorf("%s is %w", url, replay.ErrBlocked)
	}
	s := scope{url: url, spans: urlkey.Beneath(url), root: parseAddress(url)}
	s.root.query = ""
	if err := s.findMirror(ctx, a); err != nil {
		return scope{}, err
	}
	if strings.HasSuffix(s.root.path, "/") {
		return s, nil
	}
	// Without its slash, a URL is a folder only if something lies in it.
	name := s.root.path
	s.root.path = name[:strings.LastIndexByte(name, '/')+1]
	for c, err := range a.Lookup(ctx, index.Query{Spans: s.spans}) {
		if err != nil {
			return scope{}, err
		}
		if strings.Count(parseAddress(c.URL).path, "/") > strings.Count(name, "/") {
			s.root.path = name + "/"
			break
		}
	}
	return s, nil
}

// findMirror takes the mirror that was named, or another if nothing was captured of that.
func (s *scope) findMirror(ctx context.Context, a *index.Archive) error {
	for c, err := range a.Lookup(ctx, index.Query{Spans: s.spans}) {
		if s.mirror = parseAddress(c.URL).mirror(); err != nil || s.mirror == s.root.mirror() {
			return err
		}
	}
	return nil
}

func (s *scope) contains(key string) bool {
	return slices.ContainsFunc(s.spans, func(span urlkey.Span) bool { return span.Contains(key) })
}

// An address is a URL cut up, with its escapes as they were.
type address struct{ scheme, host, path, query string }

func parseAddress(url string) (a address) {
	url, _, _ = strings.Cut(url, "#")
	url, a.query, _ = strings.Cut(url, "?")
	a.scheme, url, _ = strings.Cut(url, "://")
	a.host, url, _ = strings.Cut(url, "/")
	a.host, a.path = strings.ToLower(a.host[strings.LastIndexByte(a.host, '@')+1:]), "/"+url
	a.host = strings.TrimSuffix(a.host, map[string]string{"http": ":80", "https": ":443"}[a.scheme])
	return a
}

func (a address) port() string {
	_, port, _ := strings.Cut(a.host[strings.LastIndexByte(a.host, ']')+1:], ":")
	return port
}

// mirror returns the number of a host such as www2, which has the keys of www but its own pages.
func (a address) mirror() string {
	label, _, _ := strings.Cut(a.host, ".")
	if number, found := strings.CutPrefix(label, "www"); found && strings.Trim(number, "0123456789") == "" {
		return number
	}
	return ""
}

// steps returns the folders of the path, and its last name, which is empty for a folder.
func (a address) steps() (folders []string, leaf string) {
	end := strings.LastIndexByte(a.path, '/')
	return strings.FieldsFunc(a.path[:end], func(c rune) bool { return c == '/' }), a.path[end+1:]
}

// A place is where a URL belongs in a site's folder. Its parts are spelled as in the URL.
type place struct {
	folders     []string
	leaf, query string
	external    bool // it differs from the site's own URL with the same folders
}

// placeOf gives one place to a URL under either scheme and under every alias of the site's host.
func (s *scope) placeOf(url string) place {
	a := parseAddress(url)
	folders, leaf := a.steps()
	top, _ := s.root.steps()
	if s.contains(urlkey.Key(url)) && a.port() == s.root.port() && a.mirror() == s.mirror {
		inside, name := folders, leaf
		if len(folders) == len(top)-1 { // the site's own address, without its slash
			inside, name = append(slices.Clone(folders), leaf), ""
		}
		same := func(x, y string) bool { return strings.EqualFold(readable(x), readable(y)) }
		if len(inside) >= len(top) && slices.EqualFunc(inside[:len(top)], top, same) {
			return place{folders: inside[len(top):], leaf: name, query: a.query}
		}
	}
	return place{folders: append([]string{elsewhere, a.host}, folders...), leaf: leaf, query: a.query, external: true}
}

// key is the same for all the ways to escape a place.
func (p place) key() string {
	key := urlkey.Unescape(strings.Join(p.folders, "\x00") + "\x01" + p.leaf + "\x01" + p.query)
	if p.external {
		return "\x02" + key
	}
	return key
}

// readable returns part of a URL as text.
func readable(part string) string { return norm.NFC.String(charset.Name(urlkey.Unescape(part))) }

// asciiURL escapes what a URL in a WARC header or in a list cannot hold.
func asciiURL(url string) string {
	var escaped []byte
	for _, c := range []byte(url) {
		if c <= ' ' || c >= 0x7f || c == '"' || c == '<' || c == '>' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
