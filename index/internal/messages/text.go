package messages

import (
	"context"
	"regexp"

	"revenant/index/internal/mailtable"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/query"
	"revenant/internal/mail/mailformat"
)

// embeddedData matches the bulk of an embedded image, which must not use up the limit on markup.
var embeddedData = regexp.MustCompile(`;base64,[A-Za-z0-9+/]+`)

// Text returns the readable text of a message's body, with a line for each block.
func (r *Reader) Text(ctx context.Context, m *Message) (string, error) {
	document, err := r.bodyText(ctx, m, true)
	return document.Body, err
}

// bodyText extracts the text of a message's body. Searching passes false for keepLines, because a
// phrase may continue from one line of plain text to the next.
func (r *Reader) bodyText(ctx context.Context, m *Message, keepLines bool) (extract.Document, error) {
	body, err := r.Body(ctx, m, nil)
	if err != nil {
		return extract.Document{}, err
	}
	if keepLines {
		body = mailformat.BreakPlainLines(body)
	}
	if len(body) > extract.MaxMarkup {
		body = embeddedData.ReplaceAll(body, nil)
	}
	return extract.Text(ctx, extract.HTML, body[:min(len(body), extract.MaxMarkup+1)], "text/html; charset=utf-8")
}

// SearchedText returns the text of a message's body as the text index takes it.
func (r *Reader) SearchedText(ctx context.Context, e *mailtable.Entry) (extract.Document, error) {
	return r.bodyText(ctx, &Message{entry: *e}, false)
}

// Fields returns the text of the header fields that a query can name, such as sender:.
func Fields(e *mailtable.Entry) map[string]string {
	return map[string]string{query.Sender: e.From, query.Recipient: e.To + "\n" + e.Cc + "\n" + e.Bcc, query.Subject: e.Subject}
}
