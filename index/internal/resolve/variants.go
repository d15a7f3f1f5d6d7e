package resolve

import (
	"strings"

	"revenant/index/urlkey"
)

// tryVariants looks under other addresses for a URL that has no usable capture.
func (r *resolution) tryVariants() (Result, error) {
	url := r.request.URL
	variants := append(urlkey.Variants(url), urlkey.Respellings(url)...)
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
	return Result{}, ErrNotArchived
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
