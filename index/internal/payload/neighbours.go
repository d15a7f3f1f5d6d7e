package payload

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"revenant/index/internal/view"
	"revenant/index/urlkey"
	"revenant/internal/mail/mailformat"
	"revenant/internal/mediatype"
)

// maxListPage is the size of the largest page in which the subjects of blocked messages are hidden.
const maxListPage = 16 << 20

// isListPage reports whether a capture may be pipermail's page of a message, which names the subjects of its neighbours.
func isListPage(c *view.Capture) bool {
	return mediatype.IsPage(c.MIME) && !c.Fragment && mailformat.IsListPage(urlkey.Split(c.URL).Path)
}

// withoutBlockedSubjects hides the subjects that a list's page gives of blocked pages. A page without any keeps its
// bytes and its coding. The response's Body is closed.
func (r *Reader) withoutBlockedSubjects(response *Response, url string) (*Response, error) {
	stored, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = bodyOf(stored)
	var page []byte
	if decoded, err := response.Decoded(); err == nil {
		page, _ = io.ReadAll(io.LimitReader(decoded, maxListPage)) // Nobody can read what cannot be decoded.
		_ = decoded.Close()                                        // It is in memory.
	}
	shown := mailformat.ReplaceSubjects(page, "&hellip;", func(href string) bool { return r.view.BlocksURL(urlkey.Resolve(url, href)) })
	if bytes.Equal(shown, page) {
		response.Body = bodyOf(stored)
		return response, nil
	}
	response.Coding = ""
	response.Size = int64(len(shown))
	response.Body = bodyOf(shown)
	return response, nil
}

// withoutSubjects takes all neighbours' subjects out of a list's page. The text index ignores blocks, so it must
// not have the words of one message under the page of another.
func withoutSubjects(page []byte) []byte {
	return mailformat.ReplaceSubjects(page, "", func(string) bool { return true })
}

func bodyOf(content []byte) Body {
	return &peekedBody{bufio.NewReader(bytes.NewReader(content)), io.NopCloser(nil)}
}
