package search

import (
	"slices"
	"strings"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/words"
)

// An address is a text beside the title and the body by which a document is found.
type address struct {
	label string // what a snippet calls it
	field string // the field of mail that it is, if any
	text  *words.Text
}

// mark gives a hit its heading and its snippet, with the query's words marked. The body may be nil. If a word
// is only in the page's URL or in a message's addresses, the snippet starts with that, so that every hit
// shows why it matched.
func (s *search) mark(hit *Hit, body *words.Text) {
	title := words.Split(hit.Title)
	hit.Heading = fragments(s.query.Snippet(title))
	if body == nil {
		return
	}
	unshown := slices.DeleteFunc(s.query.Phrases(), func(p query.Phrase) bool {
		return p.Field == "" && (p.InTitle || p.OccursIn(title) || p.OccursIn(body))
	})
	var parts [][]Fragment
	for _, a := range s.addressesOf(hit) {
		before := len(unshown)
		unshown = slices.DeleteFunc(unshown, func(p query.Phrase) bool {
			return (p.Field == "" || p.Field == a.field) && p.OccursIn(a.text)
		})
		if len(unshown) < before {
			parts = append(parts, append([]Fragment{{Text: a.label}}, fragments(s.query.Snippet(a.text))...))
		}
	}
	for _, part := range append(parts, fragments(s.query.Snippet(body))) {
		if len(hit.Snippet) > 0 && len(part) > 0 {
			hit.Snippet = append(hit.Snippet, Fragment{Text: " · "})
		}
		hit.Snippet = append(hit.Snippet, part...)
	}
}

func (s *search) addressesOf(hit *Hit) (all []address) {
	if fields := s.message.fields; fields != nil {
		return []address{{"From: ", query.Sender, fields[query.Sender]}, {"To: ", query.Recipient, fields[query.Recipient]}}
	}
	// The lines after the first have the URL's names split into words.
	for line := range strings.Lines(extract.URLWords(hit.Capture.URL)) {
		all = append(all, address{label: "Address: ", text: words.Split(line)})
	}
	return all
}

func fragments(marked []query.Fragment) (all []Fragment) {
	for _, f := range marked {
		all = append(all, Fragment(f))
	}
	return all
}
