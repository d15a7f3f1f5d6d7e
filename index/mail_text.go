package index

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/mailbox"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ledger"
	"revenant/index/internal/text/query"
	"revenant/index/internal/text/shards"
	"revenant/index/internal/text/words"
)

// A message is one search document, under its messageKey, since its URIs need not be unique. The
// ledger keeps its text: the body, then attachmentMark, then the attachments' names and text.
const (
	attachmentMark = "\n\n"
	attachmentTag  = hasTag + "attachment"
)

// embeddedData matches the bulk of an embedded image, which must not use up the limit on markup.
var embeddedData = regexp.MustCompile(`;base64,[A-Za-z0-9+/]+`)

// prepareMessage is prepare for one of a message's captures. The one that opens it stands for all.
func (t *textIndex) prepareMessage(ctx context.Context, c Capture) *textItem {
	item := &textItem{capture: c, kind: extract.Mail}
	if !c.row.Flags.Has(captures.OpensMail) {
		return item
	}
	item.capture.Key, item.capture.URL = c.row.PageKey(), ""
	item.payload = ledger.Payload{ID: payloadID(&c.row, c.Collection), Generation: t.state.Load().Generation}
	if item.outcome, item.err = t.analyseMessage(ctx, item); item.err != nil {
		item.outcome = unreached
	}
	return item
}

func (t *textIndex) analyseMessage(ctx context.Context, item *textItem) (outcome, error) {
	if isKnown, err := t.knows(item); isKnown || err != nil {
		return known, err
	}
	a, c := t.archive, &item.capture
	e, found, err := a.mailbox().Entry(mailbox.Ref{ID: c.Message, Source: c.row.Place.Source})
	if !found || err != nil {
		return notAPage, err
	}
	body, err := a.bodyText(ctx, &Message{entry: e}, false)
	if err != nil {
		return notAPage, err
	}
	attached, err := a.attachedText(ctx, &e, item, body.Cut)
	if err != nil {
		return notAPage, err
	}
	item.title, item.body = e.Subject, body.Body+attachmentMark+attached
	item.payload.Document = ledger.PageOf(c.Key, c.Collection).ID(item.title, item.body)
	fields := mailFields(&e)
	item.terms = shards.NewDocument(item.title, item.body, fields[query.Sender]+"\n"+fields[query.Recipient])
	if item.terms.Tags = tagsOf(c, extract.Mail, ""); len(e.Attachments) > 0 {
		item.terms.Tags = append(item.terms.Tags, attachmentTag)
	}
	for name, text := range fields {
		item.terms.AddField(name, text)
	}
	return fresh, nil
}

func mailFields(e *mailbox.Entry) map[string]string {
	return map[string]string{query.Sender: e.From, query.Recipient: e.To + "\n" + e.Cc + "\n" + e.Bcc, query.Subject: e.Subject}
}

// MessageText returns the readable text of a message's body, with a line for each block.
func (a *Archive) MessageText(ctx context.Context, m *Message) (string, error) {
	document, err := a.bodyText(ctx, m, true)
	return document.Body, err
}

// bodyText keeps the lines of plain text only if asked, since a phrase may run over two.
func (a *Archive) bodyText(ctx context.Context, m *Message, keepLines bool) (extract.Document, error) {
	body, err := a.MessageBody(ctx, m, nil)
	if err != nil {
		return extract.Document{}, err
	}
	if keepLines {
		body = letter.BreakPlainLines(body)
	}
	if len(body) > extract.MaxMarkup {
		body = embeddedData.ReplaceAll(body, nil)
	}
	return extract.Text(ctx, extract.HTML, body[:min(len(body), extract.MaxMarkup+1)], "text/html; charset=utf-8")
}

// attachedText returns the names and the text of a message's attachments, and gives the item any fault.
func (a *Archive) attachedText(ctx context.Context, e *mailbox.Entry, item *textItem, cut bool) (string, error) {
	var text strings.Builder
	for _, attached := range e.Attachments {
		text.WriteString(attached.Name + "\n")
		c, visible, err := a.captureAt(e.Spot(attached.Offset))
		if err != nil {
			return "", err
		}
		if !visible || text.Len() > extract.MaxText {
			cut = true
			continue
		}
		found, err := a.attachmentContent(ctx, &c, attached.Name)
		if err != nil {
			return "", err
		}
		if cut = cut || found.Cut; found.fault != nil {
			item.payload.Fault, item.reason = ledger.Unreadable, fmt.Sprintf("not all the text of its attachment %q could be read: %v", attached.Name, found.fault)
		}
		for _, piece := range []string{found.Title, found.Body} {
			if piece != "" {
				text.WriteString(piece + "\n")
			}
		}
	}
	if cut && item.payload.Fault == ledger.NoFault {
		item.payload.Fault, item.reason = ledger.Cut, "it is so long that only the beginning of its text is searched"
	}
	return text.String(), nil
}

func (a *Archive) attachmentContent(ctx context.Context, c *Capture, name string) (content, error) {
	if c.MIME == "message/rfc822" || strings.HasSuffix(strings.ToLower(name), ".eml") {
		return a.forwardedContent(ctx, c)
	}
	return a.readContent(ctx, c, c, false)
}

// searchMail is Mail for a query that has text.
func (a *Archive) searchMail(ctx context.Context, q *MailQuery) (MailResults, error) {
	found, err := a.Search(ctx, SearchQuery{
		Text: q.Text, Limit: q.Limit, Offset: q.Offset, Sort: NewestFirst, Collection: q.Collection, Private: true, mail: q,
	})
	results := MailResults{Total: found.Total, TotalExact: found.TotalExact, Hint: found.Hint}
	for _, hit := range found.Hits {
		err = cmp.Or(err, a.addMessage(&results, hit.Capture.Message))
	}
	return results, err
}

// allowsMessage applies to a match what the text index does not know: folders, blocks by URL,
// and whether a message is superseded.
func (s *search) allowsMessage(key string, blocks *blockList) bool {
	id, isMessage := strings.CutPrefix(key, messageKey(""))
	if !isMessage {
		return true
	}
	if s.superseded == nil && s.err == nil {
		s.superseded, s.err = s.archive.supersededMail()
	}
	if s.superseded[id] {
		return false
	}
	q := s.asked.mail
	if (q == nil || q.Bag+q.Folder == "") && !blocks.mayCoverMailURLs() {
		return true
	}
	e, err := s.archive.messageEntry(id)
	if err != nil && !isMessageGone(err) {
		s.err = err
	}
	source, _ := s.archive.store.Source(e.Source)
	return err == nil && (q == nil || q.selects(new(folderOf(&source, &e.Line))))
}

// A messageHit is what a search needs to judge and show a message.
type messageHit struct {
	Message
	fields map[string]*words.Text
}

// messageOf is captureOf for a message.
func (s *search) messageOf(key string) (_, original *Capture, err error) {
	m, err := s.archive.Message(strings.TrimPrefix(key, messageKey("")))
	if err != nil {
		if isMessageGone(err) {
			err = nil
		}
		return nil, nil, err
	}
	c, visible, err := s.archive.captureAt(m.entry.Opening())
	if !visible || err != nil || !s.query.Period.Contains(m.Date) {
		return nil, nil, err
	}
	s.message = messageHit{m, map[string]*words.Text{}}
	for name, text := range mailFields(&m.entry) {
		s.message.fields[name] = words.Split(text)
	}
	return &c, &c, nil
}

// shownText leaves out the text of the attachments if any of them is blocked.
func (m *messageHit) shownText(kept string) string {
	if len(m.Attachments) < len(m.entry.Attachments) {
		kept, _, _ = strings.Cut(kept, attachmentMark)
	}
	return strings.TrimSpace(kept)
}

// rowsOfPage yields the rows that the text phase knows by a key, whatever the state of their sources.
func (a *Archive) rowsOfPage(key string) iter.Seq2[captures.Row, error] {
	id, isMessage := strings.CutPrefix(key, messageKey(""))
	if !isMessage {
		return a.store.Rows(captures.OneKey(key))
	}
	return func(yield func(captures.Row, error) bool) {
		for e, err := range a.mailbox().WithID(id) {
			var row captures.Row
			found := false
			if err == nil {
				row, found, err = a.store.At(e.Opening())
			}
			if (found || err != nil) && !yield(row, err) {
				return
			}
		}
	}
}
