package export

import (
	"errors"
	"fmt"

	"revenant/index"
)

// eachMatch visits the hits of the query, but for private files. The messages come last.
func (e *exporter) eachMatch(visit func(*index.Hit) error) error {
	status, err := e.archive.Status(e.ctx)
	if err != nil {
		return err
	}
	if pending := status.TextPending; pending > 0 {
		e.reportNote("", "the search cannot see %d of the archive's captures, whose text is not indexed yet", pending)
	}
	if status.ListedSources > 0 {
		e.reportNote("", `the search leaves out the sources from an index, except for the sites that "revenant index-text" has named`)
	}
	text, err := e.queryWithDate()
	if err != nil {
		return err
	}
	list, err := e.archive.SearchAll(e.ctx, index.HitQuery{Text: text, Collection: e.Collection})
	if err != nil {
		return err
	}
	defer list.Close()
	isHandOver := e.Format == Mbox || e.Format == EML
	if ignored := list.Hints.Ignored(); isHandOver && len(ignored) > 0 {
		return fmt.Errorf("%w, so no mail was written. %s", index.ErrPartlyIgnored, ignored)
	}
	if list.Hint != "" {
		e.reportNote("", "%s", list.Hint)
	}
	for hit, err := range list.All {
		if err != nil {
			return err
		}
		if hit.Capture.Private && hit.Capture.Message == "" {
			e.report.PrivateFiles++
		} else if err := visit(&hit); err != nil {
			return err
		}
		e.progress(int64(list.Checked), int64(list.Candidates))
	}
	return nil
}

// queryWithDate returns the query, limited to what was captured by the date.
func (e *exporter) queryWithDate() (string, error) {
	date := e.Date.Digits()
	if date == "" {
		return e.Query, nil
	}
	first, err := e.archive.Search(e.ctx, index.SearchQuery{Text: e.Query, Limit: 1})
	if first.GoTo != "" { // The query is nothing but a URL, so it stands for that site.
		return "site:" + first.GoTo + " to:" + date, err
	}
	return e.Query + " to:" + date, err
}

// messageParts returns a message and its captures. It has none if it was removed or blocked meanwhile.
func (e *exporter) messageParts(id string) (index.Message, []index.Capture, error) {
	m, err := e.archive.Message(id)
	if errors.Is(err, index.ErrNoMessage) || errors.Is(err, index.ErrMessageBlocked) {
		return m, nil, nil
	}
	if err != nil {
		return m, nil, err
	}
	parts, err := e.archive.MessageCaptures(&m)
	return m, parts, err
}

func (w *warcWriter) writeMessage(id string) error {
	_, parts, err := w.messageParts(id)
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
