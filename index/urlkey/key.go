package urlkey

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"revenant/internal/ascii"
)

// Key returns the sort key of a URL. It accepts any text.
func Key(url string) string {
	url = Normalize(url)
	if url == "" {
		return "-"
	}
	if strings.HasPrefix(url, "filedesc:") {
		return keyText(url)
	}
	p := Split(url)
	query := queryKey(p.Query)
	host := hostKey(p)
	if host == "" {
		return p.Scheme + ":" + trimSlash(keyText(Unescape(p.Path))) + query
	}
	return host + ")" + trimSlash(pathKey(p.Path)) + query
}

func trimSlash(path string) string {
	if len(path) > 1 {
		return strings.TrimSuffix(path, "/")
	}
	return path
}

// hostKey returns the labels of the host from last to first, and the port unless it is the default.
func hostKey(p Parts) string {
	host, port := p.hostPort()
	host = canonicalHost(host)
	if host == "" {
		return ""
	}
	key := make([]byte, 0, 64)
	for {
		dot := strings.LastIndexByte(host, '.')
		key = append(key, host[dot+1:]...)
		if dot < 0 {
			break
		}
		key = append(key, ',')
		host = host[:dot]
	}
	port = strings.TrimLeft(port, "0")
	if port != "" && port != defaultPort(p.Scheme) {
		key = append(append(key, ':'), keyText(port)...)
	}
	return string(key)
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http":
		return "80"
	case "https":
		return "443"
	}
	return ""
}

// canonicalHost returns a host in ASCII and lower case, without a leading www or www2.
func canonicalHost(host string) string {
	host = Unescape(host)
	if !ascii.Valid(host) && utf8.ValidString(host) {
		if punycode, err := idna.Lookup.ToASCII(host); err == nil {
			host = punycode
		}
	}
	host = keyText(strings.Trim(strings.ReplaceAll(host, "..", "."), "."))
	if allOf(host, ascii.IsDigit) {
		if number, err := strconv.ParseUint(host, 10, 32); err == nil {
			return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(number)))).String()
		}
	}
	if rest, ok := strings.CutPrefix(host, "www"); ok {
		rest, ok = strings.CutPrefix(strings.TrimLeft(rest, "0123456789"), ".")
		if ok {
			return rest
		}
	}
	return host
}

// pathKey returns the path as a key holds it, without dot segments, empty segments or a session id.
// It keeps a final slash.
func pathKey(path string) string {
	path = Unescape(path)
	if path == "" {
		return "/"
	}
	if strings.Contains(path, "//") || strings.Contains(path, "/.") {
		path = removeDotSegments(path)
		for strings.Contains(path, "//") {
			path = strings.ReplaceAll(path, "//", "/")
		}
	}
	return withoutPathSession(keyText(path))
}

// queryKey returns the query as a key holds it: sorted, without a session id, and with its "?". An
// empty query gives "".
func queryKey(query string) string {
	if len(query) <= 1 {
		return ""
	}
	query = withoutQuerySession(keyText(Unescape(query[1:])))
	if query == "" {
		return ""
	}
	if strings.IndexByte(query, '&') >= 0 {
		arguments := strings.Split(query, "&")
		slices.SortFunc(arguments, compareArguments)
		query = strings.Join(arguments, "&")
	}
	return "?" + query
}

func compareArguments(a, b string) int {
	nameA, valueA := cutBefore(a, '=')
	nameB, valueB := cutBefore(b, '=')
	return cmp.Or(strings.Compare(nameA, nameB), strings.Compare(valueA, valueB))
}
