package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/records"
	"revenant/index/warc"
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

// A SourceError says that a capture is in the index but its source cannot give it.
type SourceError struct {
	Path    string
	Changed bool // the source can be read, but no longer holds what was added
	Err     error
}

func (e *SourceError) Error() string {
	return e.Path + " " + e.advice()
}

func (e *SourceError) advice() string {
	if errors.Is(e.Err, errDecayed) {
		return fmt.Sprintf("has changed since it was added (%v): its captures are kept; restore it, or remove it and add it again", e.Err)
	}
	if e.Changed {
		return fmt.Sprintf("has changed since it was added (%v): restore it, or add it again", e.Err)
	}
	if IsURL(e.Path) {
		return fmt.Sprintf("is offline or has vanished (%v): try again later, or relocate it if it has moved", e.Err)
	}
	return fmt.Sprintf("is offline or has vanished (%v): connect its disk, or relocate it if it has moved", e.Err)
}

func (e *SourceError) Unwrap() error { return e.Err }

// Read opens a capture. A revisit keeps its own header and borrows its original's payload. If a
// source is offline or changed, another copy of the payload is used; with none, the error is a
// SourceError.
func (a *Archive) Read(ctx context.Context, c Capture) (*Response, error) {
	return a.read(ctx, c, a.blocked.Load())
}

func (a *Archive) read(ctx context.Context, c Capture, blocks *blockList) (*Response, error) {
	original, err := a.original(ctx, c, blocks)
	if err != nil {
		return nil, err
	}
	message, borrowed, err := a.openAnyCopy(ctx, &original.row, blocks)
	if err != nil {
		return nil, err
	}
	r := &Response{Coding: message.Coding, Size: original.row.Place.Size, Body: message.Body}
	head := message
	if borrowed {
		head = madeUpHeader(&original.row, message)
	}
	if c.Revisit && c.Status != 0 && c.Status != http.StatusNotModified {
		head = a.revisitHeader(ctx, &c.row, head)
	}
	r.Proto, r.Status, r.Reason, r.Fields = head.Proto, head.Status, head.Reason, head.Fields
	return r, nil
}

// maxCopiesTried bounds the work for a common payload whose disks are all offline.
const maxCopiesTried = 1000

// openAnyCopy opens a row, or if its source fails, borrows another record with the same payload.
func (a *Archive) openAnyCopy(ctx context.Context, row *captures.Row, blocks *blockList) (message *records.Message, borrowed bool, err error) {
	message, err = a.openRow(ctx, row)
	if _, failed := errors.AsType[*SourceError](err); !failed || row.Digest.Sum == "" {
		return message, false, err
	}
	if twin := a.openTwin(ctx, *row, blocks); twin != nil {
		return twin, true, nil
	}
	return nil, false, err
}

func (a *Archive) openTwin(ctx context.Context, row captures.Row, blocks *blockList) *records.Message {
	tried := 0
	for other, err := range a.store.WithDigest(row.Digest) {
		if tried++; err != nil || tried > maxCopiesTried {
			break
		}
		// A recorded digest can be wrong, so the checksums that were computed here must agree too.
		same := other.Place.Size == row.Place.Size && other.Place.CRC == row.Place.CRC
		if _, ok := a.lender(&other, blocks); !ok || !same || other.Place.Spot == row.Place.Spot {
			continue
		}
		if message, err := a.openRow(ctx, &other); err == nil {
			return message
		}
	}
	return nil
}

// revisitHeader returns a revisit's own header, or what the index knows of it if its source is away.
func (a *Archive) revisitHeader(ctx context.Context, revisit *captures.Row, original *records.Message) *records.Message {
	own, err := a.openRow(ctx, revisit)
	if err != nil {
		return madeUpHeader(revisit, original)
	}
	defer own.Body.Close()
	if !slices.ContainsFunc(own.Fields, isContentType) {
		own.Fields = append(own.Fields, contentTypeFields(original)...)
	}
	return own
}

// madeUpHeader gives a row a header from the index, and from a message with the same payload.
func madeUpHeader(row *captures.Row, twin *records.Message) *records.Message {
	m := &records.Message{URL: row.URL, Proto: "HTTP/1.1", Status: row.Status, Reason: http.StatusText(row.Status), HasHeader: true}
	if twin != nil {
		m.Fields = contentTypeFields(twin)
	}
	// The twin's field may add a charset, but the type is the row's.
	if row.MIME != "" && (len(m.Fields) == 0 || !strings.HasPrefix(strings.ToLower(m.Fields[0].Value), row.MIME)) {
		m.Fields = []warc.Field{{Name: "Content-Type", Value: row.MIME}}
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
