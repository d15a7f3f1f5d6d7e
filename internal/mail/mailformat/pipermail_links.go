package mailformat

import (
	"bytes"
	"regexp"
)

// neighbourLink matches a link to the page of a message. Its groups are the link's target and its text.
var neighbourLink = regexp.MustCompile(`(?is)<a\s+href="((?:[^"]*/)?\d{6,}\.html?)"\s*>(.*?)</a>`)

// ReplaceSubjects returns a page of pipermail in which some links to the previous and the next message have another
// text than those messages' subjects. It leaves the page's own message alone, and so any page that is not pipermail's.
func ReplaceSubjects(page []byte, text string, isChosen func(href string) bool) []byte {
	start := bytes.Index(page, []byte("<!--beginarticle-->"))
	if start < 0 {
		return page
	}
	end := bytes.LastIndex(page, []byte("<!--endarticle-->"))
	if end < start {
		end = len(page)
	}
	var out []byte
	copied := 0
	for _, part := range [][2]int{{0, start}, {end, len(page)}} {
		from := part[0]
		for _, match := range neighbourLink.FindAllSubmatchIndex(page[from:part[1]], -1) {
			if isChosen(string(page[from+match[2] : from+match[3]])) {
				out = append(append(out, page[copied:from+match[4]]...), text...)
				copied = from + match[5]
			}
		}
	}
	return append(out, page[copied:]...)
}
