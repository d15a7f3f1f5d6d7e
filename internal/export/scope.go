package export

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
)

// externalFolder is the subfolder that holds, by host, what a site's pages embed from outside the site.
const externalFolder = "_external"

// A scope is the URL that is exported, and everything beneath it.
type scope struct {
	url   string
	spans []urlkey.Span // the URL keys in the scope
	root  urlkey.Parts  // the URL that a site's folder stands for; its path ends in a slash
	// mirror is the mirrorNumber of the hosts whose files lie at the top of the folder.
	mirror string
}

func newScope(ctx context.Context, a *index.View, typed string) (scope, error) {
	url, _, _ := strings.Cut(urlkey.Normalize(typed), "#")
	url = strings.TrimSuffix(url, "*")
	if a.Blocked(url) {
		return scope{}, fmt.Errorf("%s is %w", url, index.ErrBlocked)
	}
	s := scope{url: url, spans: urlkey.Beneath(url), root: urlkey.Split(url)}
	s.root.Path = pathOf(s.root)
	if err := s.findMirror(ctx, a); err != nil {
		return scope{}, err
	}
	if strings.HasSuffix(s.root.Path, "/") {
		return s, nil
	}
	// A URL without a final slash counts as a folder only if some capture lies inside it.
	name := s.root.Path
	s.root.Path = name[:strings.LastIndexByte(name, '/')+1]
	for c, err := range a.Lookup(ctx, index.Query{Spans: s.spans}) {
		if err != nil {
			return scope{}, err
		}
		if strings.Count(pathOf(urlkey.Split(c.URL)), "/") > strings.Count(name, "/") {
			s.root.Path = name + "/"
			break
		}
	}
	return s, nil
}

// findMirror chooses the mirror that the URL names, or another one if that has no captures.
func (s *scope) findMirror(ctx context.Context, a *index.View) error {
	for c, err := range a.Lookup(ctx, index.Query{Spans: s.spans}) {
		if err != nil {
			return err
		}
		s.mirror = mirrorNumber(urlkey.Split(c.URL))
		if s.mirror == mirrorNumber(s.root) {
			break
		}
	}
	return nil
}

func (s *scope) contains(key string) bool {
	return slices.ContainsFunc(s.spans, func(span urlkey.Span) bool { return span.Contains(key) })
}

// A place is where a URL belongs in a site's folder. Its parts are spelled as in the URL.
type place struct {
	folders     []string
	leaf, query string
	external    bool // it lies in externalFolder; the site may have a folder of that name too
}

// placeOf returns where a URL belongs. The result is the same for http and https, and for every
// alias of the site's host.
func (s *scope) placeOf(url string) place {
	parts := urlkey.Split(url)
	folders, leaf := splitPath(pathOf(parts))
	query := strings.TrimPrefix(parts.Query, "?")
	if s.contains(urlkey.Key(url)) && s.isOwnServer(parts) {
		top, _ := splitPath(s.root.Path)
		inside, name := folders, leaf
		if len(folders) == len(top)-1 { // This is the site's own URL without its final slash.
			inside = append(slices.Clone(folders), leaf)
			name = ""
		}
		same := func(x, y string) bool { return strings.EqualFold(readable(x), readable(y)) }
		if len(inside) >= len(top) && slices.EqualFunc(inside[:len(top)], top, same) {
			return place{folders: inside[len(top):], leaf: name, query: query}
		}
	}
	folders = append([]string{externalFolder, hostAndPort(parts)}, folders...)
	return place{folders: folders, leaf: leaf, query: query, external: true}
}

// isOwnServer reports whether a URL in the scope has the site's port and mirror number.
func (s *scope) isOwnServer(url urlkey.Parts) bool {
	_, port := url.Server()
	_, ownPort := s.root.Server()
	return port == ownPort && mirrorNumber(url) == s.mirror
}

// key identifies a place in the tables. It is the same however the URL was escaped.
func (p place) key() string {
	key := urlkey.Unescape(strings.Join(p.folders, "\x00") + "\x01" + p.leaf + "\x01" + p.query)
	if p.external {
		return "\x02" + key
	}
	return key
}
