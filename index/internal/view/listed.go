package view

import (
	"context"
	"errors"
	"net/http"

	"revenant/internal/rows"
	"revenant/internal/source/records"
)

// ErrWithheld is returned for a capture that the view does not show, or no longer does.
var ErrWithheld = errors.New("the capture has been removed or is withheld")

// An Inspection is what the record of a listed row has shown. A listed row is one from another tool's index.
type Inspection struct {
	Row rows.Row
	// Stored has the record as it lies in its file, unless it is large. It spares fetching the record again.
	Stored []byte
}

// An Inspector reads the record of a listed row, and checks it against the row.
type Inspector func(context.Context, *rows.Row) (Inspection, error)

// SetInspector must be called before any view is used on a store that may have listed rows.
func (g *Gate) SetInspector(inspect Inspector) {
	g.inspect = inspect
}

// IsUninspected reports whether all that is known of a capture is its line in another tool's index.
func IsUninspected(c *Capture) bool {
	return c.row.Flags.Has(rows.Listed) && !c.inspected
}

// AnswerNeedsRecord reports whether only a capture's record can tell its status or where it leads. An index
// does not say what a revisit refers to, and seldom has a redirect's target.
func AnswerNeedsRecord(c *Capture) bool {
	return IsUninspected(c) && (c.Revisit || c.Status/100 == 3 || c.Status == http.StatusPartialContent)
}

// Inspect returns a capture with what its record adds to its line in an index. Any other capture is
// returned as it is, and so is one whose record cannot be had.
func (v *View) Inspect(ctx context.Context, c Capture) (Capture, error) {
	if !IsUninspected(&c) {
		return c, nil
	}
	return v.inspect(ctx, c)
}

// inspect is a function of its own because its argument escapes to the heap.
func (v *View) inspect(ctx context.Context, c Capture) (Capture, error) {
	found, err := v.gate.inspect(ctx, &c.row)
	if err != nil {
		return c, err
	}
	source, _ := v.store.Source(c.row.Place.Source)
	// The record may show that it answers a log-in.
	shown, private := v.judge(&found.Row, &source)
	if !shown {
		return c, ErrWithheld
	}
	whole := describe(&found.Row, &source, private)
	whole.Length = c.Length
	whole.inspected = true
	whole.stored = found.Stored
	return whole, nil
}

// ProvesAbsent reports whether an error of Inspect means that no lookup should have found the capture.
func ProvesAbsent(err error) bool {
	return errors.Is(err, ErrWithheld) || errors.Is(err, records.ErrOfMessage)
}

// StoredBytes returns the record of a capture that Inspect has fetched and checked, or nil.
func StoredBytes(c *Capture) []byte {
	return c.stored
}
