package resolve

import (
	"context"
	"strings"

	"revenant/index/internal/view"
	"revenant/internal/rows"
)

// IsPassedOver reports whether a request without a date gets another capture in place of this one, because a later
// recovery has left its date out. An empty collection is all of them.
func IsPassedOver(ctx context.Context, v *view.View, c *view.Capture, collection string) (bool, error) {
	if view.RowOf(c).Recovery == nil {
		return false, nil
	}
	r := newResolution(ctx, v, Request{URL: c.URL, Collection: collection})
	shown, err := r.heedRecoveries(r.request.URL, &choice{found: true, capture: *c})
	if err != nil {
		return false, err
	}
	return shown.capture.Cursor() != c.Cursor(), nil
}

// heedRecoveries returns the capture to show in place of best, if a later recovery of the same page
// has left best's date out. Otherwise it returns best. A request that names a date is not affected,
// and nor is a capture that no recovery fetched.
func (r *resolution) heedRecoveries(url string, best *choice) (choice, error) {
	row := view.RowOf(&best.capture)
	if row.Recovery == nil || !r.request.Date.IsZero() || !r.isGET() {
		return *best, nil
	}
	for _, name := range view.RecoveredNames(url) {
		latest, err := r.latestDatedRecovery(name)
		if err != nil {
			return choice{}, err
		}
		if latest == nil {
			continue
		}
		if !latest.Overrules(row) {
			break
		}
		other, err := r.without(latest).chooseKey(name, r.key(name))
		// Under the page's other name, a redirect would only lead back here.
		if err != nil || other.found && other.condition <= Partial && (name == url || other.status/100 == 2) {
			return other, err
		}
	}
	return *best, nil
}

// latestDatedRecovery returns the last recovery with dates that fetched a URL, or nil if there was none.
func (r *resolution) latestDatedRecovery(url string) (latest *rows.Recovery, err error) {
	query := r.query()
	query.Key = r.key(url)
	path := func(url string) string { return strings.TrimSuffix(spellingOf(url).path, "/") }
	seen := 0
	for c, err := range r.view.Lookup(r.ctx, query) {
		seen++
		if err != nil || seen > walkLimit {
			return latest, err
		}
		recovery := view.RowOf(&c).Recovery
		if !recovery.HasDates() || path(c.URL) != path(url) {
			continue
		}
		if latest == nil || recovery.Fetched.After(latest.Fetched) {
			latest = recovery
		}
	}
	return latest, nil
}

// without returns a resolution that passes over the captures which a recovery overrules.
func (r *resolution) without(recovery *rows.Recovery) *resolution {
	other := *r
	accepts := r.accepts
	other.accepts = func(c view.Capture) (bool, error) {
		if recovery.Overrules(view.RowOf(&c)) {
			return false, nil
		}
		if accepts == nil {
			return true, nil
		}
		return accepts(c)
	}
	return &other
}
