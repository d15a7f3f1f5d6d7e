package export

import (
	"errors"

	"revenant/index"
)

// hitsAtOnce is the size of each page of search results.
const hitsAtOnce = 1000

// writeMatches writes the captures that a search finds, and then its messages.
func (w *warcWriter) writeMatches() error {
	status, err := w.archive.Status(w.ctx)
	if err != nil {
		return err
	}
	if pending := status.TextPending; pending > 0 {
		w.reportNote("", "the search cannot see %d of the archive's captures, whose text is not indexed yet", pending)
	}
	first, err := w.archive.Search(w.ctx, index.SearchQuery{Text: w.Query, Limit: 1})
	if err != nil {
		return err
	}
	text := w.Query
	if first.GoTo != "" { // The query is nothing but a URL, so it stands for that site.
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

// writeHits writes the hits on every page of a search. Search shows similar pages as one hit, so
// each such group is fetched with a further search, for which isMain is false.
func (w *warcWriter) writeHits(text string, isMain bool) error {
	query := index.SearchQuery{Text: text, Limit: hitsAtOnce, Collection: w.Collection}
	for {
		results, err := w.archive.Search(w.ctx, query)
		if err != nil {
			return err
		}
		if isMain && query.Offset == 0 && results.Hint != "" {
			w.reportNote("", "%s", results.Hint)
		}
		for i := range results.Hits {
			hit := &results.Hits[i]
			if err := w.writeHit(&hit.Capture); err != nil {
				return err
			}
			query.Offset++
			if !isMain {
				continue
			}
			if hit.Similar > 0 {
				if err := w.writeHits(text+" "+hit.SimilarFilter, false); err != nil {
					return err
				}
			}
			w.progress(int64(query.Offset), int64(results.Total))
		}
		if len(results.Hits) == hitsAtOnce {
			continue
		}
		if query.Offset < results.Total {
			w.reportDamage("", "the search lists only %d of about %d matches: export it in parts, with site:, from: or to:",
				query.Offset, results.Total)
		}
		return nil
	}
}

// writeHit writes a public capture at once, and keeps a message for writeMessages.
func (w *warcWriter) writeHit(c *index.Capture) error {
	if c.Message != "" {
		return w.tables.Put(messageTable+c.Message, nil)
	}
	if c.Private {
		w.report.PrivateFiles++
		return nil
	}
	_, err := w.writeOnce(*c)
	return w.leaveOut(c, err)
}

// writeMessages writes the messages that matched. It must come last, because a reader takes the
// records that follow a message's body for parts of that message.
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
		if i == 0 && err != nil {
			// Without the message's first record, the others would be read as public pages.
			return w.leaveOut(&part, err)
		}
		if i == 0 {
			w.report.Messages++
		}
		if err := w.leaveOut(&part, err); err != nil {
			return err
		}
	}
	return nil
}
