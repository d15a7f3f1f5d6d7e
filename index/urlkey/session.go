package urlkey

import (
	"regexp"
	"strings"
)

// Session ids differ for every visitor of one page, so keys leave them out. The patterns are
// applied to the output of keyText. For speed, each runs only on a URL that contains its marker.
var (
	pathSession = regexp.MustCompile(`^(.*/)\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)/([^?]+\.aspx.*)$`)

	querySessions = []struct {
		marker  string
		pattern *regexp.Regexp
	}{
		{"jsessionid=", sessionArgument(`jsessionid=[0-9a-z]{32}`)},
		{"phpsessid=", sessionArgument(`phpsessid=[0-9a-z]{32}`)},
		{"sid=", sessionArgument(`sid=[0-9a-z]{32}`)},
		{"aspsessionid", sessionArgument(`aspsessionid[a-z]{8}=[a-z]{24}`)},
		{"cftoken=", sessionArgument(`cfid=[^&]+&cftoken=[^&]+`)},
	}
)

func sessionArgument(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(.*)` + pattern + `(?:&(.*))?$`)
}

func withoutPathSession(path string) string {
	if strings.Contains(path, "/(") {
		return pathSession.ReplaceAllString(path, "$1$2")
	}
	return path
}

func withoutQuerySession(query string) string {
	for _, session := range querySessions {
		if strings.Contains(query, session.marker) {
			query = session.pattern.ReplaceAllString(query, "$1$2")
		}
	}
	return query
}
