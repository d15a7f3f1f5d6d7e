package urlkey

import (
	"strings"

	"golang.org/x/net/idna"

	"revenant/internal/ascii"
)

// Parts is a URL cut at its delimiters. Nothing in it is decoded or checked: net/url refuses too
// many of the addresses that old sites really had.
type Parts struct {
	Scheme       string // in lower case, without the colon
	HasAuthority bool   // the URL has "//" before its path
	Authority    string // the host, with any user and port
	Path         string
	Query        string // with its "?"
	Fragment     string // with its "#"
}

// Split cuts any text into the parts of a URL. The parts that it lacks are empty.
func Split(url string) Parts {
	var p Parts
	url, p.Fragment = cutBefore(url, '#')
	url, p.Query = cutBefore(url, '?')
	if n := schemeLength(url); n > 0 {
		p.Scheme, url = strings.ToLower(url[:n]), url[n+1:]
	}
	if rest, ok := strings.CutPrefix(url, "//"); ok {
		p.HasAuthority = true
		p.Authority, url = cutBefore(rest, '/')
	}
	p.Path = url
	return p
}

// String puts the URL together again.
func (p Parts) String() string {
	if p.Scheme == "" {
		return p.Path + p.Query + p.Fragment
	}
	if !p.HasAuthority {
		return p.Scheme + ":" + p.Path + p.Query + p.Fragment
	}
	return p.Scheme + "://" + p.Authority + p.Path + p.Query + p.Fragment
}

// HasServer reports whether the URL is an http, https or ftp URL with a host.
func (p Parts) HasServer() bool {
	host, _ := p.hostPort()
	return host != "" && (p.Scheme == "http" || p.Scheme == "https" || p.Scheme == "ftp")
}

// Server returns the host and the port as a browser would write them. The host is lower-case
// ASCII, with brackets around an IPv6 address. The port is empty if it is the scheme's default.
func (p Parts) Server() (host, port string) {
	host, port = p.hostPort()
	if strings.Contains(p.Authority, "[") && strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port == defaultPort(p.Scheme) {
		port = ""
	}
	if !ascii.Valid(host) {
		if encoded, err := idna.Lookup.ToASCII(host); err == nil {
			return encoded, port
		}
	}
	return strings.ToLower(host), port
}

// Origin returns the scheme and the Server, such as "https://example.org:8443".
func (p Parts) Origin() string {
	host, port := p.Server()
	if port == "" {
		return p.Scheme + "://" + host
	}
	return p.Scheme + "://" + host + ":" + port
}

// hostPort returns the authority's host, without brackets, and its port.
func (p Parts) hostPort() (host, port string) {
	host = p.Authority[strings.LastIndexByte(p.Authority, '@')+1:]
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host, port = host[:i], host[i+1:]
	}
	return strings.TrimSuffix(strings.TrimPrefix(host, "["), "]"), port
}

// schemeLength returns the length of the scheme that url starts with, without the colon, or 0.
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

// allOf reports whether s is not empty and all its bytes are in the class.
func allOf(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if !class(s[i]) {
			return false
		}
	}
	return s != ""
}

// isWebScheme reports whether browsers always read a host in the scheme's URLs, however many
// slashes come before it.
func isWebScheme(scheme string) bool {
	return scheme == "http" || scheme == "https" || scheme == "ftp" || scheme == "ws" || scheme == "wss"
}

var lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// stripWhiteSpace removes the white space that browsers ignore in a URL.
func stripWhiteSpace(url string) string {
	for url != "" && url[0] <= ' ' {
		url = url[1:]
	}
	for url != "" && url[len(url)-1] <= ' ' {
		url = url[:len(url)-1]
	}
	if strings.Contains(url, "\t") || strings.Contains(url, "\n") || strings.Contains(url, "\r") { // ContainsAny is much slower.
		return lineBreaks.Replace(url)
	}
	return url
}

// Normalize completes a URL as a person would type it. It removes surrounding white space, adds
// http:// if there is no scheme, and adds a slash after a bare host.
func Normalize(typed string) string {
	url := stripWhiteSpace(typed)
	if url == "" {
		return ""
	}
	n := schemeLength(url)
	if n == 0 || startsWithPort(url[:n], url[n+1:]) {
		url = "http://" + strings.TrimLeft(url, "/")
		n = len("http")
	}
	if !isWebScheme(strings.ToLower(url[:n])) {
		return url
	}
	rest := strings.TrimLeft(url[n+1:], "/")
	end := strings.IndexAny(rest, "/?#")
	hasPath := end >= 0 && rest[end] == '/'
	hasTwoSlashes := len(rest) == len(url)-n-len("://")
	if hasPath && hasTwoSlashes && url[:n] == strings.ToLower(url[:n]) {
		return url
	}
	p := Split(url[:n] + "://" + rest)
	if p.Path == "" {
		p.Path = "/"
	}
	return p.String()
}

// startsWithPort reports whether what looks like a scheme is really a host, as in host:8080/path.
func startsWithPort(scheme, rest string) bool {
	if i := strings.IndexAny(rest, "/?#"); i >= 0 {
		rest = rest[:i]
	}
	return len(rest) <= 5 && allOf(rest, ascii.IsDigit) && scheme != "tel" && scheme != "javascript"
}
