package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"revenant/index/internal/rules"
	"revenant/index/urlkey"
	"revenant/internal/mediatype"
)

// tryAlias follows the user's alias from the URL or, failing that, from one of its variants.
func (r *resolution) tryAlias() (Result, error) {
	aliases := r.view.Aliases()
	if len(aliases) == 0 || len(r.via) >= rules.LongestChain {
		return Result{}, ErrNotArchived
	}
	if alias, target, found := aliases.Apply(r.request.URL); found {
		return r.follow(alias, target)
	}
	for _, variant := range urlkey.Variants(r.request.URL) {
		alias, target, found := aliases.Apply(variant.URL)
		if found && !r.view.Blocked(variant.URL) {
			return r.follow(alias, target)
		}
	}
	return Result{}, ErrNotArchived
}

// hasOwnAlias reports whether the user has chosen a file for this very URL.
func (r *resolution) hasOwnAlias() bool {
	alias, _, found := r.view.Aliases().Apply(r.request.URL)
	return found && !alias.IsPrefix()
}

// follow answers the request with an alias's target. Its errors do not name the target, which the
// audience may not know of.
func (r *resolution) follow(alias rules.Alias, target string) (Result, error) {
	result, err := r.at(target).resolve()
	switch {
	case errors.Is(err, ErrBlocked):
		return Result{}, fmt.Errorf("%s is %w", r.request.URL, ErrBlocked)
	case err != nil:
		return Result{}, err
	case result.IsError():
		return Result{}, ErrNotArchived
	}
	result.Matched = joinReasons("user-alias", result.Matched)
	shownAt := cmp.Or(result.Redirect, target)
	result.Redirect = ""
	if alias.IsPrefix() {
		result.Redirect = r.slashLike(shownAt)
	} else if result.hasRelativeLinks() && folderOf(shownAt) != folderOf(r.request.URL) {
		result.Base = cmp.Or(result.Base, shownAt)
	}
	return result, nil
}

// at returns a resolution of the same request at another URL.
func (r *resolution) at(url string) *resolution {
	request := r.request
	request.URL = url
	other := newResolution(r.ctx, r.view, request)
	other.via = append(slices.Clip(r.via), spellingOf(r.request.URL))
	return other
}

// slashLike returns the request's URL with the final slash of another, or "" if it has that already.
func (r *resolution) slashLike(other string) string {
	if !r.isGET() {
		return ""
	}
	return withSlash(r.request.URL, spellingOf(other).isDirectory())
}

func (r *Result) hasRelativeLinks() bool {
	return r.Status/100 == 3 || mediatype.IsPage(r.Capture.MIME) || r.Capture.MIME == "text/css"
}

func folderOf(url string) string {
	s := spellingOf(url)
	folder, _ := path.Split(s.path)
	return s.host + folder
}

func joinReasons(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "+" + second
}
