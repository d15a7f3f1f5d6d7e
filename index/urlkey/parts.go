package urlkey

import (
	"strings"

	"revenant/internal/ascii"
)

// parts is a URL cut at its delimiters. Nothing in it is decoded or checked: net/url refuses too
// many of the addresses that old sites really had.
type parts struct {
	scheme       string // in lower case, without the colon
	hasAuthority bool
	authority    string
	path         string
	query        string // with its "?"
	fragment     string // with its "#"
}

func split(url string) parts {
	var p parts
	if i := strings.IndexByte(url, '#'); i >= 0 {
		url, p.fragment = url[:i], url[i:]
	}
	if i := strings.IndexByte(url, '?'); i >= 0 {
		url, p.query = url[:i], url[i:]
	}
	if n := schemeLength(url); n > 0 {
		p.scheme, url = strings.ToLower(url[:n]), url[n+1:]
	}
	if rest, ok := strings.CutPrefix(url, "//"); ok {
		p.hasAuthority = true
		p.authority, url = cutAuthority(rest)
	}
	p.path = url
	return p
}

func cutAuthority(s string) (authority, path string) {
	if i := strings.IndexByte(s, '/'); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func (p parts) String() string {
	if p.scheme == "" {
		return p.path + p.query + p.fragment
	}
	if !p.hasAuthority {
		return p.scheme + ":" + p.path + p.query + p.fragment
	}
	return p.scheme + "://" + p.authority + p.path + p.query + p.fragment
}

// hostPort returns the authority's host, without brackets, and its port.
func (p parts) hostPort() (host, port string) {
	host = p.authority[strings.LastIndexByte(p.authority, '@')+1:]
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host, port = host[:i], host[i+1:]
	}
	return strings.TrimSuffix(strings.TrimPrefix(host, "["), "]"), port
}

func schemeLength(url string) int {
	for i := range len(url) {
		switch c := url[i]; {
		case ascii.IsLetter(c):
		case i > 0 && (ascii.IsDigit(c) || c == '+' || c == '-' || c == '.'):
		case c == ':':
			return i
		default:
			return 0
		}
	}
	return 0
}

func allOf(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if !class(s[i]) {
			return false
		}
	}
	return s != ""
}

// isWebScheme reports whether browsers give the scheme's URLs a host however they are written.
func isWebScheme(scheme string) bool {
	return scheme == "http" || scheme == "https" || scheme == "ftp" || scheme == "ws" || scheme == "wss"
}

var lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// tidy removes the white space that browsers ignore in a URL.
func tidy(url string) string {
	for url != "" && url[0] <= ' ' {
		url = url[1:]
	}
	for url != "" && url[len(url)-1] <= ' ' {
		url = url[:len(url)-1]
	}
	if strings.ContainsAny(url, "\t\n\r") {
		return lineBreaks.Replace(url)
	}
	return url
}

// Normalize completes a URL as a person types it: white space around it goes, no scheme means
// http://, and a bare host gets its slash.
func Normalize(typed string) string {
	url := tidy(typed)
	if url == "" {
		return ""
	}
	n := schemeLength(url)
	if n == 0 || startsWithPort(url[:n], url[n+1:]) {
		url, n = "http://"+strings.TrimLeft(url, "/"), len("http")
	}
	if !isWebScheme(strings.ToLower(url[:n])) {
		return url
	}
	rest := strings.TrimLeft(url[n+1:], "/")
	end := strings.IndexAny(rest, "/?#")
	if end >= 0 && rest[end] == '/' && len(rest) == len(url)-n-len("://") && url[:n] == strings.ToLower(url[:n]) {
		return url
	}
	p := split(url[:n] + "://" + rest)
	if p.path == "" {
		p.path = "/"
	}
	return p.String()
}

// startsWithPort tells host:8080/path, where what looks like a scheme is a host.
func startsWithPort(scheme, rest string) bool {
	if i := strings.IndexAny(rest, "/?#"); i >= 0 {
		rest = rest[:i]
	}
	return len(rest) <= 5 && allOf(rest, ascii.IsDigit) && scheme != "tel" && scheme != "javascript"
}
