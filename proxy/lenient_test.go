package proxy

import (
	"bytes"
	"io"
	"net"
	"testing"
	"testing/iotest"
)

type readerConn struct {
	net.Conn
	reader io.Reader
}

func (c readerConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func repaired(t *testing.T, r io.Reader) []byte {
	t.Helper()
	text, err := io.ReadAll(newLenientConn(readerConn{reader: r}))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func FuzzRepairDoesNotDependOnHowBytesArrive(f *testing.F) {
	f.Add([]byte("GET /100%.html?% HTTP/1.1\r\nHost: a\r\n\r\n\r\nPOST http://a/% x HTTP/1.0\nContent-Length: 3\n\n%\n\nGET /%4 HTTP/1.1\r\n\r\n"))
	f.Add([]byte("CONNECT a:443 HTTP/1.1\r\n\r\n\x16\x03% \n\n"))
	f.Add([]byte("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n%\r\n0\r\n\r\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if len(stream) > headerLimit/2 {
			return
		}
		whole, trickled := repaired(t, bytes.NewReader(stream)), repaired(t, iotest.OneByteReader(bytes.NewReader(stream)))
		if !bytes.Equal(whole, trickled) {
			t.Errorf("at once %q, and byte by byte %q", whole, trickled)
		}
	})
}
