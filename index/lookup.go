package index

import (
	"context"
	"encoding/base64"
	"errors"
	"iter"
	"slices"

	"revenant/index/internal/captures"
	"revenant/index/period"
	"revenant/index/urlkey"
)

// ErrBadCursor is returned for a Query.After that Capture.Cursor did not make.
var ErrBadCursor = errors.New("that is not a position in the index")

// A Query selects captures. The zero Query selects all that are not private.
type Query struct {
	URL   string
	Match urlkey.Match
	// Key selects exactly one URL key, in place of URL and Match.
	Key string
	// Spans selects ranges of keys, sorted and disjoint, in place of URL and Match.
	Spans []urlkey.Span

	Period     period.Period
	Collection string // empty for all
	Private    bool   // include private captures

	Reverse bool
	After   string // a Capture.Cursor: the results begin past it
	FromKey string // leaves out the keys that sort before this one
}

// Lookup yields captures by key and then by time. Blocked ones are never among them. For a
// single URL, starting at a Period costs the same however many captures lie outside it.
func (a *Archive) Lookup(ctx context.Context, q Query) iter.Seq2[Capture, error] {
	return func(yield func(Capture, error) bool) {
		ranges, err := a.ranges(q)
		if err != nil {
			yield(Capture{}, err)
			return
		}
		for _, r := range ranges {
			for row, err := range a.store.Rows(r) {
				if err == nil {
					err = ctx.Err()
				}
				if err != nil {
					yield(Capture{}, err)
					return
				}
				if c, visible := a.capture(&row); visible && q.accepts(&c) && !a.blocked.Load().withholdsPart(&row) && !yield(c, nil) {
					return
				}
			}
		}
	}
}

func (q *Query) accepts(c *Capture) bool {
	return q.Period.Contains(c.Time) && (q.Private || !c.Private) && (q.Collection == "" || q.Collection == c.Collection)
}

// everyKey ends past any key, since keys are ASCII. Beyond it lies what is served only with its mail.
var everyKey = urlkey.Span{To: "\xff"}

func (q *Query) spans() []urlkey.Span {
	switch {
	case q.Spans != nil:
		return q.Spans
	case q.Key != "":
		return []urlkey.Span{spanOfKey(q.Key)}
	case q.URL == "":
		return []urlkey.Span{everyKey}
	case q.Match == urlkey.Exact:
		return []urlkey.Span{spanOfKey(urlkey.Key(q.URL))}
	default:
		return urlkey.Spans(q.URL, q.Match)
	}
}

func spanOfKey(key string) urlkey.Span {
	r := captures.OneKey(key)
	return urlkey.Span{From: r.From, To: r.To}
}

// ranges returns the parts of the index that a query covers, less those that are blocked.
func (a *Archive) ranges(q Query) ([]captures.Range, error) {
	after, err := base64.RawURLEncoding.DecodeString(q.After)
	if err != nil {
		return nil, ErrBadCursor
	}
	var ranges []captures.Range
	for _, asked := range q.spans() {
		asked.From, asked.To = max(asked.From, q.FromKey), min(asked.To, everyKey.To)
		for span := range a.blocked.Load().allowed(asked) {
			ranges = append(ranges, captures.Range{
				From: span.From, To: span.To, Start: q.Period.Start, End: q.Period.End,
				Reverse: q.Reverse, After: string(after),
			})
		}
	}
	if q.Reverse {
		slices.Reverse(ranges)
	}
	return ranges, nil
}

// Alias returns the URL of a recovered file that links may also know as url, such as the name
// that a tool saved it under. An empty collection is all of them.
func (a *Archive) Alias(url, collection string) (target string, found bool, err error) {
	q := Query{Collection: collection}
	for row, err := range a.store.WithAlias(urlkey.Key(url)) {
		if err != nil {
			return "", false, err
		}
		if c, ok := a.capture(&row); ok && !a.blocked.Load().covers(c.Key) && q.accepts(&c) {
			return c.URL, true, nil
		}
	}
	return "", false, nil
}
