package view

import (
	"context"

	"revenant/index/internal/captures"
	"revenant/index/urlkey"
	"revenant/internal/rows"
)

// OverruledKeys returns the URL keys that have a capture which a later recovery with dates may overrule.
// The result is the same for every audience, so it may only decide which captures get a closer look.
func (v *View) OverruledKeys(ctx context.Context) ([]urlkey.Span, error) {
	return v.gate.overruled.Get(v, "", func() ([]urlkey.Span, error) { return v.findOverruled(ctx) })
}

func (v *View) findOverruled(ctx context.Context) ([]urlkey.Span, error) {
	var recoveries []uint32
	v.store.EachVisible(func(source *captures.Source, counts captures.Counts) {
		if counts.DatedRecoveries > 0 {
			recoveries = append(recoveries, source.ID)
		}
	})
	var keys []urlkey.Span
	for _, source := range recoveries {
		for row, err := range v.store.InSource(source) {
			if err != nil {
				return nil, err
			}
			overruled, err := v.keysOverruledBy(&row)
			if err != nil {
				return nil, err
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			keys = append(keys, overruled...)
		}
	}
	return disjoint(keys), nil
}

// keysOverruledBy returns the keys of a row's page under which its recovery overrules another.
func (v *View) keysOverruledBy(row *rows.Row) (keys []urlkey.Span, err error) {
	if !row.Recovery.HasDates() {
		return nil, nil
	}
	for _, name := range RecoveredNames(row.URL) {
		key := urlkey.Key(name)
		for other, err := range v.store.Rows(captures.OneKey(key)) {
			if err != nil {
				return nil, err
			}
			if row.Recovery.Overrules(&other) {
				keys = append(keys, spanOfKey(key))
				break
			}
		}
	}
	return keys, nil
}

// RecoveredNames returns a URL, and the others under which a recovery may have fetched the same page. Those are a
// directory's index files, or an index file's directory.
func RecoveredNames(url string) []string {
	switch directory, files := urlkey.IndexNames(url); directory {
	case "":
		return []string{url}
	case url:
		return append([]string{url}, files...)
	default:
		return []string{url, directory}
	}
}
