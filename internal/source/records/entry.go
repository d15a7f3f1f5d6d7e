package records

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/urlkey"
	"revenant/index/warc"
	"revenant/internal/rows"
)

// An entry is the result of one step of a scan. It has a row, a request or neither, and may have
// problems.
type entry struct {
	start, next int64 // the offsets of this step and of the following one
	row         *rows.Row
	request     *request
	problems    []Problem

	url, id    string
	concurrent []string // the ids in its WARC-Concurrent-To fields
	isForMail  bool     // its record says that it was fetched for a message
	partner    *entry   // a response's request, or a request's response
}

// A request is what a request record contributes to the row of its response.
type request struct {
	method string
	key    string // empty for GET and HEAD
}

// isTail reports whether the file ends inside the entry's record.
func (e *entry) isTail() bool {
	return slices.ContainsFunc(e.problems, func(p Problem) bool { return p.Tail })
}

// memorySize estimates the bytes that an entry keeps in memory.
func (e *entry) memorySize() int {
	size := 512 + 2*len(e.url) + len(e.id)
	for _, id := range e.concurrent {
		size += len(id) + 16
	}
	if e.row != nil {
		size += len(e.row.Redirect) + len(e.row.MIME) + len(e.row.Refers.URL) + len(e.row.Refers.RecordID)
	}
	if e.request != nil {
		size += len(e.request.key) + len(e.request.method)
	}
	return size
}

// addDamage records that the entry's record is lost. The reason completes a sentence about the record.
func (e *entry) addDamage(record *warc.Reader, reason string) {
	e.problems = append(e.problems, Problem{Message: record.String() + " " + reason, Lost: true})
}

// addNote is like addDamage, for a problem that loses nothing.
func (e *entry) addNote(record *warc.Reader, reason string) {
	e.problems = append(e.problems, Problem{Message: record.String() + " " + reason})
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
			e.start = from
			e.next = step.Next
			from = step.Next
			if e.row != nil {
				place := &e.row.Place
				place.Offset = step.Extent.Offset
				place.Length = step.Extent.Length
				place.Correction = step.Extent.Correction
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

// readEntry makes the entry for a record. It clones the strings that it keeps, since each would
// otherwise keep the whole header in memory.
func readEntry(record *warc.Reader, buffer []byte) *entry {
	e := &entry{}
	switch record.Type {
	case "continuation":
		e.addDamage(record, "is the continuation of a segmented record; those are not supported")
		return e
	case "":
		e.addDamage(record, "has no WARC-Type, and was skipped")
		return e
	case "response", "resource", "revisit", "request":
	default:
		return e
	}
	if !IsPage(record.URL) || isSpelling(record) {
		return e
	}
	e.identify(record)
	if record.Type == "request" {
		e.readRequest(record)
	} else {
		e.readCapture(record, buffer)
	}
	return e
}

// identify notes what a record's header says of its URL and of its partners.
func (e *entry) identify(record *warc.Reader) {
	e.url = strings.Clone(record.URL)
	e.id = strings.Clone(record.ID)
	e.concurrent = record.IDs(gowarc.WarcConcurrentTo)
	for i, id := range e.concurrent {
		e.concurrent[i] = strings.Clone(id)
	}
	e.isForMail = isFetchedForMail(record)
}

func (e *entry) readRequest(record *warc.Reader) {
	message, err := record.Message()
	if err != nil {
		e.addDamage(record, "cannot be read: "+err.Error())
		return
	}
	e.request = &request{method: strings.Clone(message.Method)}
	if message.Method == "" || message.Method == http.MethodGet || message.Method == http.MethodHead {
		return
	}
	body, _ := io.ReadAll(io.LimitReader(message, urlkey.BodyWindow)) // the scan reports a cut record
	e.request.key = urlkey.RequestKey(e.url, message.Method, message.ContentType(), body)
}
