package doctable

import (
	"bytes"
	"iter"
	"slices"
	"time"

	"revenant/index/internal/captures"
	"revenant/internal/codec"
)

// A Document is one extracted text at one page. Captures whose payloads give the same text share it.
type Document struct {
	ID    string
	Shard int
	// Generation is State.Generation at the time when the shard stored the document with these Dates.
	// It is 0 while a write to the shard is still due, so that an interrupted write is repeated.
	Generation uint64
	Dates      Dates
	Title      string // shown for a hit whose source is offline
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

// Add extends the dates to include a capture made at t.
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
func (t Table) Document(id string) (d Document, found bool, err error) {
	value, found, err := t.Store.Get(documentTable, id)
	if !found || err != nil {
		return d, false, err
	}
	d, err = decodeDocument(id, value)
	return d, true, err
}

// Documents yields the documents of a page, or of all pages if the page is empty.
func (t Table) Documents(page Page) iter.Seq2[Document, error] {
	return captures.Values(t.Store.Entries(documentTable, string(page)), decodeDocument)
}

func decodeDocument(id string, value []byte) (Document, error) {
	v := codec.Decode(value)
	d := Document{ID: id, Shard: int(v.Uint()), Generation: v.Uint(), Title: v.Text()}
	d.Dates = Dates{First: v.Time(), Last: v.Time()}
	for count := v.Uint(); count > 0 && v.More(); count-- {
		d.Dates.Years = append(d.Dates.Years, int(v.Uint()))
	}
	return d, v.Err()
}

// PutDocument stores a document.
func (b Batch) PutDocument(d *Document) {
	e := make(codec.Encoder, 0, 24+len(d.Title))
	e = e.Uint(uint64(d.Shard)).Uint(d.Generation).Text(d.Title)
	e = e.Time(d.Dates.First).Time(d.Dates.Last).Uint(uint64(len(d.Dates.Years)))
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

// PutText stores a document's title and body. The title must not contain a line end.
func (b Batch) PutText(id, title, body string) {
	b.Set(textTable, id, []byte(title+"\n"+body))
}

// Text returns the title and the body that PutText stored for a document.
func (t Table) Text(id string) (title, body string, found bool, err error) {
	value, found, err := t.Store.Get(textTable, id)
	first, rest, _ := bytes.Cut(value, []byte("\n"))
	return string(first), string(rest), found, err
}
