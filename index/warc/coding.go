package warc

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
)

// codingWindow is how much of a payload is looked at to tell its coding.
const codingWindow = 4 << 10

// Coding returns the content coding that the payload really has, whatever the header says, in the
// form that Decode takes. It must be called before the payload is read.
func (m *Message) Coding() (string, error) {
	var declared []string
	for _, name := range [...]string{"Content-Encoding", "Transfer-Encoding"} {
		for _, field := range m.Fields {
			if field.is(name) {
				declared = appendCodings(declared, field.Value)
			}
		}
	}
	declared = slices.DeleteFunc(declared, func(name string) bool {
		return name != "gzip" && name != "deflate" && name != "br" && name != "zstd"
	})
	head, err := m.record.peek(codingWindow)
	if err != nil {
		return "", err
	}
	whole := int64(len(head)) == m.record.left
	if m.chunks != nil {
		head = bytes.Join(previewChunks(head).chunks, nil)
	}
	if len(declared) == 0 {
		if coding := codingByMagic(head); coding != "" && m.isMeantAsText() {
			return coding, nil
		}
		return "", nil
	}
	if m.Status == http.StatusPartialContent && !strings.HasPrefix(Get(m.Fields, "Content-Range"), "bytes 0-") {
		return strings.Join(declared, ", "), nil // the middle of a stream cannot be checked
	}
	return strings.Join(realCodings(declared, head, whole), ", "), nil
}

// realCodings checks the declared codings, outermost first, by decoding head, the start of the
// payload. It returns the codings that are really there. whole says that head is the entire
// payload.
func realCodings(declared []string, head []byte, whole bool) (codings []string) {
	for i, name := range slices.Backward(declared) {
		coding := codingByMagic(head)
		if coding == "" {
			coding = codingByTrial(name, head, whole)
		}
		if coding == "" {
			continue
		}
		codings = slices.Insert(codings, 0, coding)
		if i == 0 || len(codings) > maxCodings {
			break
		}
		var err error
		head, err = decodeHead(head, coding)
		if len(head) == 0 && err != nil {
			return append(declared[:i:i], codings...) // nothing can be seen of the inner layers
		}
		whole = errors.Is(err, io.EOF)
	}
	return codings
}

func codingByMagic(head []byte) string {
	switch compressionOf(head) {
	case gzipMember:
		return "gzip"
	case zstdFrame:
		return "zstd"
	}
	return ""
}

// codingByTrial tries to decode head with the codings that have no signature, the declared one
// first. Plain text sometimes decodes without an error by chance, so a trial that does not reach a
// clean end counts only if head is neither text nor of a known file type.
func codingByTrial(declared string, head []byte, whole bool) string {
	if len(head) == 0 {
		return ""
	}
	trials := [...]string{"deflate", "br"}
	if declared == "br" {
		slices.Reverse(trials[:])
	}
	opaque := isOpaque(head)
	for _, coding := range trials {
		likely := coding == declared || coding == "deflate" && isZlib(head)
		if !likely && !opaque {
			continue
		}
		out, err := decodeHead(head, coding)
		var decodes bool
		switch {
		case errors.Is(err, io.EOF):
			encodesNothing := len(head) <= 8 && !isText(head)
			decodes = whole && (len(out) > 0 || encodesNothing)
		case err == nil:
			decodes = opaque || likely && !isText(head)
		case errors.Is(err, io.ErrUnexpectedEOF):
			decodes = opaque && (len(out) > 0 || !whole)
		}
		if decodes && (likely || len(out) > 0 && !isOpaque(out)) {
			return coding
		}
	}
	return ""
}

// decodeHead decodes up to codingWindow bytes. The error is nil if more would follow, and io.EOF if
// the stream ended cleanly.
func decodeHead(head []byte, coding string) ([]byte, error) {
	decoder, err := Decode(bytes.NewReader(head), coding)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	out, err := io.ReadAll(io.LimitReader(decoder, codingWindow))
	if err == nil && len(out) < codingWindow {
		err = io.EOF
	}
	return out, err
}

// isOpaque reports whether head is neither text nor the start of a known file type.
func isOpaque(head []byte) bool {
	return http.DetectContentType(head) == "application/octet-stream"
}

func isText(head []byte) bool {
	return strings.HasPrefix(http.DetectContentType(head), "text/")
}

// isMeantAsText reports whether the payload should be text. If so, any compression is a content
// coding, and not the file's own format as it is for "sitemap.xml.gz".
func (m *Message) isMeantAsText() bool {
	address, _, _ := strings.Cut(m.record.URL, "?")
	extension := strings.ToLower(path.Ext(address))
	if strings.HasSuffix(extension, "z") || strings.HasSuffix(extension, "zst") || extension == ".gzip" {
		return false
	}
	mediaType := m.MediaType()
	return strings.HasPrefix(mediaType, "text/") ||
		strings.HasSuffix(mediaType, "javascript") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}
