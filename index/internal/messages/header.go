package messages

import (
	"io"

	"revenant/internal/mail/mailformat"
)

// maxHeadersJSON is how much of a headers.json is read.
const maxHeadersJSON = 8 << 20

// ReadHeader reads and closes a headers.json.
func ReadHeader(body io.ReadCloser) (mailformat.Header, error) {
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, maxHeadersJSON))
	if err != nil {
		return nil, err
	}
	return mailformat.ParseJSON(content)
}
