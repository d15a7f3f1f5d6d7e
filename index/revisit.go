package index

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/period"
)

// ErrNoOriginal is returned for a revisit whose payload is in no source that was added.
var ErrNoOriginal = errors.New("the capture is a revisit, and the record that holds its content has not been added, or is withheld")

// Original returns the capture that holds c's payload, which is c itself unless it is a revisit.
// A revisit never borrows a private or blocked payload.
func (a *Archive) Original(ctx context.Context, c Capture) (Capture, error) {
	return a.original(ctx, c, a.blocked.Load())
}

func (a *Archive) original(ctx context.Context, c Capture, blocks *blockList) (Capture, error) {
	if !c.Revisit {
		return c, nil
	}
	return a.findOriginal(ctx, c, blocks)
}

// findOriginal is apart because its argument goes on the heap, which other captures are spared.
func (a *Archive) findOriginal(ctx context.Context, c Capture, blocks *blockList) (Capture, error) {
	for _, candidates := range a.originalCandidates(&c.row) {
		for row, err := range candidates {
			if err := errors.Join(err, ctx.Err()); err != nil {
				return Capture{}, err
			}
			if original, ok := a.lender(&row, blocks); ok && couldBeOriginal(&c.row, &row) {
				return original, nil
			}
		}
	}
	if isDigestOfNothing(c.row.Digest) && !c.row.Flags.Has(captures.NotModified) && c.Status != 0 {
		c.Revisit = false // Its own record says all there is: a header, and no payload.
		return c, nil
	}
	return Capture{}, fmt.Errorf("%s at %s: %w", c.URL, period.Timestamp(c.Time), ErrNoOriginal)
}

// originalCandidates lists where to look for a revisit's original, the surest place first.
func (a *Archive) originalCandidates(revisit *captures.Row) []iter.Seq2[captures.Row, error] {
	var places []iter.Seq2[captures.Row, error]
	refers, key := revisit.Refers, revisit.OriginalKey()
	if !refers.Time.IsZero() {
		second := period.At(refers.Time)
		named := captures.OneKey(key)
		named.Start, named.End = second.Start, second.End
		places = append(places, a.store.Rows(named))
	}
	places = append(places, a.store.WithRecordID(refers.RecordID))
	if namesPayload(revisit) {
		places = append(places, a.holders(key, revisit))
	}
	return append(places, a.earlierCaptures(key, revisit, -1, func(row *captures.Row) bool {
		return row.Status/100 == 2 || row.Status == revisit.Status && row.Status != http.StatusNotModified
	}))
}

func hasDigest(d captures.Digest) func(*captures.Row) bool {
	return func(row *captures.Row) bool { return row.Digest == d }
}

// earlierCaptures looks back from a revisit over at most limit captures of a key, or all if limit
// is negative. An earlier revisit with a payload of its own gives way to the holders of that payload.
func (a *Archive) earlierCaptures(key string, revisit *captures.Row, limit int, suits func(*captures.Row) bool) iter.Seq2[captures.Row, error] {
	return func(yield func(captures.Row, error) bool) {
		earlier := captures.OneKey(key)
		earlier.End, earlier.Reverse = revisit.Time.Add(time.Second), true
		left := limit
		for row, err := range a.store.Rows(earlier) {
			if left == 0 {
				return
			}
			left--
			if err != nil || !row.Flags.Has(captures.Revisit) {
				if (err != nil || suits(&row)) && !yield(row, err) {
					return
				}
				continue
			}
			if namesPayload(revisit) || !namesPayload(&row) {
				continue
			}
			for holder, err := range a.holders(key, &row) {
				if !yield(holder, err) {
					return
				}
			}
		}
	}
}

// holders yields the captures with a revisit's digest. The URL's own recent ones come first, since
// their headers suit it best.
func (a *Archive) holders(key string, revisit *captures.Row) iter.Seq2[captures.Row, error] {
	return func(yield func(captures.Row, error) bool) {
		for row, err := range a.earlierCaptures(key, revisit, 8, hasDigest(revisit.Digest)) {
			if !yield(row, err) {
				return
			}
		}
		a.store.WithDigest(revisit.Digest)(yield)
	}
}

// lender describes a row whose payload other captures may use.
func (a *Archive) lender(row *captures.Row, blocks *blockList) (Capture, bool) {
	if row.Flags.Has(captures.Revisit|captures.Private) || blocks.covers(row.Key) {
		return Capture{}, false
	}
	return a.capture(row)
}

// couldBeOriginal is false when the digests show that the payloads differ.
func couldBeOriginal(revisit, row *captures.Row) bool {
	return !namesPayload(revisit) || revisit.Flags.Has(captures.NotModified) ||
		revisit.Digest.Algorithm != row.Digest.Algorithm || revisit.Digest == row.Digest
}

// namesPayload reports whether a revisit's digest can be taken for that of its original. One for
// a 304 may be the digest of that empty answer.
func namesPayload(revisit *captures.Row) bool {
	return revisit.Digest.Sum != "" && (!revisit.Flags.Has(captures.NotModified) || !isDigestOfNothing(revisit.Digest))
}

var emptySHA1, emptySHA256 = sha1.Sum(nil), sha256.Sum256(nil)

func isDigestOfNothing(d captures.Digest) bool {
	return d.Sum == string(emptySHA1[:]) || d.Sum == string(emptySHA256[:])
}
