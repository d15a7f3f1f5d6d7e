package resolve

import (
	"context"

	"revenant/index/internal/view"
	"revenant/internal/rows"
)

// mostInspections bounds the records that are fetched to choose among the captures of one key.
const mostInspections = 20

// ToRead is Resolve for a caller that will read the capture. One that came from another tool's index is
// fetched at once, so that what only its record shows counts in the choice. Reading it then fetches nothing.
func ToRead(ctx context.Context, v *view.View, request Request, read RequestReader) (Result, error) {
	r := newResolution(ctx, v, request)
	r.willRead = true
	r.compareBodies(read)
	return r.resolve()
}

// chooseKey returns the best capture of a key. If that is known only from an index, and its record matters, the
// choice is made again with the record. So only captures that would win are fetched.
func (r *resolution) chooseKey(url, key string) (choice, error) {
	for left := mostInspections; ; left-- {
		best, err := r.chooseAmongKnown(url, key)
		needsRecord := view.AnswerNeedsRecord(&best.capture) || r.willRead && view.IsUninspected(&best.capture)
		location := view.RowOf(&best.capture).Place.Location
		if _, wasTried := r.inspected[location]; err != nil || !needsRecord || wasTried || left == 0 {
			return best, err
		}
		// A capture whose record cannot be had stays the choice, and reading it gives the reason.
		whole, err := r.view.Inspect(r.ctx, best.capture)
		if view.ProvesAbsent(err) {
			whole = view.Capture{}
		}
		if r.inspected == nil {
			r.inspected = map[rows.Location]view.Capture{}
		}
		r.inspected[location] = whole
	}
}

// recall replaces a listed capture by what its record has shown. It returns false for one that has proved
// to answer another request, or to be hidden.
func (r *resolution) recall(c *view.Capture) bool {
	if !view.IsUninspected(c) {
		return true
	}
	whole, found := r.inspected[view.RowOf(c).Place.Location]
	if !found {
		return true
	}
	if whole.Key == "" {
		return false
	}
	answersOther := whole.NotGET && !c.NotGET
	*c = whole
	return !answersOther
}
