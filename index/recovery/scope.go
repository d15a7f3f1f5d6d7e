package recovery

import (
	"path"
	"slices"
	"strings"

	"revenant/index/urlkey"
)

const longestURL = 4096

// requested returns a URL as a server is asked for it.
func requested(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return urlkey.Escape(url)
}

func isFetchable(url string) bool {
	scheme, _, _ := strings.Cut(url, "://")
	return len(url) <= longestURL && (scheme == "http" || scheme == "https" || scheme == "ftp")
}

// pathAndQuery returns those parts of a URL, without the slash and the question mark before them.
func pathAndQuery(url string) (path, query string) {
	url, query, _ = strings.Cut(url, "?")
	_, url, _ = strings.Cut(url, "://")
	_, path, _ = strings.Cut(url, "/")
	return path, query
}

func extension(url string) string {
	file, _ := pathAndQuery(url)
	return strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
}

// identity returns what the URLs of one resource share: their key, and the letter case that the
// key has lost.
func (o *Options) identity(url string) string {
	key := urlkey.Key(url)
	if o.IgnoreCase {
		return key
	}
	path, query := pathAndQuery(url)
	kept := strings.ToLower(urlkey.Unescape(key))
	// A part that is not in the key is a session id.
	plain := func(part string) bool {
		lower := strings.ToLower(part)
		return lower == part || !strings.Contains(kept, lower)
	}
	path, _, _ = strings.Cut(urlkey.Unescape(path), ";")
	segments := strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
	if !slices.ContainsFunc(segments, func(segment string) bool { return !plain(segment) }) {
		segments = nil
	}
	arguments := slices.DeleteFunc(strings.Split(urlkey.Unescape(query), "&"), plain)
	slices.Sort(arguments)
	return key + " " + strings.Join(segments, "/") + "?" + strings.Join(arguments, "&")
}

// A scope is the URLs at or beneath a folder.
type scope struct {
	folder     string
	spans      []urlkey.Span
	ignoreCase bool
}

var pageExtensions = strings.Fields("html htm shtml xhtml php php3 phtml asp aspx jsp cfm cgi pl txt")

// scopeOf takes a page to stand for the folder that it is in.
func scopeOf(url string, ignoreCase bool) scope {
	folder, _, _ := strings.Cut(url, "?")
	if slices.Contains(pageExtensions, extension(folder)) {
		folder = urlkey.Resolve(folder, "./")
	}
	return scope{folder, urlkey.Beneath(folder), ignoreCase}
}

func (s *scope) contains(url string) bool {
	key := urlkey.Key(url)
	if !slices.ContainsFunc(s.spans, func(span urlkey.Span) bool { return span.Contains(key) }) {
		return false
	}
	if s.ignoreCase {
		return true
	}
	folder, _ := pathAndQuery(s.folder)
	path, _ := pathAndQuery(url)
	folder, path = strings.TrimSuffix(urlkey.Unescape(folder), "/"), urlkey.Unescape(path)
	start := path[:min(len(path), len(folder))]
	return start == folder || !strings.EqualFold(start, folder)
}
