package payload

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"revenant/index/internal/view"
	"revenant/index/warc"
	"revenant/internal/clean"
	"revenant/internal/rows"
	"revenant/internal/source/records"
)

// A Response is a capture's HTTP message. A file or a resource record gets a header made from
// what is known of it.
type Response struct {
	Proto  string
	Status int
	Reason string
	Fields []warc.Field // the header as archived, in its order
	// Coding is the content coding that Body really has, whatever the header says.
	Coding string
	Size   int64 // of Body
	// Body is the payload without transfer framing. The caller closes it.
	Body Body
}

// Get returns the first field of the header that has a name, in any letter case, or "".
func (r *Response) Get(name string) string { return warc.Get(r.Fields, name) }

// A Body is a payload. Reading fails with a SourceError if the bytes are not those that were added.
type Body interface {
	io.ReadCloser
	// Discard skips n bytes, without reading them where they are stored uncompressed.
	Discard(n int64) error
}

// Decoded returns the payload without its content coding. Closing the result closes Body.
func (r *Response) Decoded() (io.ReadCloser, error) {
	if r.Coding == "" {
		return r.Body, nil
	}
	decoded, err := warc.Decode(r.Body, r.Coding)
	if err != nil {
		return nil, errors.Join(err, r.Body.Close())
	}
	return &decodedBody{decoded, r.Body}, nil
}

type decodedBody struct {
	io.ReadCloser
	body Body
}

func (d *decodedBody) Close() error {
	return errors.Join(d.ReadCloser.Close(), d.body.Close())
}

// A Reader opens the captures that a view shows.
type Reader struct {
	files *Files
	view  *view.View
}

// For returns a Reader that takes originals and other copies only from what a view shows.
func (f *Files) For(v *view.View) *Reader {
	return &Reader{files: f, view: v}
}

// ErrWithheld is returned for a capture that the view does not show, or no longer does.
var ErrWithheld = view.ErrWithheld

// Read opens a capture. A revisit keeps its own header and borrows its original's payload. If a
// source is offline or changed, another copy of the payload is used; with none, the error is a
// SourceError.
func (r *Reader) Read(ctx context.Context, c view.Capture) (*Response, error) {
	if !r.view.Shows(&c) {
		return nil, ErrWithheld
	}
	c, original, err := r.withOriginal(ctx, c)
	if err != nil {
		return nil, err
	}
	message, isCopy, err := r.openAnyCopy(ctx, &original)
	if err != nil {
		return nil, err
	}
	head := message
	if isCopy {
		head = madeUpHeader(view.RowOf(&original), message)
		if original.Recovered {
			message.Coding = head.Coding // The same bytes may be a page under one name, and a download under another.
		}
	}
	if c.Revisit && c.Status != 0 && c.Status != http.StatusNotModified {
		head = r.files.revisitHeader(ctx, &c, head)
	}
	response := &Response{
		Proto: head.Proto, Status: head.Status, Reason: head.Reason, Fields: head.Fields,
		Coding: message.Coding, Size: original.Size, Body: message.Body,
	}
	if c.Message != "" && r.view.Audience() == view.Public {
		return obscured(response)
	}
	if r.view.HasBlocks() && response.Size <= maxListPage && isListPage(&original) {
		return r.withoutBlockedSubjects(response, c.URL)
	}
	return response, nil
}

// openAnyCopy opens a capture or, if its source fails, another with the same payload.
func (r *Reader) openAnyCopy(ctx context.Context, c *view.Capture) (message *records.Message, isCopy bool, err error) {
	message, err = r.files.openCapture(ctx, c)
	if _, failed := errors.AsType[*SourceError](err); !failed || c.Digest == "" {
		return message, false, err
	}
	if other := r.openOther(ctx, *c); other != nil {
		return other, true, nil
	}
	return nil, false, err
}

// openOther opens another capture with the same payload, or returns nil. It takes its capture by value,
// so that only a failed read moves one to the heap.
func (r *Reader) openOther(ctx context.Context, c view.Capture) *records.Message {
	for other := range r.view.SamePayload(&c) {
		if message, err := r.files.openRow(ctx, view.RowOf(&other)); err == nil {
			return message
		}
	}
	return nil
}

// Reachable returns a SourceError if a capture's payload cannot be had. It reads nothing while the
// source is in its place.
func (r *Reader) Reachable(ctx context.Context, c *view.Capture) error {
	place := &view.RowOf(c).Place
	source, _ := r.files.store.Source(place.Source)
	if _, err := os.Stat(filePath(&source, place)); err == nil {
		return nil
	}
	if view.IsUninspected(c) {
		_, err := r.view.Inspect(ctx, *c)
		return err
	}
	message, _, err := r.openAnyCopy(ctx, c)
	if err != nil {
		return err
	}
	return message.Body.Close()
}

// revisitHeader returns a revisit's own header, or what the index knows of it if its source is away.
func (f *Files) revisitHeader(ctx context.Context, revisit *view.Capture, original *records.Message) *records.Message {
	own, err := f.openCapture(ctx, revisit)
	if err != nil {
		return madeUpHeader(view.RowOf(revisit), original)
	}
	defer own.Body.Close()
	if !slices.ContainsFunc(own.Fields, isContentType) {
		own.Fields = append(own.Fields, contentTypeFields(original)...)
	}
	return own
}

// madeUpHeader builds a header from what the index knows of a row. If same is not nil, it is a message
// with the same payload, from which the charset is taken.
func madeUpHeader(row *rows.Row, same *records.Message) *records.Message {
	m := &records.Message{URL: row.URL, Proto: "HTTP/1.1", Status: row.Status, Reason: http.StatusText(row.Status), HasHeader: true}
	if same != nil {
		m.Fields = contentTypeFields(same)
	}
	// The other message's field may add a charset, but the type is the row's.
	if row.MIME != "" && (len(m.Fields) == 0 || !strings.HasPrefix(strings.ToLower(m.Fields[0].Value), row.MIME)) {
		m.Fields = []warc.Field{{Name: "Content-Type", Value: row.MIME}}
	}
	if row.Flags.Has(rows.Gzipped) {
		m.Coding = "gzip"
		m.Fields = append(m.Fields, warc.Field{Name: "Content-Encoding", Value: m.Coding})
	}
	if row.Redirect != "" {
		m.Fields = append(m.Fields, warc.Field{Name: "Location", Value: row.Redirect})
	}
	return m
}

func contentTypeFields(m *records.Message) []warc.Field {
	if i := slices.IndexFunc(m.Fields, isContentType); i >= 0 {
		return []warc.Field{m.Fields[i]}
	}
	return nil
}

func isContentType(f warc.Field) bool {
	return strings.EqualFold(f.Name, "Content-Type")
}

// Open is Read, but also returns the payload without its content coding, and without what a web
// archive added to a recovered file. Closing that payload closes the response's Body.
func (r *Reader) Open(ctx context.Context, c view.Capture) (*Response, io.ReadCloser, error) {
	response, err := r.Read(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	decoded, err := response.Decoded()
	if err != nil {
		return nil, nil, err
	}
	cleaned := clean.Reader(decoded, c.MIME, clean.Options{Wayback: c.Recovered})
	return response, struct {
		io.Reader
		io.Closer
	}{cleaned, decoded}, nil
}
