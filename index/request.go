package index

import (
	"context"
	"iter"

	"revenant/internal/source/records"
)

// A RecordedRequest is the request record that a crawler wrote beside a response.
type RecordedRequest = records.Request

// RecordedRequest returns the request that a capture answers, or nil if its source has none near it.
// The request is as it was recorded, so it may hold cookies and passwords, and name URLs that the view withholds.
func (v *View) RecordedRequest(ctx context.Context, c Capture) (*RecordedRequest, error) {
	return v.payloads.RecordedRequest(ctx, c)
}

// RecordedPageURLs returns the URLs that Browsertrix lists for its visit to a page, or nil if the source has no such
// list. last is the last capture with that WARC-Page-ID. The list may name URLs that the view withholds.
func (v *View) RecordedPageURLs(ctx context.Context, last Capture, pageID string) ([]string, error) {
	return v.payloads.RecordedPageURLs(ctx, last, pageID)
}

// InSourceOf yields the captures of the source that a capture came from, in the order in which they lie.
func (v *View) InSourceOf(ctx context.Context, c Capture) iter.Seq2[Capture, error] {
	return v.view.InSourceOf(ctx, &c)
}

// WithheldOrigins returns the origins of the pages that the view withholds in the source that a capture came from.
// They are for leaving things out, and never for showing.
func (v *View) WithheldOrigins(ctx context.Context, c Capture) (map[string]bool, error) {
	return v.view.WithheldOrigins(ctx, &c)
}

// Following yields the captures that lie after one in its source, up to a withheld page of the same origin.
func (v *View) Following(ctx context.Context, c Capture) iter.Seq2[Capture, error] {
	return v.view.Following(ctx, &c)
}

// FollowingInTime is Following for a source that may not be in the order of its crawl. It yields by time the
// captures that lie within 1,000 of the given one, and were not made before it.
func (v *View) FollowingInTime(ctx context.Context, c Capture) iter.Seq2[Capture, error] {
	return v.view.FollowingInTime(ctx, &c)
}
