package warc

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"
	"golang.org/x/net/http/httpguts"

	"revenant/internal/watched"
)

// A Record is a WARC record to be written.
type Record struct {
	Type        string    // "response", "request", "resource", "revisit", "metadata", "warcinfo"...
	ID          string    // a URI without brackets; a random one if empty
	URL         string    // the target URI
	Date        time.Time // now if zero
	ContentType string    // the block's type; if empty, the usual one for Type
	Fields      []Field   // further header fields. The length and absent SHA-1 digests are added.
	Block       io.Reader // nil is an empty block
}

// Written describes a record that a Writer has written.
type Written struct {
	ID             string
	Offset, Length int64  // where its gzip member lies, counted from the Writer's first byte
	PayloadDigest  string // as in its header: "sha1:" and base32, unless Fields gave another
}

// A Writer writes WARC 1.1 records, each as a gzip member. Records with given ids and dates always
// produce the same bytes. A large block passes through a temporary file, since its length and
// digests must be written before it. A Writer buffers nothing between records, so it needs no
// closing.
type Writer struct {
	out    watched.Writer
	buffer *bufio.Writer
	member *gzip.Writer
}

// NewWriter returns a Writer to w.
func NewWriter(w io.Writer) *Writer {
	writer := &Writer{out: watched.Writer{To: w}}
	writer.buffer = bufio.NewWriterSize(&writer.out, bufferSize)
	writer.member = gzip.NewWriter(writer.buffer)
	return writer
}

// Write appends a record. If the record breaks the standard or its block cannot be read, Write
// returns an error and writes nothing. After an error of the underlying writer, every later Write
// fails.
func (w *Writer) Write(r Record) (Written, error) {
	record, err := r.build()
	if err != nil {
		return Written{}, fmt.Errorf("%s record for %q: %w", r.Type, r.URL, err)
	}
	defer record.Close()
	offset := w.out.Count
	w.member.Reset(w.buffer)
	if _, _, err := gowarc.NewMarshaler().Marshal(w.member, record, 0); err != nil {
		return Written{}, err
	}
	if err := cmp.Or(w.member.Close(), w.buffer.Flush()); err != nil {
		return Written{}, err
	}
	return Written{
		ID:            record.RecordId(),
		Offset:        offset,
		Length:        w.out.Count - offset,
		PayloadDigest: record.WarcHeader().Get(gowarc.WarcPayloadDigest),
	}, nil
}

var defaultContentTypes = map[string]string{
	"response": "application/http; msgtype=response",
	"revisit":  "application/http; msgtype=response",
	"request":  "application/http; msgtype=request",
	"warcinfo": gowarc.ApplicationWarcFields,
	"metadata": gowarc.ApplicationWarcFields,
}

func (r Record) header() ([]Field, error) {
	if r.ID == "" {
		r.ID = uuid.Must(uuid.NewRandomFromReader(rand.Reader)).URN()
	}
	if r.Date.IsZero() {
		r.Date = time.Now().Truncate(time.Second)
	}
	fields := []Field{
		{gowarc.WarcRecordID, "<" + r.ID + ">"},
		{gowarc.WarcDate, r.Date.UTC().Format(time.RFC3339Nano)},
		{gowarc.ContentType, cmp.Or(r.ContentType, defaultContentTypes[r.Type], "application/octet-stream")},
	}
	if r.URL != "" {
		fields = append(fields, Field{gowarc.WarcTargetURI, r.URL})
	}
	fields = append(fields, r.Fields...)
	for _, field := range fields {
		if !httpguts.ValidHeaderFieldName(field.Name) || !httpguts.ValidHeaderFieldValue(field.Value) {
			return nil, fmt.Errorf("%q: %q cannot be a header line", field.Name, field.Value)
		}
	}
	return fields, nil
}

func (r Record) build() (gowarc.WarcRecord, error) {
	fields, err := r.header()
	if err != nil {
		return nil, err
	}
	builder := newBuilder(r.Type,
		gowarc.WithSpecViolationPolicy(gowarc.ErrFail),
		gowarc.WithUnknownRecordTypePolicy(gowarc.ErrFail),
		gowarc.WithAddMissingDigest(true),
		gowarc.WithDefaultDigestAlgorithm("sha1"),
		gowarc.WithDefaultDigestEncoding(gowarc.Base32))
	for _, field := range fields {
		builder.AddWarcHeader(field.Name, field.Value)
	}
	if r.Block != nil {
		if _, err := io.Copy(builder, r.Block); err != nil {
			_ = builder.Close()
			return nil, err
		}
	}
	record, _, err := builder.Build()
	return record, err
}

// builderSetup is held while gowarc makes a builder, which writes to a global of the uuid package.
var builderSetup sync.Mutex

// newBuilder starts a gowarc record. An unknown record type is reported later, by Build.
func newBuilder(recordType string, options ...gowarc.WarcRecordOption) gowarc.WarcRecordBuilder {
	builderSetup.Lock()
	defer builderSetup.Unlock()
	for known := gowarc.Warcinfo; known <= gowarc.Continuation; known <<= 1 {
		if known.String() == recordType {
			return gowarc.NewRecordBuilder(known, options...)
		}
	}
	builder := gowarc.NewRecordBuilder(0, options...)
	builder.AddWarcHeader(gowarc.WarcType, recordType)
	return builder
}
