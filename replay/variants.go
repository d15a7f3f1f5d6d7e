package replay

import (
	"strings"

	"revenant/index/urlkey"
)

// queriesCompared is how many captures of a path are searched for another cache-busting query.
const queriesCompared = 1000

// tryVariants looks under other addresses for a URL that has no usable capture.
func (s *search) tryVariants() (Result, error) {
	url := s.request.URL
	variants := urlkey.Variants(url)
	target, found, err := s.archive.Alias(url, s.request.Collection)
	if err != nil {
		return Result{}, err
	}
	if found {
		variants = append([]urlkey.Variant{{URL: target, Reason: "name"}}, variants...)
	}
	for _, variant := range variants {
		if best, err := s.choose(variant.URL); err != nil || best.usable() {
			return s.variantResult(variant, &best), err
		}
	}
	return s.tryOtherQueries()
}

func (s *search) variantResult(variant urlkey.Variant, best *choice) Result {
	result := Result{Capture: best.capture, Matched: variant.Reason}
	if !s.isGET() {
		return result
	}
	asked, matched := spellingOf(s.request.URL), spellingOf(best.capture.URL)
	oneDeeper := strings.Count(matched.path, "/") == strings.Count(asked.path, "/")+1
	if oneDeeper && variant.Reason != "name" {
		result.Redirect = withSlash(s.request.URL, true)
	}
	return result
}

// tryOtherQueries finds s.css?v=1 for s.css?v=2, and for s.css.
func (s *search) tryOtherQueries() (Result, error) {
	if !s.isGET() {
		return Result{}, ErrNotArchived
	}
	path, _, _ := strings.Cut(s.request.URL, "?")
	want := urlkey.Key(urlkey.WithoutCacheBuster(s.request.URL))
	query := s.query()
	query.URL, query.Match = path+"?", urlkey.Prefix
	var best choice
	seen, lastKey := 0, ""
	for c, err := range s.archive.Lookup(s.ctx, query) {
		if err != nil {
			return Result{}, err
		}
		if seen++; seen > queriesCompared {
			break
		}
		if c.Key == lastKey || c.NotGET || urlkey.Key(urlkey.WithoutCacheBuster(c.URL)) != want {
			continue
		}
		lastKey = c.Key
		other, err := s.choose(c.URL)
		if err != nil {
			return Result{}, err
		}
		if other.usable() && (!best.found || other.rank.before(best.rank)) {
			best = other
		}
	}
	if !best.found {
		return Result{}, ErrNotArchived
	}
	return s.variantResult(urlkey.Variant{Reason: "query"}, &best), nil
}
