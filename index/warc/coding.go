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

// Coding returns the content coding that the payload really has, in the form that Decode takes.
// It must be called before the payload is read.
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
		head = bytes.Join(walkChunks(head).chunks, nil)
	}
	if len(declared) == 0 {
		if coding := codingByMagic(head); coding != "" && m.isPage() {
			return coding, nil
		}
		return "", nil
	}
	if m.Status == http.StatusPartialContent && !strings.HasPrefix(Get(m.Fields, "Content-Range"), "bytes 0-") {
		return strings.Join(declared, ", "), nil // the middle of a stream shows nothing
	}
	return strings.Join(realCodings(declared, head, whole), ", "), nil
}

// realCodings peels the start of a payload for as many layers as are declared.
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
		if head, err = decodeHead(head, coding); len(head) == 0 && err != nil {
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

// codingByTrial tries the codings that have no signature, the declared one first. Short or
// unlucky plain text decodes without a fault, so a trial that does not reach a clean end counts
// only for bytes that are neither text nor of a known file type.
func codingByTrial(declared string, head []byte, whole bool) string {
	if len(head) == 0 {
		return ""
	}
	trials := [...]string{"deflate", "br"}
	if declared == "br" {
		slices.Reverse(trials[:])
	}
	opaque := http.DetectContentType(head) == "application/octet-stream"
	for _, coding := range trials {
		likely := coding == declared || coding == "deflate" && isZlib(head)
		if !likely && !opaque {
			continue
		}
		out, err := decodeHead(head, coding)
		var sound bool
		switch {
		case errors.Is(err, io.EOF):
			sound = whole && (len(out) > 0 || len(head) <= 8 && !isText(head))
		case err == nil:
			sound = opaque || !isText(head) && likely
		case errors.Is(err, io.ErrUnexpectedEOF):
			sound = opaque && (len(out) > 0 || !whole)
		}
		if sound && (likely || len(out) > 0 && http.DetectContentType(out) != "application/octet-stream") {
			return coding
		}
	}
	return ""
}

// decodeHead decodes up to a window's worth. The error is nil if there is more, and io.EOF
// if the stream ended well.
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

func isText(head []byte) bool {
	return strings.HasPrefix(http.DetectContentType(head), "text/")
}

// isPage reports whether the payload is meant to be text, so that compression is a coding and
// not the file's own format, as it is for "sitemap.xml.gz".
func (m *Message) isPage() bool {
	address, _, _ := strings.Cut(m.record.URL, "?")
	if extension := strings.ToLower(path.Ext(address)); strings.HasSuffix(extension, "z") || strings.HasSuffix(extension, "zst") || extension == ".gzip" {
		return false
	}
	mediaType := m.MediaType()
	return strings.HasPrefix(mediaType, "text/") ||
		strings.HasSuffix(mediaType, "javascript") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}
