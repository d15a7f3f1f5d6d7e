package resolve

import (
	"slices"
	"strings"

	"revenant/index/urlkey"
)

// tryVariants looks under other addresses for a URL that has no usable capture.
func (r *resolution) tryVariants() (Result, error) {
	url := r.request.URL
	variants, err := r.filesNamed(url)
	if err != nil {
		return Result{}, err
	}
	variants = slices.Concat(variants, urlkey.Variants(url), urlkey.Respellings(url))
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

// filesNamed returns the URLs of the files that a link means if it uses the name that a tool gave them.
func (r *resolution) filesNamed(url string) ([]urlkey.Variant, error) {
	var files []urlkey.Variant
	names := []string{url}
	if name, ok := withoutHashedQuery(url); ok {
		names = append(names, name)
	}
	for _, name := range names {
		target, found, err := r.view.Alias(name, r.request.Collection)
		if err != nil {
			return nil, err
		}
		if found {
			files = append(files, urlkey.Variant{URL: target, Reason: "name"})
		}
		if name != url {
			files = append(files, urlkey.Variant{URL: name, Reason: "name"})
		}
	}
	return files, nil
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
