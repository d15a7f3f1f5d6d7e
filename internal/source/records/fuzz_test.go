package records

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"golang.org/x/net/http/httpguts"

	"revenant/index/warc"
	"revenant/internal/testkit"
)

// checkAnyFile wants of any bytes that each row opens as it says, and that resuming agrees.
func checkAnyFile(t *testing.T, file []byte) {
	Sniff(bytes.NewReader(file), int64(len(file)))
	r, err := scanFrom(file, 0, partSize)
	if errors.Is(err, ErrNotSeekable) {
		if err := readInflated(bytes.NewReader(file), int64(len(file))); err != nil {
			t.Fatal(err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range r.rows {
		r.open(t, row)
		if err := Verify(bytes.NewReader(file), row.Place); err != nil && !errors.Is(err, warc.ErrDigest) && !errors.Is(err, warc.ErrNonconforming) {
			t.Fatal(err)
		}
	}
	checkResuming(t, r)
}

// FuzzWARC also stores its input as two members, which mutation alone would seldom keep sound.
func FuzzWARC(f *testing.F) {
	f.Add(plainFile(f, page("1"), post(`{"a":1}`, "urn:a"), testkit.Record{URL: site, ID: "urn:a", Type: "revisit"}), uint16(290))
	f.Add(plainFile(f, page("1", "Content-Length: 70", "WARC-Payload-Digest:"), page("2", "Content-Length: 500")), uint16(5))
	f.Fuzz(func(t *testing.T, file []byte, cut uint16) {
		checkAnyFile(t, file)
		at := min(int(cut), len(file))
		checkAnyFile(t, append(encode("gzip", file[:at]), encode("gzip", file[at:])...))
	})
}

func FuzzARC(f *testing.F) {
	f.Add("http://example.org/ 192.0.2.1 19961104142103 text/html 20\nHTTP/1.0 200 OK\n\nabc\nhttp://example.org/a b 192.0.2.1 199611041421 no-type 2\nhi\n")
	f.Fuzz(func(t *testing.T, records string) {
		checkAnyFile(t, []byte("filedesc://a.arc 0.0.0.0 19960923142103 text/plain 4\n1 0\n\n"+records))
	})
}

func FuzzMembers(f *testing.F) {
	for seed := range uint64(packings) {
		g := newGenerator(seed)
		f.Add(g.join(g.pack([]*made{g.record("resource", "text/plain", []byte("one"), nil), g.record("resource", "text/plain", []byte("two"), nil)})))
	}
	f.Fuzz(checkAnyFile)
}

func FuzzHTTP(f *testing.F) {
	f.Add("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n c\r\nTransfer-Encoding: chunked\r\n\r\n5;x\r\nhello\r\n0\r\nT: v\r\n\r\n")
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		f.Add("HTTP/1.0 200\nContent-Encoding: gzip, " + coding + "\n\n" + coded(coding, coded("gzip", "hello")))
	}
	f.Fuzz(func(t *testing.T, block string) {
		r := scan(t, plainFile(t, testkit.Record{URL: site, Block: block}))
		if len(r.rows) != 1 {
			t.Fatalf("%d rows; problems: %+v", len(r.rows), r.problems)
		}
		m, payload := r.open(t, r.rows[0])
		for _, field := range m.Fields {
			if !httpguts.ValidHeaderFieldName(field.Name) || !httpguts.ValidHeaderFieldValue(field.Value) {
				t.Errorf("the field %q cannot be sent", field)
			}
		}
		if m.Status < 100 || m.Status > 999 || !httpguts.ValidHeaderFieldValue(m.Proto+m.Reason) {
			t.Errorf("the status line %q %d %q cannot be sent", m.Proto, m.Status, m.Reason)
		}
		if decoder, err := warc.Decode(bytes.NewReader(payload), m.Coding); err == nil {
			_, _ = io.CopyN(io.Discard, decoder, 1<<20) // it may fail, but not panic or hang
			decoder.Close()
		}
	})
}
