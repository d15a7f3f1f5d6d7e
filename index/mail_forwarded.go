package index

import (
	"bytes"
	"context"
	"io"
	"strings"

	"revenant/index/internal/letter"
	"revenant/index/internal/text/extract"
)

// forwardedContent reads an attachment that is itself a message: its subject, people and body, and
// the names of its own attachments.
func (a *Archive) forwardedContent(ctx context.Context, c *Capture) (content, error) {
	response, err := a.Read(ctx, *c)
	if err != nil {
		return content{}, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(response.Body, extract.MaxMarkup))
	if err != nil {
		return content{}, err
	}
	forwarded, err := letter.Parse(letter.Raw{Content: io.NewSectionReader(bytes.NewReader(raw), 0, int64(len(raw)))})
	if err != nil {
		return content{}, err
	}
	found := content{Document: extract.Document{Title: forwarded.Header.Get("Subject")}}
	lines := []string{forwarded.Header.Get("From"), forwarded.Header.Get("To")}
	for _, text := range forwarded.Texts {
		kind, contentType := extract.Plain, "text/plain; charset=utf-8"
		if text.HTML {
			kind, contentType = extract.HTML, "text/html; charset=utf-8"
		}
		document, _ := extract.Text(ctx, kind, []byte(text.Content), contentType) // Only documents can fail.
		lines, found.Cut = append(lines, document.Body), found.Cut || document.Cut
	}
	for _, part := range forwarded.Attachments {
		lines = append(lines, part.Name)
	}
	found.Body = strings.Join(lines, "\n")
	return found, nil
}
