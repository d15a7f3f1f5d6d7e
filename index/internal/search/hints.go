package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/shards"
)

// explain adds hints on why there are fewer hits than a person might expect.
func (s *search) explain(results *Results, partial bool) {
	hint := func(format string, values ...any) {
		s.query.Hints = append(s.query.Hints, fmt.Sprintf(format, values...))
	}
	if partial {
		hint("So many words start that way that not all were tried: type more letters before the *.")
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
func (s *search) findsWordsApart(collector *ranking.Collector) (found bool) {
	requiresOrder := slices.ContainsFunc(s.query.Phrases(), query.Phrase.NeedsText)
	excludesByOrder := slices.ContainsFunc(s.query.Excluded, query.Phrase.NeedsText)
	if s.hasRemovals || !requiresOrder || excludesByOrder {
		return false
	}
	request := s.request()
	request.AnyOrder = true
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	_, err := s.text.Search(ctx, s.filter, request, func(match *shards.Match) {
		found = found || collector.Add(match)
		if found {
			stop()
		}
	})
	if !found {
		s.err = cmp.Or(s.err, err)
	}
	return found
}
