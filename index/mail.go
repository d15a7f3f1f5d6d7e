package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/mailbox"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

var (
	// ErrNoMessage is returned for an id that no message has.
	ErrNoMessage = errors.New("there is no such message")
	// ErrMessageBlocked is returned for a message that a block withholds.
	ErrMessageBlocked = errors.New("the message is withheld by a block")
)

// A Message is one mail. All of it is private.
type Message struct {
	// ID stays the same when its source is reindexed, relocated, or added again at the same path.
	ID                         string
	Subject, From, To, Cc, Bcc string // decoded; a person is "Name <address>"
	Date                       time.Time
	GuessedDate                bool
	// Bag is the path of its mailbag, or else of the folder or bundle that it was added with.
	Bag, Folder string
	Attachments []Attachment
	Warnings    []string // what was guessed or is missing

	entry mailbox.Entry
}

// An Attachment is a file that came with a message.
type Attachment struct {
	Number    int    // its position in the message, from 1
	Name      string // holds no separator and no control character
	ContentID string
	Capture   Capture
}

// messageKey sorts past every URL key, and so out of the reach of Lookup. It names the message in
// blocks and in the text index, and the keys of the message's external resources start with it.
func messageKey(id string) string { return everyKey.To + id }

func enclosedKey(id, urlKey string) string { return messageKey(id) + " " + urlKey }

func (a *Archive) mailbox() mailbox.Mailbox { return mailbox.Mailbox{Store: a.store} }

// Message returns the message with an id.
func (a *Archive) Message(id string) (Message, error) {
	e, err := a.messageEntry(id)
	if err != nil {
		return Message{}, err
	}
	return a.message(&e)
}

func (a *Archive) messageEntry(id string) (mailbox.Entry, error) {
	if !mailbox.IsID(id) {
		return mailbox.Entry{}, ErrNoMessage
	}
	for e, err := range a.mailbox().WithID(id) {
		switch source, found := a.store.Source(e.Source); {
		case err != nil:
			return e, err
		case !found || !source.Visible():
		case a.blocked.Load().withholds(&e.Line):
			return mailbox.Entry{}, ErrMessageBlocked
		default:
			return e, nil
		}
	}
	return mailbox.Entry{}, ErrNoMessage
}

func (a *Archive) message(e *mailbox.Entry) (Message, error) {
	m := Message{
		ID: e.ID, Subject: e.Subject, From: e.From, To: e.To, Cc: e.Cc, Bcc: e.Bcc,
		Date: e.Date, GuessedDate: e.GuessedDate, Warnings: e.Warnings, entry: *e,
	}
	source, _ := a.store.Source(e.Source)
	m.Bag, m.Folder = placeOf(&source, &e.Line)
	for i, attached := range e.Attachments {
		c, found, err := a.captureAt(e.Spot(attached.Offset))
		if err != nil {
			return Message{}, err
		}
		if found && !a.blocked.Load().covers(c.Key) {
			m.Attachments = append(m.Attachments, Attachment{Number: i + 1, Name: attached.Name, ContentID: attached.ContentID, Capture: c})
		}
	}
	return m, nil
}

func (a *Archive) captureAt(spot captures.Spot) (c Capture, visible bool, err error) {
	row, found, err := a.store.At(spot)
	if !found || err != nil {
		return Capture{}, false, err
	}
	c, visible = a.capture(&row)
	return c, visible, nil
}

// openMailRecord returns a message's body or header. One that it lacks is empty.
func (a *Archive) openMailRecord(ctx context.Context, e *mailbox.Entry, offset int64) (io.ReadCloser, error) {
	if offset < 0 {
		return io.NopCloser(strings.NewReader("")), nil
	}
	c, found, err := a.captureAt(e.Spot(offset))
	if err == nil && !found {
		err = ErrNoMessage
	}
	if err != nil {
		return nil, err
	}
	response, err := a.Read(ctx, c)
	if err != nil {
		return nil, err
	}
	return response.Decoded()
}

// MessageHeader returns all of a message's header fields, decoded and in order of name.
func (a *Archive) MessageHeader(ctx context.Context, m *Message) ([]warc.Field, error) {
	if m.entry.Headers < 0 {
		return nil, nil
	}
	content, err := a.openMailRecord(ctx, &m.entry, m.entry.Headers)
	if err != nil {
		return nil, err
	}
	return readMailHeader(content)
}

// maxMessageBody leaves room for the images that are embedded in a body.
const maxMessageBody = 4 * letter.MaxBody

// MessageBody returns a message's body as HTML in UTF-8, which is as hostile as its sender. If
// address is not nil, it gives the URLs that replace the cid: URLs of attachments.
func (a *Archive) MessageBody(ctx context.Context, m *Message, address func(*Attachment) string) ([]byte, error) {
	content, err := a.openMailRecord(ctx, &m.entry, m.entry.Body)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	body, err := io.ReadAll(io.LimitReader(content, maxMessageBody))
	if err != nil {
		return nil, err
	}
	if len(body) == maxMessageBody {
		body = fmt.Appendf(body, `"><p>Only the first %d MiB of this message are shown.`, maxMessageBody>>20)
	}
	if body = letter.MendPlainText(body); address == nil {
		return body, nil
	}
	byID := map[string]*Attachment{}
	for i := range m.Attachments {
		byID[m.Attachments[i].ContentID] = &m.Attachments[i]
	}
	return letter.ReplaceContentIDs(body, func(id string) string {
		if attached := byID[id]; attached != nil {
			return address(attached)
		}
		return ""
	}), nil
}

// Enclosed returns what was captured of a URL together with a message, at the end of any
// redirects. Its status may be that of a refusal. Lookup never gives these captures.
func (a *Archive) Enclosed(m *Message, url string) (c Capture, found bool, err error) {
	const maxRedirects = 12
	for range maxRedirects {
		url, _, _ = strings.Cut(url, "#")
		if c, found, err = a.enclosedAt(m, url); !found || err != nil || c.Redirect == "" {
			break
		}
		url = urlkey.Resolve(c.URL, c.Redirect)
	}
	return c, found, err
}

// enclosedAt prefers the very URL to others with its key, and then a success.
func (a *Archive) enclosedAt(m *Message, url string) (best Capture, found bool, err error) {
	key := urlkey.Key(url)
	if a.blocked.Load().covers(key) {
		return Capture{}, false, nil
	}
	bestScore := -1
	for row, err := range a.store.Rows(captures.OneKey(enclosedKey(m.ID, key))) {
		if err != nil {
			return Capture{}, false, err
		}
		score := 0
		if row.URL == url {
			score += 2
		}
		if row.Status/100 == 2 {
			score++
		}
		if c, visible := a.capture(&row); visible && score > bestScore {
			best, bestScore = c, score
		}
	}
	return best, bestScore >= 0, nil
}

// MessageCaptures returns all of a message that is not blocked, in the order of a mail WARC: its
// body, its attachments, what was captured together with it, and its header.
func (a *Archive) MessageCaptures(m *Message) ([]Capture, error) {
	var all []Capture
	addOwn := func(offset int64) error {
		if offset < 0 {
			return nil
		}
		c, visible, err := a.captureAt(m.entry.Spot(offset))
		if visible {
			all = append(all, c)
		}
		return err
	}
	if err := addOwn(m.entry.Body); err != nil {
		return nil, err
	}
	for _, attached := range m.Attachments {
		all = append(all, attached.Capture)
	}
	for row, err := range a.store.Rows(captures.Range{From: enclosedKey(m.ID, ""), To: enclosedKey(m.ID, everyKey.To)}) {
		if err != nil {
			return nil, err
		}
		if c, visible := a.capture(&row); visible && !a.blocked.Load().covers(urlkey.Key(c.URL)) {
			all = append(all, c)
		}
	}
	err := addOwn(m.entry.Headers)
	return all, err
}
