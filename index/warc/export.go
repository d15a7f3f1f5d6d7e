package warc

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nlnwa/gowarc/v3"
)

// RawMessage is like Message, but also returns the HTTP header as it is stored.
func (r *Reader) RawMessage() (*Message, []byte, error) {
	var head bytes.Buffer
	r.tap = &head
	m, err := r.Message()
	r.tap = nil
	return m, head.Bytes(), err
}

// Export writes the record, which must be unread, as uncompressed WARC. Its header is kept byte for
// byte, unless it gives a wrong length or has nonstandard line ends. An ARC record gets a WARC
// header.
func (r *Reader) Export(w io.Writer) error {
	header := r.header
	length := strconv.FormatInt(r.length, 10)
	if r.separator != "\r\n\r\n" || Get(r.Fields, gowarc.ContentLength) != length {
		fields := r.Fields
		if r.version == "" {
			fields = r.fieldsForARC()
		}
		var lines strings.Builder
		lines.WriteString(cmp.Or(r.version, gowarc.V1_1.String()) + "\r\n")
		for _, field := range fields {
			if !field.is(gowarc.ContentLength) {
				lines.WriteString(field.Name + ": " + field.Value + "\r\n")
			}
		}
		header = lines.String() + gowarc.ContentLength + ": " + length + "\r\n\r\n"
	}
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(header), r, strings.NewReader("\r\n\r\n")))
	return err
}

// fieldsForARC returns the WARC header fields for an ARC record. The record id is derived from the
// record, so that every export gives the same one.
func (r *Reader) fieldsForARC() []Field {
	kind := r.Type
	contentType := cmp.Or(Get(r.Fields, gowarc.ContentType), "application/octet-stream")
	if head, _ := r.peek(lookahead); isStatusLine(bytes.TrimLeft(head, " \t\r\n")) {
		contentType = defaultContentTypes["response"]
	} else if kind == "warcinfo" {
		kind = "metadata" // An ARC's first record is not made of WARC fields.
	}
	id := uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, r.Fields, r.length, r.stream.start))
	fields := []Field{
		{gowarc.WarcType, kind},
		{gowarc.WarcRecordID, "<" + id.URN() + ">"},
		{gowarc.WarcDate, r.Time(gowarc.WarcDate).Format(time.RFC3339)},
		{gowarc.WarcTargetURI, r.URL},
		{gowarc.ContentType, contentType},
	}
	if address := Get(r.Fields, gowarc.WarcIPAddress); strings.ContainsAny(address, ".:") {
		fields = append(fields, Field{gowarc.WarcIPAddress, address})
	}
	return fields
}
