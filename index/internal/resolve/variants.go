package resolve

import (
	"strings"

	"revenant/index/urlkey"
)

// queriesCompared is how many captures of a path are searched for another cache-busting query.
const queriesCompared = 1000

// tryVariants looks under other addresses for a URL that has no usable capture.
func (r *resolution) tryVariants() (Result, error) {
	url := r.request.URL
	variants := urlkey.Variants(url)
	target, found, err := r.view.Alias(url, r.request.Collection)
	if err != nil {
		return Result{}, err
	}
	if found {
		variants = append([]urlkey.Variant{{URL: target, Reason: "name"}}, variants...)
	}
	for _, variant := range variants {
		best, err := r.choose(variant.URL)
		if err != nil {
			return Result{}, err
		}
		if best.usable() {
			return r.variantResult(variant, &best), nil
		}
	}
	return r.tryOtherQueries()
}

func (r *resolution) variantResult(variant urlkey.Variant, best *choice) Result {
	result := Result{Capture: best.capture, Status: best.status, Matched: variant.Reason}
	if !r.isGET() {
		return result
	}
	asked, matched := spellingOf(r.request.URL), spellingOf(best.capture.URL)
	oneDeeper := strings.Count(matched.path, "/") == strings.Count(asked.path, "/")+1
	if oneDeeper && variant.Reason != "name" {
		result.Redirect = withSlash(r.request.URL, true)
	}
	return result
}

// tryOtherQueries finds s.css?v=1 for s.css?v=2, and for s.css.
func (r *resolution) tryOtherQueries() (Result, error) {
	if !r.isGET() {
		return Result{}, ErrNotArchived
	}
	path, _, _ := strings.Cut(r.request.URL, "?")
	want := urlkey.Key(urlkey.WithoutCacheBuster(r.request.URL))
	query := r.query()
	query.URL = path + "?"
	query.Match = urlkey.Prefix
	var best choice
	seen, lastKey := 0, ""
	for c, err := range r.view.Lookup(r.ctx, query) {
		if err != nil {
			return Result{}, err
		}
		seen++
		if seen > queriesCompared {
			break
		}
		if c.Key == lastKey || c.NotGET || urlkey.Key(urlkey.WithoutCacheBuster(c.URL)) != want {
			continue
		}
		lastKey = c.Key
		other, err := r.choose(c.URL)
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
	return r.variantResult(urlkey.Variant{Reason: "query"}, &best), nil
}
