// Package address writes and reads the addresses at which archived URLs are served: wayback
// paths and site origins.
package address

import (
	"net/url"
	"strings"

	"revenant/index/urlkey"
)

// allCollections is the first segment of a wayback path that names no collection.
const allCollections = "web"

// Identity is the modifier that asks for a payload unchanged.
const Identity = "id_"

// A Kind says what a wayback path shows of its URL.
type Kind int

// The kinds of wayback path.
const (
	Capture  Kind = iota // /web/2009/URL
	Calendar             // /web/2009*/URL
	Listing              // /web/2009*/URL*
	TimeMap              // /web/timemap/link/URL; the Modifier is the format, "link" if empty

	kindCount = iota
)

// WaybackPatterns returns a path of each Kind, with {date} and {url} in place of its values.
func WaybackPatterns() []string {
	var patterns []string
	for kind := range Kind(kindCount) {
		patterns = append(patterns, Wayback{Kind: kind, Date: "{date}", URL: "{url}"}.Path())
	}
	identity := Wayback{Date: "{date}", Modifier: Identity, URL: "{url}"}
	return append(patterns, identity.Path(), "/{collection}/{date}/{url}", Root("")+"{url}")
}

// A Wayback is a path such as /web/2009id_/http://example.org/.
type Wayback struct {
	Kind       Kind
	Collection string // empty for all
	Date       string // digits, or as typed with dashes; empty for all time
	Modifier   string // such as "id_"
	URL        string
}

// Path returns the path, with URL's query and fragment at its end. URL is not escaped.
func (w Wayback) Path() string {
	root := Root(w.Collection)
	switch {
	case w.Kind == Calendar:
		return root + w.Date + "*/" + w.URL
	case w.Kind == Listing:
		return root + w.Date + "*/" + w.URL + "*"
	case w.Kind == TimeMap && w.Modifier == "":
		return root + "timemap/link/" + w.URL
	case w.Kind == TimeMap:
		return root + "timemap/" + w.Modifier + "/" + w.URL
	case w.Date == "" && w.Modifier == "":
		return root + w.URL
	}
	return root + w.Date + w.Modifier + "/" + w.URL
}

// Root returns the path that a collection's wayback paths start with, such as "/web/".
func Root(collection string) string {
	if collection == "" {
		return "/" + allCollections + "/"
	}
	return "/" + url.PathEscape(collection) + "/"
}

// ParseWayback reads a path and query as the client sent them. It does not check that the
// collection exists or that the date is possible. URL gets a scheme if it has none.
func ParseWayback(target string) (Wayback, bool) {
	collection, rest, ok := CutCollection(target)
	if !ok {
		return Wayback{}, false
	}
	w := Wayback{Collection: collection}
	rest = w.readKind(rest)
	if w.Kind == Calendar && strings.HasSuffix(rest, "*") {
		w.Kind = Listing
		rest = strings.TrimSuffix(rest, "*")
	}
	if strings.HasPrefix(rest, "?") {
		return Wayback{}, false
	}
	w.URL = urlkey.Normalize(unescapeWhole(rest))
	return w, w.URL != ""
}

// CutCollection reads the first segment of a path as the name of a collection. The name is empty
// for /web/, which stands for all collections.
func CutCollection(target string) (collection, rest string, ok bool) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(target, "/"), "/")
	if first == allCollections {
		return "", rest, true
	}
	collection, err := url.PathUnescape(first)
	return collection, rest, err == nil && first != "" && !strings.Contains(first, "?")
}

// readKind reads the segments between the collection and the URL, and returns the URL.
func (w *Wayback) readKind(path string) string {
	segment, rest, _ := strings.Cut(path, "/")
	if segment == "timemap" {
		w.Kind = TimeMap
		w.Modifier, rest, _ = strings.Cut(rest, "/")
		if w.Modifier == "link" {
			w.Modifier = ""
		}
		return rest
	}
	suffix := strings.TrimLeft(segment, digits+"-")
	switch {
	case suffix == "*" || suffix == "%2A":
		w.Kind = Calendar
	case suffix == "" || isModifier(suffix):
		w.Modifier = suffix
	default:
		return path
	}
	w.Date = segment[:len(segment)-len(suffix)]
	return rest
}

// isModifier reports whether s is two to four letters and an underscore, such as "id_".
func isModifier(s string) bool {
	return len(s) >= 3 && len(s) <= 5 && strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyz") == "_"
}

// unescapeWhole undoes the escaping of clients that treat the URL as one path segment.
func unescapeWhole(s string) string {
	scheme, rest, _ := strings.Cut(s, "%")
	hasEscapedColon := len(rest) > 2 && strings.EqualFold(rest[:2], "3a")
	if (scheme == "http" || scheme == "https") && hasEscapedColon {
		if whole, err := url.PathUnescape(s); err == nil {
			return whole
		}
	}
	return s
}
