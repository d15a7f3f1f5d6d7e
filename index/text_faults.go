package index

import (
	"context"
	"errors"
	"iter"

	"revenant/index/internal/text/ledger"
	"revenant/index/period"
)

// TextProblems yields, by URL, the documents that Status counts as unreadable or cut, but for
// those that are blocked.
func (a *Archive) TextProblems(ctx context.Context) iter.Seq2[Problem, error] {
	return findings(func(emit func(Problem) error) error {
		for reason, err := range a.text.ledger.Reasons() {
			if err != nil {
				return err
			}
			key, _ := ledger.SplitID(reason.Payload)
			for row, err := range a.rowsOfPage(key) {
				if err := errors.Join(err, ctx.Err()); err != nil {
					return err
				}
				c, visible := a.capture(&row)
				if !visible || a.blocked.Load().covers(key) || payloadID(&row, c.Collection) != reason.Payload {
					continue
				}
				message := c.URL + " at " + period.Timestamp(c.Time) + ": " + reason.Text
				if err := emit(Problem{Path: c.Source, Offset: -1, Message: message}); err != nil {
					return err
				}
				break
			}
		}
		return nil
	})
}
