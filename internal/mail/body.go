package mail

import (
	"bytes"
	"encoding/base64"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"revenant/internal/mail/mailformat"
)

const (
	pageStart = `<!DOCTYPE html>
<html><head><meta charset="utf-8"></head><body>
`
	plainStart = `<section id="` + mailformat.PlainTextID + `" style="white-space: pre-wrap">`
)

var (
	metaCharset = regexp.MustCompile(`(?i)(<meta[^>]+charset\s*=\s*["']?)[\w-]+`)
	plainURL    = regexp.MustCompile(`https?://[^\s<>"[:^ascii:]]*[^\s<>"[:^ascii:].,;:!?)'\]]`)
)

// body makes body.html: the message's own HTML, or a page around its plain text.
func (c *conversion) body() ([]byte, error) {
	var page bytes.Buffer
	hasHTML := slices.ContainsFunc(c.Texts, func(t mailformat.Text) bool { return t.HTML })
	needsWrapper := len(c.Texts) == 0 || !c.Texts[0].HTML
	if needsWrapper {
		page.WriteString(pageStart)
	}
	for _, text := range c.Texts {
		if text.HTML {
			page.WriteString(metaCharset.ReplaceAllString(text.Content, "${1}utf-8"))
		} else {
			writePlain(&page, text.Content)
		}
	}
	if needsWrapper {
		page.WriteString("</body></html>\n")
	}
	if !hasHTML {
		return page.Bytes(), nil
	}
	return c.embedImages(page.Bytes())
}

// writePlain escapes a text, and makes links of the URLs in it.
func writePlain(page *bytes.Buffer, text string) {
	text = strings.TrimRight(text, " \t\n")
	page.WriteString(plainStart)
	done := 0
	for _, at := range plainURL.FindAllStringIndex(text, -1) {
		url := html.EscapeString(text[at[0]:at[1]])
		page.WriteString(html.EscapeString(text[done:at[0]]) + `<a href="` + url + `">` + url + "</a>")
		done = at[1]
	}
	page.WriteString(html.EscapeString(text[done:]) + "</section>\n")
}

// embedImages turns cid: images into data: URLs, which any replay tool can show. It leaves an
// image out if that would take the body past MaxBody.
func (c *conversion) embedImages(body []byte) (_ []byte, err error) {
	images := map[string]*mailformat.Part{}
	// Going backwards lets the first image with a Content-ID win. A type goes into an attribute unescaped.
	for _, part := range slices.Backward(c.Attachments) {
		if strings.HasPrefix(part.Type, "image/") && !strings.ContainsAny(part.Type, "'&#") {
			images[part.ContentID] = part
		}
	}
	room := int64(mailformat.MaxBody-len(body)) * 3 / 4 // Base64 takes four bytes for every three.
	body = mailformat.ReplaceContentIDs(body, func(id string) string {
		image := images[id]
		if image == nil || image.Size > room || err != nil {
			return ""
		}
		room -= image.Size + 64 // The rest of the URL takes some room too.
		var content []byte
		content, err = io.ReadAll(image.Open())
		return "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(content)
	})
	return body, err
}
