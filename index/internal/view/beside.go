package view

import (
	"cmp"
	"context"
	"iter"

	"revenant/index/urlkey"
	"revenant/internal/rows"
	"revenant/internal/seq"
)

// InSourceOf yields the captures of the source that a capture came from, in the order in which they lie.
func (v *View) InSourceOf(ctx context.Context, c *Capture) iter.Seq2[Capture, error] {
	return v.shownAmong(ctx, v.store.InSource(c.row.Place.Source), func(*rows.Row) bool { return false })
}

// Following yields the captures that lie after one in its source. It ends at a withheld page of the same origin,
// since what that page loaded could not be told from what the given one did.
func (v *View) Following(ctx context.Context, c *Capture) iter.Seq2[Capture, error] {
	origin := urlkey.Split(c.URL).Origin()
	return v.shownAmong(ctx, v.store.Following(c.row.Place.Location), func(withheld *rows.Row) bool {
		return withheld.MIME == "text/html" && urlkey.Split(withheld.URL).Origin() == origin
	})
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
