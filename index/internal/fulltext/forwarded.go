package fulltext

import (
	"bytes"
	"context"
	"io"
	"strings"

	"revenant/index/internal/payload"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/view"
	"revenant/internal/mail/mailformat"
)

// forwardedContent reads an attachment that is itself a message: its subject, people and body, and
// the names of its own attachments.
func (t *Index) forwardedContent(ctx context.Context, c *view.Capture) (payload.Content, error) {
	response, err := t.payloads.Read(ctx, *c)
	if err != nil {
		return payload.Content{}, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(response.Body, extract.MaxMarkup))
	if err != nil {
		return payload.Content{}, err
	}
	content := io.NewSectionReader(bytes.NewReader(raw), 0, int64(len(raw)))
	forwarded, err := mailformat.Parse(mailformat.Raw{Content: content})
	if err != nil {
		return payload.Content{}, err
	}
	found := payload.Content{Document: extract.Document{Title: forwarded.Header.Get("Subject")}}
	lines := []string{forwarded.Header.Get("From"), forwarded.Header.Get("To")}
	for _, text := range forwarded.Texts {
		kind := extract.Plain
		contentType := "text/plain; charset=utf-8"
		if text.HTML {
			kind = extract.HTML
			contentType = "text/html; charset=utf-8"
		}
		document, _ := extract.Text(ctx, kind, []byte(text.Content), contentType) // Only a PDF or a DOCX can fail.
		lines = append(lines, document.Body)
		found.Cut = found.Cut || document.Cut
	}
	for _, part := range forwarded.Attachments {
		lines = append(lines, part.Name)
	}
	found.Body = strings.Join(lines, "\n")
	return found, nil
}
