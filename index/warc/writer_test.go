package warc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"revenant/internal/testkit"
)

const (
	responseHeader = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n"
	exampleURL     = "http://example.org/a"
)

func TestWrittenRecordsAreStandardAndReadBack(t *testing.T) {
	large := strings.Repeat("past what is kept in memory ", 100000)
	records := []struct {
		Record
		block, payloadDigest string
	}{
		{Record{Type: "warcinfo"}, "software: test\r\n", ""},
		{Record{Type: "request", URL: exampleURL}, "GET /a HTTP/1.1\r\nHost: example.org\r\n\r\n", testkit.Digest("")},
		{Record{Type: "response", URL: exampleURL}, responseHeader + large, testkit.Digest(large)},
		{Record{Type: "resource", URL: exampleURL, ContentType: "text/plain"}, "hello", testkit.Digest("hello")},
		{Record{Type: "revisit", URL: exampleURL, Fields: []Field{
			{gowarc.WarcProfile, gowarc.ProfileIdenticalPayloadDigestV1_1}, {gowarc.WarcPayloadDigest, testkit.Digest(large)},
		}}, responseHeader, testkit.Digest(large)},
	}
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, r := range records {
		r.Block = strings.NewReader(r.block)
		written, err := w.Write(r.Record)
		if err != nil || written.PayloadDigest != r.payloadDigest {
			t.Fatalf("%s: %+v, %v", r.Type, written, err)
		}
		member := bufio.NewReader(bytes.NewReader(file.Bytes()[written.Offset:]))
		strict, _, violations, err := gowarc.NewUnmarshaler(gowarc.WithStrictValidation()).Unmarshal(member)
		if err != nil || len(violations) > 0 {
			t.Fatalf("%s: %v, %v", r.Type, err, violations)
		}
		strict.Close()
		read, err := Open(bytes.NewReader(file.Bytes()), 0, Extent{Offset: written.Offset, Length: written.Length})
		if err != nil {
			t.Fatal(err)
		}
		block, err := io.ReadAll(read)
		if err != nil || string(block) != r.block || read.ID != written.ID || read.Type != r.Type || read.URL != r.URL {
			t.Errorf("%s: read %v with %d bytes, %v", r.Type, read, len(block), err)
		}
		read.Close()
	}
}

func TestTheSameRecordGivesTheSameBytes(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file)
	for range 2 {
		record := Record{Type: "response", ID: "urn:test:1", URL: exampleURL, Date: time.Unix(1e9, 0), Block: strings.NewReader(responseHeader)}
		if _, err := w.Write(record); err != nil {
			t.Fatal(err)
		}
	}
	if half := file.Len() / 2; !bytes.Equal(file.Bytes()[:half], file.Bytes()[half:]) {
		t.Error("the two members differ")
	}
}

func TestABadRecordIsRefusedWithNothingWritten(t *testing.T) {
	for name, record := range map[string]Record{
		"line break in the URI": {Type: "resource", URL: exampleURL + "\r\nWARC-Type: revisit"},
		"unknown type":          {Type: "rumour", URL: exampleURL},
		"no URI at all":         {Type: "resource", URL: "not a URI"},
		"wrong digest":          {Type: "resource", URL: exampleURL, Fields: []Field{{gowarc.WarcBlockDigest, testkit.Digest("x")}}},
		"unreadable block":      {Type: "resource", URL: exampleURL, Block: iotest.ErrReader(errors.New("gone"))},
		"block cut short":       {Type: "resource", URL: exampleURL, Block: iotest.ErrReader(io.ErrUnexpectedEOF)},
	} {
		var file bytes.Buffer
		if _, err := NewWriter(&file).Write(record); err == nil || file.Len() > 0 {
			t.Errorf("%s: %v, with %d bytes written", name, err, file.Len())
		}
	}
}
