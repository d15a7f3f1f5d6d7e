package fuzzy

import (
	"regexp"
	"slices"
	"strings"
)

// droppedArgument matches what a URL key leaves out as a session id. As in pywb, that is decided by
// the end of the name, so it also takes in names such as newsid.
var droppedArgument = regexp.MustCompile(`([a-z0-9_]*(?:sid|sessionid))=[0-9a-z]{32}(?:&|$)|(aspsessionid[a-z]{8}|cftoken)=`)

// HasDroppedSession reports whether a URL has a session id that its key leaves out.
func HasDroppedSession(url string) bool {
	return droppedArgument.MatchString(strings.ToLower(url))
}

// KeyHidesID reports whether two URLs differ in an id that their keys take for a session's.
func KeyHidesID(a, b string) bool {
	return !slices.Equal(droppedIDs(a), droppedIDs(b))
}

func droppedIDs(url string) (ids []string) {
	_, query, _ := strings.Cut(url, "?")
	query = strings.ToLower(query)
	if !strings.Contains(query, "sid=") {
		return nil
	}
	for _, match := range droppedArgument.FindAllStringSubmatch(query, -1) {
		if slices.Contains(notSessions, match[1]) {
			ids = append(ids, strings.TrimSuffix(match[0], "&"))
		}
	}
	return ids
}
