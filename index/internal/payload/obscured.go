package payload

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"revenant/internal/mail/mailformat"
)

// maxObscured is the size of the largest text in a message that the public can be given.
const maxObscured = 64 << 20

// obscured hides the mail addresses in a part of a message, if that part is text. Its content decides that,
// since mail programs label files carelessly. The response's Body is closed or handed on.
func obscured(response *Response) (*Response, error) {
	decoded, err := response.Decoded()
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(decoded, headLength)
	head, _ := buffered.Peek(headLength) // The next read meets any error again.
	if response.Coding == "" && !isText(head) {
		response.Body = &peekedBody{buffered, decoded}
		return response, nil
	}
	content, err := io.ReadAll(io.LimitReader(buffered, maxObscured+1))
	if err := errors.Join(err, decoded.Close()); err != nil {
		return nil, err
	}
	if len(content) > maxObscured {
		return nil, ErrWithheld
	}
	if isText(content) {
		content, err = obscureText(content)
	}
	response.Coding = ""
	response.Size = int64(len(content))
	response.Body = bodyOf(content)
	return response, err
}

// isText takes PostScript, RTF and any markup for text, but not PDF, which a change of length would break.
func isText(head []byte) bool {
	mediaType := http.DetectContentType(head)
	isMarkup := bytes.HasPrefix(head, []byte("<"))
	return isMarkup || strings.HasPrefix(mediaType, "text/") || mediaType == "application/postscript" ||
		mediaType == "application/octet-stream" && bytes.IndexByte(head, 0) < 0
}

func obscureText(content []byte) ([]byte, error) {
	order := unicode.LittleEndian
	switch {
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		order = unicode.BigEndian
	case !bytes.HasPrefix(content, []byte("\xff\xfe")):
		return mailformat.ObscureBytes(content), nil
	}
	utf16 := unicode.UTF16(order, unicode.UseBOM)
	text, err := utf16.NewDecoder().Bytes(content)
	if err != nil {
		return nil, err
	}
	return utf16.NewEncoder().Bytes(mailformat.ObscureBytes(text))
}

// A peekedBody is a Body that is read through a buffer.
type peekedBody struct {
	*bufio.Reader
	io.Closer
}

func (b *peekedBody) Discard(n int64) error {
	_, err := io.CopyN(io.Discard, b.Reader, n)
	return err
}
