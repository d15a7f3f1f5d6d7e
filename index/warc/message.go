package warc

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"

	"github.com/nlnwa/gowarc/v3"
)

// A Message is the HTTP request or response in a record's block. It reads the payload: the body
// without transfer framing, still in its content coding.
type Message struct {
	HasHeader bool   // false if the block is all payload, as a resource's is
	Proto     string // "HTTP/1.0"
	Method    string // of a request
	Status    int    // of a response
	Reason    string
	Fields    []Field

	record *Reader
	chunks *chunks // nil unless the body really is chunked
}

// Message reads the HTTP header at the start of the block. It goes by what the block holds,
// since both the record's Content-Type and the header's own word on framing are often wrong.
func (r *Reader) Message() (*Message, error) {
	m := &Message{record: r}
	for r.mayHoldHTTP() {
		head, err := r.peek(lookahead)
		if err != nil {
			return nil, err
		}
		start := bytes.TrimLeft(head, " \t\r\n")
		if !isStatusLine(start) && (r.Type != "request" || len(start) == 0) {
			break
		}
		r.advance(len(head) - len(start))
		if err := m.readHeader(); err != nil {
			return nil, err
		}
		if interim := m.Status/100 == 1 && m.Status != http.StatusSwitchingProtocols; !interim {
			break
		}
	}
	if !m.HasHeader {
		return m, nil
	}
	chunked, err := m.isChunked()
	if chunked {
		m.chunks = &chunks{block: r}
	}
	return m, err
}

func (r *Reader) mayHoldHTTP() bool {
	switch r.Type {
	case "response", "revisit", "request":
		return true
	}
	return strings.HasPrefix(strings.ToLower(Get(r.Fields, gowarc.ContentType)), gowarc.ApplicationHttp)
}

// isStatusLine takes "HTTP/1.1", and the "HTTP 200", "HTTPS/1.1 200" and "ICY 200" of odd servers.
func isStatusLine(b []byte) bool {
	start := strings.ToUpper(string(b[:min(len(b), 20)]))
	if version, ok := strings.CutPrefix(start, "HTTP/"); ok {
		return version != "" && allDigits(version[:1])
	}
	word, status, _ := strings.Cut(start, " ")
	return (strings.HasPrefix(word, "HTTP") && !strings.Contains(word, ":") || word == "ICY") && len(status) >= 3 && allDigits(status[:3])
}

func (m *Message) readHeader() error {
	r := m.record
	lines, closed, err := readLines(r, &r.stream.scratch)
	if err != nil {
		return err
	}
	if !closed && r.left > 0 {
		return r.stream.shortfall()
	}
	first, rest, _ := strings.Cut(lines, "\n")
	m.HasHeader = true
	m.Fields = parseFields(make([]Field, 0, 12), rest)
	word, remainder, _ := strings.Cut(strings.ReplaceAll(fieldValue(first), "\t", " "), " ")
	if r.Type == "request" {
		m.Method, m.Proto = strings.ToUpper(word), protocol(remainder[strings.LastIndexByte(remainder, ' ')+1:])
		return nil
	}
	// A status that no client could be sent is 200, as it is for browsers when there is none.
	remainder = trimBlanks(remainder)
	reason := strings.TrimLeft(remainder, "0123456789")
	m.Proto, m.Reason = protocol(word), trimBlanks(reason)
	if m.Status, _ = strconv.Atoi(remainder[:len(remainder)-len(reason)]); m.Status < 100 || m.Status > 999 {
		m.Status = http.StatusOK
	}
	return nil
}

func protocol(word string) string {
	if word = strings.ToUpper(word); strings.HasPrefix(word, "HTTP/") {
		return word
	}
	return "HTTP/1.0"
}

func (m *Message) Read(p []byte) (int, error) {
	if m.chunks != nil {
		return m.chunks.Read(p)
	}
	return m.record.Read(p)
}

// Discard passes over n bytes of the payload, and returns io.EOF if it has fewer.
// It seeks when the record is stored plain.
func (m *Message) Discard(n int64) error {
	if m.chunks != nil {
		return m.chunks.discard(n)
	}
	return m.record.discard(n)
}

// Close closes the record.
func (m *Message) Close() error { return m.record.Close() }

// Unfinished reports whether a chunked payload, read to its end, broke off before its last chunk.
func (m *Message) Unfinished() bool { return m.chunks != nil && m.chunks.unfinished }

// MediaType returns the payload's type in lower case and without parameters, or "".
func (m *Message) MediaType() string {
	value := m.ContentType()
	if end := strings.IndexAny(value, "; ,\t"); end >= 0 {
		value = value[:end]
	}
	return strings.ToLower(strings.Trim(value, `"'`))
}

// ContentType returns the Content-Type of the HTTP header or, without one, of the record.
func (m *Message) ContentType() string {
	if m.HasHeader {
		return Get(m.Fields, "Content-Type")
	}
	value := Get(m.record.Fields, gowarc.ContentType)
	if strings.HasPrefix(strings.ToLower(value), gowarc.ApplicationHttp) {
		return ""
	}
	return value
}

// lengthAgrees reports whether the HTTP header gives the length of the unread body.
func (m *Message) lengthAgrees() bool {
	length, err := strconv.ParseInt(Get(m.Fields, "Content-Length"), 10, 64)
	return err == nil && length == m.record.left
}
