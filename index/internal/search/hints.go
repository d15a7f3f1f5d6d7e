package search

import (
	"fmt"
	"slices"
	"strings"

	"revenant/index/internal/text/engine"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
)

// explain adds hints on why there are fewer hits than a person might expect.
func (s *search) explain(results *Results) {
	hint := func(format string, values ...any) {
		s.query.Hints = append(s.query.Hints, fmt.Sprintf(format, values...))
	}
	if s.orderCutShort {
		hint("So many pages were also captured outside these dates that only some were sorted: add a word or site: to sort them all.")
	}
	if s.pageCutShort {
		hint("Only the best %d pages that have these words were checked for the exact wording: "+
			"add a word or site: to see others.", s.checks)
	}
	if results.Total > 0 {
		return
	}
	for _, name := range s.query.Collections.Only {
		if !s.view.HasCollection(name) {
			hint("There is no collection named %q.", name)
		}
	}
	isNotAKind := func(name string) bool { return !slices.Contains(extract.Kinds, extract.Kind(name)) }
	if slices.ContainsFunc(s.query.Types.Only, isNotAKind) {
		hint("type: takes html, text, xml, pdf, docx, image, audio, video, other, mail, a media type or a file's extension.")
	}
	if typed := strings.Fields(s.asked.Text); len(typed) > 2 && (slices.Contains(typed, "or") || slices.Contains(typed, "NOT")) {
		hint("Write OR in capitals for either of two words, and -word to leave a word out.")
	}
}

// findsWordsApart reports whether a search that found nothing would have found something if the words of
// its phrases could stand anywhere.
func (s *search) findsWordsApart() bool {
	requiresOrder := slices.ContainsFunc(s.query.Phrases(), query.Phrase.NeedsText)
	excludesByOrder := slices.ContainsFunc(s.query.Excluded, query.Phrase.NeedsText)
	if s.hasRemovals || !requiresOrder || excludesByOrder {
		return false
	}
	request := *s.request
	request.AnyOrder = true
	request.Facets = false
	result, err := s.text.Search(s.ctx, &request)
	if err != nil {
		s.err = err
		return false
	}
	return slices.ContainsFunc(result.Matches, func(m *engine.Match) bool { return !request.IsDoubtful(&m.Attributes) })
}
