package records

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/internal/captures"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

// An entry is what one step through a container gives. It has a row, a request or neither.
type entry struct {
	start, next int64
	row         *captures.Row
	request     *request
	problems    []Problem

	url, id    string
	concurrent []string // the ids of the records that this one was made with
	partner    *entry   // a response's request, or the other way round
}

type request struct {
	method string
	key    string // empty for GET and HEAD
}

func (e *entry) isTail() bool {
	return slices.ContainsFunc(e.problems, func(p Problem) bool { return p.Tail })
}

// weight estimates the bytes that an entry keeps in memory.
func (e *entry) weight() int {
	weight := 512 + 2*len(e.url) + len(e.id)
	for _, id := range e.concurrent {
		weight += len(id) + 16
	}
	if e.row != nil {
		weight += len(e.row.Redirect) + len(e.row.MIME) + len(e.row.Refers.URL) + len(e.row.Refers.RecordID)
	}
	if e.request != nil {
		weight += len(e.request.key) + len(e.request.method)
	}
	return weight
}

func (e *entry) report(lost bool, message string) {
	e.problems = append(e.problems, Problem{Message: message, Lost: lost})
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// scanEntries delivers the entries that start in [from, until).
func scanEntries(ctx context.Context, container *warc.Container, from, until int64, deliver func(*entry) error) error {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	var read *entry
	return container.Scan(ctx, from, until,
		func(record *warc.Reader) { read = readEntry(record, buffer[:]) },
		func(step warc.Step) error {
			e := read
			if !step.Whole {
				e = &entry{}
			}
			e.start, e.next, from = from, step.Next, step.Next
			if e.row != nil {
				place := &e.row.Place
				place.Offset, place.Length, place.Correction = step.Extent.Offset, step.Extent.Length, step.Extent.Correction
			}
			for i := range e.problems {
				e.problems[i].Offset = e.start
			}
			if step.Problem != nil {
				e.problems = append(e.problems, *step.Problem)
			}
			return deliver(e)
		})
}

// readEntry copies the strings that it keeps, since each is part of a whole header.
func readEntry(record *warc.Reader, buffer []byte) *entry {
	e := &entry{}
	switch record.Type {
	case "continuation":
		e.report(true, describe(record, "is the continuation of a segmented record; those are not supported"))
		return e
	case "":
		e.report(true, describe(record, "has no WARC-Type, and was skipped"))
		return e
	case "response", "resource", "revisit", "request":
	default:
		return e
	}
	if !isPage(record.URL) {
		return e
	}
	e.url, e.id = strings.Clone(record.URL), strings.Clone(record.ID)
	e.concurrent = record.IDs(gowarc.WarcConcurrentTo)
	for i, id := range e.concurrent {
		e.concurrent[i] = strings.Clone(id)
	}
	if record.Type == "request" {
		e.readRequest(record)
	} else {
		e.readCapture(record, buffer)
	}
	return e
}

func (e *entry) readRequest(record *warc.Reader) {
	message, err := record.Message()
	if err != nil {
		e.report(true, describe(record, "cannot be read: "+err.Error()))
		return
	}
	e.request = &request{method: strings.Clone(message.Method)}
	if message.Method == "" || message.Method == http.MethodGet || message.Method == http.MethodHead {
		return
	}
	body, _ := io.ReadAll(io.LimitReader(message, urlkey.BodyWindow)) // the scan reports a cut record
	e.request.key = urlkey.RequestKey(e.url, message.Method, message.ContentType(), body)
}
