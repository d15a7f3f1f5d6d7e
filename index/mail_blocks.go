package index

import (
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/mailbox"
	"revenant/index/urlkey"
)

// MessageIDs returns the ids that a text stands for, whether or not they are blocked: itself if
// it is the id of a message or of a block, or else those of the messages with that Message-ID.
// It fails with ErrNoMessage for a text that names no message and cannot be a URL either.
func (a *Archive) MessageIDs(typed string) (ids []string, err error) {
	typed = strings.TrimSpace(typed)
	messageID, candidates := strings.Trim(typed, "<>"), a.mailbox().Mentioning(strings.Trim(typed, "<>"))
	lower := strings.ToLower(typed)
	if mailbox.IsID(lower) {
		if a.blocked.Load().covers(messageKey(lower)) {
			return []string{lower}, nil
		}
		candidates = a.mailbox().WithID(lower)
	}
	for e, err := range candidates {
		if err != nil {
			return nil, err
		}
		if source, found := a.store.Source(e.Source); found && source.Visible() && (e.ID == lower || e.MessageID == messageID) {
			ids = append(ids, e.ID)
		}
	}
	host, _, _ := strings.Cut(typed, "/")
	if ids == nil && (mailbox.IsID(lower) || strings.Contains(host, "@") && !strings.Contains(host, ":")) {
		return nil, ErrNoMessage
	}
	return ids, nil
}

// messageSpan covers a message and its identical copies, wherever they are found.
func messageSpan(id string) urlkey.Span {
	start := messageKey(id[:mailbox.ContentLength])
	return urlkey.Span{From: start, To: start + everyKey.To}
}

// withholds reports whether a message is blocked, by its id or by the URL of its body.
func (l *blockList) withholds(m *mailbox.Line) bool {
	return len(l.spans) > 0 && (l.covers(messageKey(m.ID)) || l.covers(m.Key))
}

// withholdsPart reports whether a capture is part of a message that is blocked by its id.
func (l *blockList) withholdsPart(row *captures.Row) bool {
	return row.Message != "" && l.covers(messageKey(row.Message))
}

// isWithheldMail reports whether a URL has captures, and all are parts of blocked messages.
func (a *Archive) isWithheldMail(url string) (withheld bool) {
	if _, _, own := letter.SplitURI(url); !own {
		return false
	}
	for row, err := range a.store.Rows(captures.OneKey(urlkey.Key(url))) {
		if err != nil || !a.blocked.Load().withholdsPart(&row) { // Whoever looks it up meets the error.
			return false
		}
		withheld = true
	}
	return withheld
}

// countOwnCaptures counts the bodies, headers and attachments that a block on an id covers.
func (a *Archive) countOwnCaptures(id string) (count int64, err error) {
	for e, err := range a.mailbox().WithID(id[:mailbox.ContentLength]) {
		if err != nil {
			return 0, err
		}
		if source, found := a.store.Source(e.Source); found && source.Visible() {
			count += int64(len(e.Attachments)) + min(e.Body+1, 1) + min(e.Headers+1, 1)
		}
	}
	return count, nil
}

// mayCoverMailURLs reports whether any block lies among the URIs that messages have.
func (l *blockList) mayCoverMailURLs() bool {
	for _, start := range []string{"mailto:", "mailbag)"} {
		if rest := l.from(start); len(rest) > 0 && rest[0].From < start+everyKey.To {
			return true
		}
	}
	return false
}
