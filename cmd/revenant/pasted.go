package main

import (
	"regexp"
	"strings"
)

// waybackPrefix ends where the page's own URL begins. Only the Wayback Machine's may lack its scheme.
var waybackPrefix = regexp.MustCompile(`^(?:(?:https?://)?[^/]*/web/(?:` + waybackDate + `)?(https?://)|(?:https?://)?web\.archive\.org/web/` + waybackDate + `)`)

const waybackDate = `(?:\d{4,14}(?:[a-z]{2}_)?\*?|\*)/`

// pastedURL returns the page that a wayback address shows, and any other address as it is.
func pastedURL(typed string) string {
	return waybackPrefix.ReplaceAllString(strings.TrimSpace(typed), "$1")
}
