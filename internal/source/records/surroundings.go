package records

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"slices"
	"strings"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/mail/mailformat"
	"revenant/internal/rows"
)

// Margin is how many bytes on each side of a listed record are read with it.
const Margin = 8 << 10

// ErrOfMessage means that a record which an index lists as a capture of the web was fetched for a message.
var ErrOfMessage = errors.New("it holds mail that its index does not list")

// surroundings are the records around one that an index lists. They tell what most indexes do not: whether it
// answers a POST, and whether it belongs to a message.
type surroundings struct {
	ctx        context.Context
	r          io.ReaderAt
	size, base int64 // where r's bytes end, and where the container starts
	record     *entry
	start      int64
	// endIsRough says that the record has not been read to its end, so record.next may lie past the next records.
	endIsRough bool
}

// study applies the record's request to its row, or returns ErrOfMessage.
func (s *surroundings) study() error {
	before, err := s.before(Margin)
	if err != nil {
		return err
	}
	after, err := s.after()
	if err != nil {
		return err
	}
	if s.record.isForMail || liesInMessage(before, after) {
		return ErrOfMessage
	}
	s.pair(before, after)
	// wget puts a request before its response, which names it. One that is longer than the margin is an upload.
	if s.record.partner == nil && len(before) == 0 && len(s.record.concurrent) > 0 && s.start-s.base > Margin {
		before, err = s.before(farReach)
		s.pair(before, nil)
	}
	if s.record.partner != nil {
		s.record.partner.request.apply(s.record.row)
	}
	return err
}

// pair finds the record's partner as a scan would: by record id, or else as the next message of the same URL.
func (s *surroundings) pair(before, after []*entry) {
	all := slices.Concat(before, []*entry{s.record}, after)
	pairs := newPairer(nil, 0)
	for _, e := range all {
		if e.isMessage() {
			pairs.pairByID(e)
		}
	}
	for i, e := range all {
		pairs.window = all[i+1:]
		pairs.pairWithNext(e)
	}
}

// liesInMessage goes by the nearest records of mail. A message starts with its body and ends with its header.
func liesInMessage(before, after []*entry) bool {
	for _, e := range slices.Backward(before) {
		if base, name, isMail := mailformat.SplitURI(e.url); isMail {
			return name != mailformat.HeadersName && base != mailformat.LegacyURI
		}
	}
	for _, e := range after {
		if _, name, isMail := mailformat.SplitURI(e.url); isMail {
			return name != mailformat.BodyName
		}
	}
	return false
}

func (s *surroundings) before(reach int64) ([]*entry, error) {
	from := max(s.base, s.start-reach)
	return s.entriesIn(from, s.start, from == s.base)
}

func (s *surroundings) after() ([]*entry, error) {
	from, until := s.record.next, min(s.size, s.record.next+Margin)
	if s.endIsRough {
		from = max(s.start+1, from-Margin)
	}
	return s.entriesIn(from, until, !s.endIsRough)
}

// entriesIn lists the records that start in [from, until). The last may be cut short. isAtRecord says that one starts at from.
func (s *surroundings) entriesIn(from, until int64, isAtRecord bool) (all []*entry, err error) {
	if from >= until {
		return nil, nil
	}
	// The bytes at the record's start show the compression.
	const magicLength = 16
	container, err := warc.Around(s.r, s.base, warc.Extent{Offset: s.start}, max(until, s.start+magicLength))
	if err == nil && !isAtRecord {
		from, err = container.Find(s.ctx, from, until)
	}
	if err != nil {
		return nil, err
	}
	var last *entry
	err = container.Scan(s.ctx, from, until, func(record *warc.Reader) { last = glimpse(record) }, func(step warc.Step) error {
		if step.Whole {
			all = append(all, last)
			from = step.Next
		}
		return nil
	})
	// What lies beside a container in a bundle may look like one that is compressed as a whole.
	if err != nil && !errors.Is(err, ErrNotSeekable) {
		return nil, err
	}
	if from < until {
		if cut, _, err := warc.OpenDeclared(s.r, s.base, warc.Extent{Offset: from, Length: until - from}); err == nil {
			all = append(all, glimpse(cut))
			_ = cut.Close() // It was only read.
		}
	}
	return all, nil
}

// glimpse makes an entry that serves only for pairing, and so does not read a response's payload.
func glimpse(record *warc.Reader) *entry {
	e := &entry{}
	e.identify(record)
	switch record.Type {
	case "request":
		e.request = startOfRequest(record)
	case "response", "resource", "revisit":
		e.row = &rows.Row{}
	}
	return e
}

// startOfRequest reads a request that may be cut short, which Reader.Message refuses. It returns nil if the record has no request line.
func startOfRequest(record *warc.Reader) *request {
	block, _ := io.ReadAll(io.LimitReader(record, urlkey.BodyWindow)) // What can be read is enough.
	text := textproto.NewReader(bufio.NewReaderSize(bytes.NewReader(bytes.TrimLeft(block, "\r\n")), 512))
	line, _ := text.ReadLine()
	method, _, hasTarget := strings.Cut(line, " ")
	switch {
	case !hasTarget:
		return nil
	case method == http.MethodGet || method == http.MethodHead:
		return &request{method: method}
	}
	header, _ := text.ReadMIMEHeader()
	body, _ := io.ReadAll(text.R)
	if strings.Contains(strings.ToLower(header.Get("Transfer-Encoding")), "chunked") {
		// Some crawlers remove the framing and keep the field. Their bodies give no chunk.
		if unframed, _ := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); len(unframed) > 0 {
			body = unframed
		}
	}
	return &request{method: method, key: urlkey.RequestKey(record.URL, method, header.Get("Content-Type"), body)}
}
