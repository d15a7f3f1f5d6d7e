package export

import (
	"errors"

	"revenant/index"
)

const hitsAtOnce = 1000

// writeMatches writes the captures that a search finds, and then its messages.
func (w *warcWriter) writeMatches() error {
	if pending := w.archive.Status().TextPending; pending > 0 {
		w.problem("", false, "the search cannot see %d of the archive's captures, whose text is not indexed yet", pending)
	}
	first, err := w.archive.Search(w.ctx, index.SearchQuery{Text: w.Query, Limit: 1, Private: true})
	if err != nil {
		return err
	}
	text := w.Query
	if first.GoTo != "" { // Only a URL alone is taken for one.
		text = "site:" + first.GoTo
	}
	if date := w.Date.Digits(); date != "" {
		text += " to:" + date
	}
	if err := w.writeHits(text, true); err != nil {
		return err
	}
	return w.writeMessages()
}

// writeHits goes through every page of a search, and through the hits that it folds into one.
func (w *warcWriter) writeHits(text string, isWhole bool) error {
	query := index.SearchQuery{Text: text, Limit: hitsAtOnce, Collection: w.Collection, Private: true}
	for {
		results, err := w.archive.Search(w.ctx, query)
		if err != nil {
			return err
		}
		if isWhole && query.Offset == 0 && results.Hint != "" {
			w.problem("", false, "%s", results.Hint)
		}
		for i := range results.Hits {
			hit := &results.Hits[i]
			err := w.writeHit(&hit.Capture)
			if err == nil && isWhole && hit.Similar > 0 {
				err = w.writeHits(text+" "+hit.SimilarFilter, false)
			}
			if err != nil {
				return err
			}
			if query.Offset++; isWhole {
				w.progress(int64(query.Offset), int64(results.Total))
			}
		}
		if len(results.Hits) == hitsAtOnce {
			continue
		}
		if query.Offset < results.Total {
			w.problem("", true, "the search lists only %d of about %d matches: export it in parts, with site:, from: or to:", query.Offset, results.Total)
		}
		return nil
	}
}

func (w *warcWriter) writeHit(c *index.Capture) error {
	if c.Message != "" {
		return w.tables.Put(messageTable+c.Message, nil)
	}
	_, err := w.writeOnce(*c)
	return w.leaveOut(c, err)
}

// writeMessages comes last, since a reader takes what follows a message's body for part of it.
func (w *warcWriter) writeMessages() error {
	for row, err := range w.tables.Under(messageTable) {
		if err != nil {
			return err
		}
		if err := w.writeMessage(row.Key[1:]); err != nil {
			return err
		}
		w.progress(w.report.Written, 0)
	}
	return nil
}

func (w *warcWriter) writeMessage(id string) error {
	m, err := w.archive.Message(id)
	if errors.Is(err, index.ErrNoMessage) || errors.Is(err, index.ErrMessageBlocked) {
		return nil // It was removed or blocked meanwhile.
	}
	if err != nil {
		return err
	}
	parts, err := w.archive.MessageCaptures(&m)
	if err != nil {
		return err
	}
	for i, part := range parts {
		_, err := w.writeResponse(part)
		if err == nil && i == 0 {
			w.report.Messages++
		}
		// Without its first record, the others would be read as public pages.
		if failure := w.leaveOut(&part, err); failure != nil || err != nil && i == 0 {
			return failure
		}
	}
	return nil
}
