package view

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"revenant/index/urlkey"
	"revenant/internal/rows"
	"revenant/internal/seq"
)

const (
	laterReach = 1000
	pageType   = "text/html"
)

// InSourceOf yields the captures of the source that a capture came from, in the order in which they lie.
func (v *View) InSourceOf(ctx context.Context, c *Capture) iter.Seq2[Capture, error] {
	return v.shownAmong(ctx, v.store.InSource(c.row.Place.Source), func(*rows.Row) bool { return false })
}

// WithheldOrigins returns the origins of the pages that are withheld in the source that a capture came from.
func (v *View) WithheldOrigins(ctx context.Context, c *Capture) (map[string]bool, error) {
	origins := map[string]bool{}
	for row, err := range v.store.InSource(c.row.Place.Source) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if row.MIME != pageType || row.Message != "" {
			continue
		}
		if _, visible := v.Capture(&row); !visible {
			origins[urlkey.Split(row.URL).Origin()] = true
		}
	}
	return origins, nil
}

// Following yields the captures that lie after one in its source. It ends at a withheld page of the same origin,
// since what that page loaded could not be told from what the given one did.
func (v *View) Following(ctx context.Context, c *Capture) iter.Seq2[Capture, error] {
	return v.shownAmong(ctx, v.store.Following(c.row.Place.Location), isPageBeside(c))
}

// FollowingInTime is Following for a source that may not be in the order of its crawl. It yields by time the captures
// that lie within laterReach rows of the given one, and were not made before it.
func (v *View) FollowingInTime(ctx context.Context, c *Capture) iter.Seq2[Capture, error] {
	return v.shownAmong(ctx, seq.Of(func(emit func(rows.Row) error) error {
		after, err := madeSince(v.store.Following(c.row.Place.Location), c)
		if err != nil {
			return err
		}
		before, err := madeSince(v.store.Preceding(c.row.Place.Location), c)
		if err != nil {
			return err
		}
		// A page from the same second that lies before it was most likely visited before it.
		before = slices.DeleteFunc(before, func(row rows.Row) bool { return row.MIME == pageType && row.Time.Equal(c.Time) })
		later := slices.Concat(after, before)
		slices.SortStableFunc(later, func(a, b rows.Row) int { return a.Time.Compare(b.Time) })
		for _, row := range later {
			if err := emit(row); err != nil {
				return err
			}
		}
		return nil
	}), isPageBeside(c))
}

// madeSince returns those of the first laterReach rows that are not older than a capture.
func madeSince(stored iter.Seq2[rows.Row, error], c *Capture) (later []rows.Row, _ error) {
	seen := 0
	for row, err := range stored {
		seen++
		if err != nil || seen > laterReach {
			return later, err
		}
		if !row.Time.Before(c.Time) {
			later = append(later, row)
		}
	}
	return later, nil
}

// isPageBeside returns a test for the pages that have a capture's origin.
func isPageBeside(c *Capture) func(*rows.Row) bool {
	origin := urlkey.Split(c.URL).Origin()
	return func(row *rows.Row) bool { return row.MIME == pageType && urlkey.Split(row.URL).Origin() == origin }
}

// shownAmong yields the rows that the audience may see, other than mail. It ends at a withheld row for which
// isEnd is true.
func (v *View) shownAmong(ctx context.Context, stored iter.Seq2[rows.Row, error], isEnd func(*rows.Row) bool) iter.Seq2[Capture, error] {
	return seq.Of(func(emit func(Capture) error) error {
		for row, err := range stored {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			c, visible := v.Capture(&row)
			if !visible && isEnd(&row) {
				return nil
			}
			if !visible || row.Message != "" {
				continue
			}
			if err := emit(c); err != nil {
				return err
			}
		}
		return nil
	})
}
