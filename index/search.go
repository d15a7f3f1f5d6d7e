package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/ranking"
	"revenant/index/internal/text/shards"
	"revenant/index/urlkey"
)

const (
	defaultHits = 10
	maxHits     = 1000
)

var rankingOrders = map[Sort]ranking.Order{ByRelevance: ranking.Relevant, NewestFirst: ranking.Newest, OldestFirst: ranking.Oldest}

// Search finds the successful captures whose text or URL matches a query, one for each URL. No
// query is an error: what cannot be understood is named in the hint.
func (a *Archive) Search(ctx context.Context, asked SearchQuery) (SearchResults, error) {
	if asked.Limit <= 0 {
		asked.Limit = defaultHits
	}
	asked.Limit, asked.Offset = min(asked.Limit, maxHits), min(max(asked.Offset, 0), ranking.MaxCandidates)
	goTo, err := a.typedURL(ctx, asked.Text)
	if err != nil {
		return SearchResults{}, err
	}
	s := &search{archive: a, ctx: ctx, asked: asked, query: query.Parse(asked.Text)}
	if goTo != "" && asked.mail == nil {
		s.query = &query.Query{Sites: query.Filter[urlkey.Span]{Only: urlkey.Beneath(goTo)}}
	}
	results := SearchResults{TotalExact: true}
	if !s.query.Empty() {
		if results, err = s.run(); err != nil {
			return SearchResults{}, err
		}
	}
	results.GoTo, results.Hint = goTo, strings.Join(s.query.Hints, " ")
	return results, nil
}

// typedURL returns the URL that a query is, if it is one. Without a scheme or www it must be on
// an archived host, since photo.jpg and amazon.com may be words to look for.
func (a *Archive) typedURL(ctx context.Context, typed string) (string, error) {
	typed = strings.Trim(strings.TrimSpace(typed), "<>")
	if strings.Contains(typed, "．") && !strings.Contains(typed, ".") { // from a Japanese keyboard
		typed = width.Fold.String(typed)
	}
	if strings.HasPrefix(typed, "ttp://") || strings.HasPrefix(typed, "ttps://") { // as Japanese boards write links
		typed = "h" + typed
	}
	lower := strings.ToLower(typed)
	if len(strings.Fields(typed)) != 1 {
		return "", nil
	}
	for _, start := range []string{"http://", "https://", "ftp://", "www."} {
		if rest, ok := strings.CutPrefix(lower, start); ok && strings.Trim(rest, "./*") != "" {
			return urlkey.Normalize(typed), nil
		}
	}
	host, _, _ := strings.Cut(lower, "/")
	if name, port, _ := strings.Cut(host, ":"); !strings.Contains(name, ".") || strings.ContainsAny(name, `"@*`) || name[0] == '-' ||
		strings.Trim(port, "0123456789") != "" {
		return "", nil
	}
	archived, err := yieldsAny(a.Lookup(ctx, Query{Spans: urlkey.Beneath(host)}))
	if !archived {
		return "", err
	}
	return urlkey.Normalize(typed), nil
}

func (s *search) run() (SearchResults, error) {
	set, err := s.archive.text.shards()
	if err != nil {
		return SearchResults{}, err
	}
	borrowers := borrowerCheck{search: s, blocked: s.archive.blocked.Load()}
	collector := s.collector(&borrowers)
	partial, err := set.Search(s.ctx, s.request(), func(match *shards.Match) { collector.Add(match) })
	if err != nil {
		return SearchResults{}, err
	}
	if err := s.beginChecks(); err != nil {
		return SearchResults{}, err
	}
	listing := collector.List(s.judge, func(root string) bool {
		return slices.ContainsFunc(s.query.Sites.Only, func(span urlkey.Span) bool { return strings.HasPrefix(span.From, root) })
	})
	if s.err != nil {
		return SearchResults{}, s.err
	}

	results := SearchResults{Total: listing.Total, TotalExact: listing.Exact && !partial && borrowers.met <= maxChecks, Hits: s.hits}
	for i := range results.Hits {
		hit := &results.Hits[i]
		if hit.Similar = listing.Similar[hit.Capture.Key]; hit.Similar > 0 {
			hit.SimilarFilter = "site:" + ranking.FamilySite(hit.Capture.URL, hit.Capture.Key)
		}
	}
	if s.asked.Facets {
		results.Facets = Facets{
			Sites: facets(listing.Facets.Sites, "site:%s"),
			Years: facets(listing.Facets.Years, "from:%[1]s to:%[1]s"),
			Types: facets(listing.Facets.Kinds, "type:%s"),
		}
	}
	s.explain(&results, partial)
	if results.Total == 0 && !s.starved && s.findsWordsApart(set, s.collector(&borrowers)) {
		s.query.Hints = append(s.query.Hints, "Some pages have the words, but not together as typed: try them with spaces between and without quotes.")
	}
	return results, s.err
}

func (s *search) collector(borrowers *borrowerCheck) *ranking.Collector {
	blocked := borrowers.blocked
	return &ranking.Collector{
		AllowsBorrowed: borrowers.allows,
		Order:          rankingOrders[s.asked.Sort], Period: s.query.Period, Capacity: ranking.MaxCandidates,
		Allows: func(key string) bool {
			return !blocked.covers(key) && s.allowsMessage(key, blocked) && s.query.Sites.Keeps(func(span urlkey.Span) bool { return span.Contains(key) })
		},
	}
}

// findsWordsApart reports, of a search that found nothing, whether only the order of its words is to blame.
func (s *search) findsWordsApart(set *shards.Set, collector *ranking.Collector) (found bool) {
	if s.lagging || !slices.ContainsFunc(s.query.Phrases(), query.Phrase.NeedsText) || slices.ContainsFunc(s.query.Excluded, query.Phrase.NeedsText) {
		return false
	}
	request := s.request()
	request.AnyOrder = true
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	_, err := set.Search(ctx, request, func(match *shards.Match) {
		if found = found || collector.Add(match); found {
			stop()
		}
	})
	if !found {
		s.err = cmp.Or(s.err, err)
	}
	return found
}

func (s *search) request() *shards.Request {
	q := s.query
	tags := func(prefix string, values []string) (tagged []string) {
		for _, value := range values {
			tagged = append(tagged, prefix+value)
		}
		return tagged
	}
	request := &shards.Request{
		Required: q.Required, Excluded: q.Excluded, IDs: q.Sites.Only,
		Tags:    [][]string{tags(typeTag, q.Types.Only), tags(collectionTag, q.Collections.Only), tags(yearTag, s.years())},
		NotTags: append(tags(typeTag, q.Types.Not), tags(collectionTag, q.Collections.Not)...),
	}
	if s.asked.Collection != "" {
		request.Tags = append(request.Tags, []string{collectionTag + s.asked.Collection})
	}
	if s.asked.mail != nil {
		request.Tags = append(request.Tags, []string{typeTag + string(extract.Mail)})
	}
	request.Tags, request.NotTags = append(request.Tags, tags(hasTag, q.Has.Only)), append(request.NotTags, tags(hasTag, q.Has.Not)...)
	request.Tags = slices.DeleteFunc(request.Tags, func(group []string) bool { return len(group) == 0 })
	if !s.asked.Private {
		request.NotTags = append(request.NotTags, privateTag)
	}
	return request
}

// years lists those of the query's period, if they are few enough to narrow the search.
func (s *search) years() (years []string) {
	const few = 10
	within := s.query.Period
	if within.Start.IsZero() || within.End.IsZero() || within.End.Year()-within.Start.Year() > few {
		return nil
	}
	for year := within.Start.Year(); year <= within.End.Add(-1).Year(); year++ {
		years = append(years, strconv.Itoa(year))
	}
	return years
}

func facets(counted []ranking.Facet, filter string) []Facet {
	var all []Facet
	for _, f := range counted {
		if f.Value != "" { // Mail is on no site.
			all = append(all, Facet{Value: f.Value, Count: f.Count, Filter: fmt.Sprintf(filter, f.Value)})
		}
	}
	return all
}

// explain adds hints on why there are fewer hits than a person might expect.
func (s *search) explain(results *SearchResults, partial bool) {
	hint := func(format string, values ...any) {
		s.query.Hints = append(s.query.Hints, fmt.Sprintf(format, values...))
	}
	if partial {
		hint("So many words start that way that not all were tried: type more letters before the *.")
	}
	if s.starved {
		hint("Only the best %d pages that have these words were checked for the exact wording: add a word or site: to see others.", s.checks)
	}
	if results.Total > 0 {
		return
	}
	for _, name := range s.query.Collections.Only {
		if !s.archive.HasCollection(name) {
			hint("There is no collection named %q.", name)
		}
	}
	if slices.ContainsFunc(s.query.Types.Only, func(name string) bool { return !slices.Contains(extract.Kinds, extract.Kind(name)) }) {
		hint("type: takes html, text, xml, pdf, docx, image, audio, video, other, mail, a media type or a file's extension.")
	}
	if typed := strings.Fields(s.asked.Text); len(typed) > 2 && (slices.Contains(typed, "or") || slices.Contains(typed, "NOT")) {
		hint("Write OR in capitals for either of two words, and -word to leave a word out.")
	}
}
