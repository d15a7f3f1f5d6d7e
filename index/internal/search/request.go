package search

import (
	"slices"
	"strconv"

	"revenant/index/internal/fulltext"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/shards"
)

// request translates the query into a request for the shards.
func (s *search) request() shards.Request {
	q := s.query
	tags := func(prefix string, values []string) (tagged []string) {
		for _, value := range values {
			tagged = append(tagged, prefix+value)
		}
		return tagged
	}
	request := shards.Request{
		Required: q.Required, Excluded: q.Excluded, IDs: q.Sites.Only,
		Tags: [][]string{
			tags(fulltext.TypeTag, q.Types.Only),
			tags(fulltext.CollectionTag, q.Collections.Only),
			tags(fulltext.YearTag, s.years()),
			tags(fulltext.HasTag, q.Has.Only),
		},
		NotTags: slices.Concat(
			tags(fulltext.TypeTag, q.Types.Not),
			tags(fulltext.CollectionTag, q.Collections.Not),
			tags(fulltext.HasTag, q.Has.Not),
		),
	}
	if s.asked.Collection != "" {
		request.Tags = append(request.Tags, []string{fulltext.CollectionTag + s.asked.Collection})
	}
	if s.asked.mail != nil {
		request.Tags = append(request.Tags, []string{fulltext.TypeTag + string(extract.Mail)})
	}
	request.Tags = slices.DeleteFunc(request.Tags, func(group []string) bool { return len(group) == 0 })
	return request
}

// years lists the years of the query's period, if they are few enough to narrow the search.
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
