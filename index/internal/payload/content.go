package payload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"revenant/index/internal/text/extract"
	"revenant/index/internal/view"
	"revenant/internal/clean"
	"revenant/internal/period"
)

// Text returns the title and the readable text of a capture, with a line for each block. Both are
// empty for content that has none, such as an image. It fails as Read does, and for a document
// of which nothing can be parsed.
func (r *Reader) Text(ctx context.Context, c view.Capture) (title, text string, err error) {
	original, err := r.view.Original(ctx, c)
	if err != nil {
		return "", "", err
	}
	content, err := r.Content(ctx, &c, &original, false)
	if err == nil && content.Body == "" && content.Damage != nil {
		err = fmt.Errorf("%s at %s: %w", c.URL, period.Timestamp(c.Time), content.Damage)
	}
	return content.Title, content.Body, err
}

// Content is what the text phase finds in a payload.
type Content struct {
	extract.Document
	Kind     extract.Kind
	Links    []extract.Link
	Pictures []extract.Shown
	Damage   error // why the payload could not be decoded or parsed to its end
}

// MediaType returns a capture's type, which for a revisit may be its original's.
func MediaType(c, original *view.Capture) string {
	if c.MIME == "" || c.Status == http.StatusNotModified {
		return original.MIME
	}
	return c.MIME
}

// IsRead reports whether Content reads the payloads of a kind.
func IsRead(kind extract.Kind) bool {
	return kind.HasText() || kind == extract.Unlabelled || kind == extract.Style
}

// Content reads the text of a capture, and its links and pictures if asked. An error means that the payload could
// not be reached, which may pass. What is wrong with the payload itself is in the content's Damage.
func (r *Reader) Content(ctx context.Context, c, original *view.Capture, withLinks bool) (Content, error) {
	found := Content{Kind: extract.Classify(MediaType(c, original), c.URL)}
	if !IsRead(found.Kind) {
		return found, nil
	}
	inspected, err := r.view.Inspect(ctx, *c)
	if err != nil {
		return found, err
	}
	if inspected.NotGET && !c.NotGET {
		return Content{Kind: extract.Other}, nil // Its index took it for a page.
	}
	response, err := r.Read(ctx, inspected)
	if err != nil {
		return found, err
	}
	payload, err := readPayload(response, &found.Kind, c.URL, clean.Options{Ads: true, Wayback: original.Recovered})
	if sourceErr := new(SourceError); errors.As(err, &sourceErr) {
		return found, err
	}
	found.Damage = err
	if isListPage(original) {
		payload = withoutSubjects(payload)
	}

	contentType := response.Get("Content-Type")
	if withLinks && found.Kind == extract.HTML {
		page := extract.ReadPage(payload, contentType, c.URL, response.Get("Refresh"))
		found.Document = page.Document
		found.Links = page.Links
		found.Pictures = page.Pictures
		return found, nil
	}
	if found.Kind.HasText() {
		found.Document, err = extract.Text(ctx, found.Kind, payload, contentType)
		if ctx.Err() != nil || errors.Is(err, extract.ErrUnavailable) {
			return found, errors.Join(ctx.Err(), err)
		}
		if found.Damage == nil {
			found.Damage = err
		}
	}
	if withLinks && found.Kind == extract.Style {
		found.Links = extract.Links(found.Kind, payload, contentType, c.URL, response.Get("Refresh"))
	}
	return found, nil
}

// readPayload corrects the kind from the first bytes, and reads as much as that kind needs, without
// toolbars and advertising. It closes the response.
func readPayload(response *Response, kind *extract.Kind, url string, options clean.Options) ([]byte, error) {
	body, err := response.Decoded()
	if err != nil {
		*kind = extract.Sniff(*kind, nil, url)
		return nil, err
	}
	defer body.Close()
	head, err := io.ReadAll(io.LimitReader(body, extract.SniffLength))
	*kind = extract.Sniff(*kind, head, url)
	if err != nil || !kind.HasText() && *kind != extract.Style {
		return head, err
	}
	rest := io.MultiReader(bytes.NewReader(head), body)
	switch *kind {
	case extract.HTML:
		rest = clean.Reader(rest, "text/html", options)
	case extract.Style:
		rest = clean.Reader(rest, "text/css", options)
	}
	limit := int64(kind.Limit()) + 1
	payload := bytes.NewBuffer(make([]byte, 0, min(response.Size, limit)+bytes.MinRead))
	_, err = payload.ReadFrom(io.LimitReader(rest, limit))
	return payload.Bytes(), err
}

// TitleFor returns the title of the content at a URL. A file without a title gets its name, unless it
// is a page, since a name such as index.html says little.
func (c *Content) TitleFor(url string) string {
	if c.Title == "" && c.Kind != extract.HTML {
		return extract.FileName(url)
	}
	return c.Title
}
