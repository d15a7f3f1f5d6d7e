package index

import (
	"cmp"
	"context"
	"errors"

	"revenant/index/internal/text/ranking"
)

// The text phase ignores blocks, so that lifting one needs no indexing. The text and the links of
// a blocked page are therefore also filed under the URLs of its revisits, and are withheld here.

// A borrowerCheck keeps the revisits of blocked pages out of a search's total and facets.
type borrowerCheck struct {
	search  *search
	blocked *blockList
	met     int // documents whose lender is blocked; past maxChecks they are left out unchecked
}

func (b *borrowerCheck) allows(candidate *ranking.Candidate, lender string) bool {
	if !b.blocked.covers(lender) {
		return true
	}
	if b.met++; b.met > maxChecks {
		return false
	}
	c, _, err := b.search.captureOf(candidate) // Another URL may hold the same payload.
	b.search.err = cmp.Or(b.search.err, err)
	return c != nil
}

// isWithheld reports whether a capture is a revisit that, with the blocks in force, has no original.
func (a *Archive) isWithheld(ctx context.Context, c *Capture) (bool, error) {
	if !c.Revisit || len(a.blocked.Load().spans) == 0 {
		return false, nil
	}
	_, err := a.Original(ctx, *c)
	if errors.Is(err, ErrNoOriginal) {
		return true, nil
	}
	return false, err
}

// withheldPayloads says, of the payloads at a URL key, which have only withheld captures.
func (a *Archive) withheldPayloads(ctx context.Context, key string) (map[string]bool, error) {
	if len(a.blocked.Load().spans) == 0 {
		return nil, nil
	}
	withheld := map[string]bool{}
	for c, err := range a.Lookup(ctx, Query{Key: key}) {
		if err != nil {
			return nil, err
		}
		id := payloadID(&c.row, c.Collection)
		if soFar, seen := withheld[id]; soFar || !seen {
			if withheld[id], err = a.isWithheld(ctx, &c); err != nil {
				return nil, err
			}
		}
	}
	return withheld, nil
}
