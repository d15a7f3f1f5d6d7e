// Package ledger keeps the text phase's rows in the capture store: which search document each
// payload became, and what is known of that document. No row names a source, so replacing or
// reindexing a source keeps its hits.
//
// A page is a URL key, 0, a collection, 0.
//
//	T  page, payload id     the Payload: its text's hash and any fault
//	D  page, text hash      the Document; this key is also its id in the shards
//	X  page, text hash      the text of a PDF or DOCX, which is too slow to extract in a search
//	L  page, payload id     the payload's links
//	U  page, payload id     why the payload's text is not whole
//	W  what is awaited, 0, spot    a revisit whose original has not been added
//	Z                       the State
package ledger

import (
	"bytes"
	"crypto/sha256"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"revenant/index/internal/captures"
)

const (
	payloadTable  captures.Table = 'T'
	documentTable captures.Table = 'D'
	textTable     captures.Table = 'X'
	linkTable     captures.Table = 'L'
	faultTable    captures.Table = 'U'
	waitTable     captures.Table = 'W'
	stateTable    captures.Table = 'Z'

	hashLength = 8
)

// A Ledger reads the rows. A Batch changes them.
type Ledger struct{ Store *captures.Store }

// A Batch adds the ledger's changes to those of the capture store.
type Batch struct{ *captures.Batch }

// NewBatch returns an empty batch.
func (l Ledger) NewBatch() Batch { return Batch{l.Store.NewBatch()} }

// A Page is a URL in a collection. It is the start of its payloads' and documents' ids.
type Page string

// PageOf returns the page of a URL key in a collection.
func PageOf(key, collection string) Page { return Page(key + "\x00" + collection + "\x00") }

// SplitID returns the URL key and the collection in the id of a payload or a document.
func SplitID(id string) (key, collection string) {
	key, rest, _ := strings.Cut(id, "\x00")
	collection, _, _ = strings.Cut(rest, "\x00")
	return key, collection
}

// ID returns the id of something on the page that the parts identify.
func (p Page) ID(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, part) // a hash takes everything
		hash.Write([]byte{0})
	}
	return string(p) + string(hash.Sum(nil)[:hashLength])
}

// A Fault says why a payload's text is not whole. Its values are stored.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	Unreadable
	Cut
)

// A Payload records that content at a page has been read.
type Payload struct {
	ID         string
	Document   string // empty for a style sheet, which has links and no text
	Generation uint64 // of the State when it was read
	Fault      Fault
}

// Payload returns the payload with an id.
func (l Ledger) Payload(id string) (p Payload, found bool, err error) {
	value, found, err := l.Store.Get(payloadTable, id)
	if !found || err != nil {
		return p, false, err
	}
	p, err = decodePayload(id, value)
	return p, true, err
}

// Payloads yields those of a page.
func (l Ledger) Payloads(page Page) iter.Seq2[Payload, error] {
	return captures.Values(l.Store.Entries(payloadTable, string(page)), decodePayload)
}

func decodePayload(id string, value []byte) (Payload, error) {
	d := captures.Decode(value)
	p := Payload{ID: id, Document: d.Text(), Generation: d.Uint(), Fault: Fault(d.Uint())}
	if p.Document != "" {
		p.Document = id[:max(0, len(id)-hashLength)] + p.Document
	}
	return p, d.Err()
}

// PutPayload stores a payload, with the reason for its fault if it has one.
func (b Batch) PutPayload(p Payload, reason string) {
	hash := p.Document[max(0, len(p.Document)-hashLength):]
	b.Set(payloadTable, p.ID, captures.Encoder{}.Text(hash).Uint(p.Generation).Uint(uint64(p.Fault)))
	if p.Fault != NoFault {
		b.Set(faultTable, p.ID, []byte(reason))
	}
}

// DeletePayload removes a payload and its links.
func (b Batch) DeletePayload(p Payload) {
	b.Delete(payloadTable, p.ID)
	b.Delete(linkTable, p.ID)
	if p.Fault != NoFault {
		b.Delete(faultTable, p.ID)
	}
}

// A Reason explains the fault of a payload.
type Reason struct{ Payload, Text string }

// Reasons yields one for each payload that has a fault.
func (l Ledger) Reasons() iter.Seq2[Reason, error] {
	return captures.Values(l.Store.Entries(faultTable, ""), func(id string, value []byte) (Reason, error) {
		return Reason{id, string(value)}, nil
	})
}

// A Document is one extracted text at one page.
type Document struct {
	ID    string
	Shard int
	// Generation is that of the State when the shard took the document with these Dates. It is 0
	// from before a write to the shard until after it.
	Generation uint64
	Dates      Dates
	Title      string // for a hit whose source is offline
}

// Dates sum up when a document was captured.
type Dates struct {
	First, Last time.Time
	Years       []int // in order
}

// Covers reports whether adding t would change nothing.
func (d *Dates) Covers(t time.Time) bool {
	return slices.Contains(d.Years, t.Year()) && !t.Before(d.First) && !t.After(d.Last)
}

// Add counts a capture.
func (d *Dates) Add(t time.Time) {
	if len(d.Years) == 0 || t.Before(d.First) {
		d.First = t
	}
	if len(d.Years) == 0 || t.After(d.Last) {
		d.Last = t
	}
	if i, found := slices.BinarySearch(d.Years, t.Year()); !found {
		d.Years = slices.Insert(d.Years, i, t.Year())
	}
}

// Equal reports whether two summaries are the same.
func (d *Dates) Equal(other *Dates) bool {
	return d.First.Equal(other.First) && d.Last.Equal(other.Last) && slices.Equal(d.Years, other.Years)
}

// Document returns the document with an id.
func (l Ledger) Document(id string) (d Document, found bool, err error) {
	value, found, err := l.Store.Get(documentTable, id)
	if !found || err != nil {
		return d, false, err
	}
	d, err = decodeDocument(id, value)
	return d, true, err
}

// Documents yields those of a page.
func (l Ledger) Documents(page Page) iter.Seq2[Document, error] {
	return captures.Values(l.Store.Entries(documentTable, string(page)), decodeDocument)
}

func decodeDocument(id string, value []byte) (Document, error) {
	v := captures.Decode(value)
	d := Document{ID: id, Shard: int(v.Uint()), Generation: v.Uint(), Title: v.Text(), Dates: Dates{First: v.Time(), Last: v.Time()}}
	for count := v.Uint(); count > 0 && v.More(); count-- {
		d.Dates.Years = append(d.Dates.Years, int(v.Uint()))
	}
	return d, v.Err()
}

// PutDocument stores a document.
func (b Batch) PutDocument(d *Document) {
	e := make(captures.Encoder, 0, 24+len(d.Title)).Uint(uint64(d.Shard)).Uint(d.Generation).Text(d.Title).
		Time(d.Dates.First).Time(d.Dates.Last).Uint(uint64(len(d.Dates.Years)))
	for _, year := range d.Dates.Years {
		e = e.Uint(uint64(year))
	}
	b.Set(documentTable, d.ID, e)
}

// DeleteDocument removes a document and any text kept for it.
func (b Batch) DeleteDocument(id string) {
	b.Delete(documentTable, id)
	b.Delete(textTable, id)
}

// PutText keeps a document's title, which has no line end, and its body.
func (b Batch) PutText(id, title, body string) { b.Set(textTable, id, []byte(title+"\n"+body)) }

// Text returns what PutText kept.
func (l Ledger) Text(id string) (title, body string, found bool, err error) {
	value, found, err := l.Store.Get(textTable, id)
	first, rest, _ := bytes.Cut(value, []byte("\n"))
	return string(first), string(rest), found, err
}
