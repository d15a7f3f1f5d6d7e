package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"revenant/index/clean"
	"revenant/index/internal/captures"
	"revenant/index/internal/text/extract"
	"revenant/index/internal/text/ledger"
	"revenant/index/period"
)

// Text returns the title and the readable text of a capture, with a line for each block. Both are
// empty for content that has none, such as an image. It fails as Read does, and for a document
// of which nothing can be parsed.
func (a *Archive) Text(ctx context.Context, c Capture) (title, text string, err error) {
	original, err := a.Original(ctx, c)
	if err != nil {
		return "", "", err
	}
	content, err := a.readContent(ctx, &c, &original, false)
	if err == nil && content.Body == "" && content.fault != nil {
		err = fmt.Errorf("%s at %s: %w", c.URL, period.Timestamp(c.Time), content.fault)
	}
	return content.Title, content.Body, err
}

// content is what the text phase finds in a payload.
type content struct {
	extract.Document
	kind  extract.Kind
	links []extract.Link
	fault error // why the payload could not be decoded or parsed to its end
}

// mediaType returns a capture's type, which for a revisit may be its original's.
func mediaType(c, original *Capture) string {
	if c.MIME == "" || c.Status == http.StatusNotModified {
		return original.MIME
	}
	return c.MIME
}

// readContent reads a capture, whether or not it is blocked. An error is a failure to get at the
// payload, which may pass. What is wrong with the payload itself is the content's fault.
func (a *Archive) readContent(ctx context.Context, c, original *Capture, withLinks bool) (content, error) {
	found := content{kind: extract.Classify(mediaType(c, original), c.URL)}
	if !found.kind.HasText() && found.kind != extract.Unlabelled && found.kind != extract.Style {
		return found, nil
	}
	response, err := a.read(ctx, *c, &blockList{})
	if err != nil {
		return found, err
	}
	payload, err := readPayload(response, &found.kind, c.URL, clean.Options{Ads: true, Wayback: original.Recovered})
	if sourceErr := new(SourceError); errors.As(err, &sourceErr) {
		return found, err
	}
	found.fault = err

	contentType := response.Get("Content-Type")
	if found.kind.HasText() {
		found.Document, err = extract.Text(ctx, found.kind, payload, contentType)
		if ctx.Err() != nil || errors.Is(err, extract.ErrUnavailable) {
			return found, errors.Join(ctx.Err(), err)
		}
		if found.fault == nil {
			found.fault = err
		}
	}
	if withLinks && (found.kind == extract.HTML || found.kind == extract.Style) {
		found.links = extract.Links(found.kind, payload, contentType, c.URL, response.Get("Refresh"))
	}
	return found, nil
}

// readPayload settles the kind by the first bytes, and reads as much as that kind needs, without
// what was not the author's. It closes the response.
func readPayload(response *Response, kind *extract.Kind, url string, options clean.Options) ([]byte, error) {
	body, err := response.Decoded()
	if err != nil {
		*kind = extract.Sniff(*kind, nil, url)
		return nil, err
	}
	defer body.Close()
	head, err := io.ReadAll(io.LimitReader(body, extract.SniffLength))
	if *kind = extract.Sniff(*kind, head, url); err != nil || !kind.HasText() && *kind != extract.Style {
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

// mayBeHit reports whether a row is a successful answer to a GET, or a revisit that leaves its
// status to its original.
func mayBeHit(row *captures.Row) bool {
	inherits := row.Flags.Has(captures.Revisit) && (row.Status == 0 || row.Status == http.StatusNotModified)
	return !row.Flags.Has(captures.NotGET) && (inherits || row.Status/100 == 2 && row.Status != http.StatusNoContent)
}

// payloadID identifies a row's content at its page, by its digest where that can be trusted.
func payloadID(row *captures.Row, collection string) string {
	content := row.Digest.Sum
	if content == "" || row.Flags.Has(captures.NotModified) {
		content = period.Timestamp(row.Time)
	}
	return ledger.PageOf(row.PageKey(), collection).ID(content, strconv.FormatBool(row.Flags.Has(captures.Private)))
}
