package warc

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"revenant/internal/testkit"
)

func decodeAll(body io.Reader, coding string) (int64, error) {
	decoder, err := Decode(body, coding)
	if err != nil {
		return 0, err
	}
	defer decoder.Close()
	return io.Copy(io.Discard, decoder)
}

func TestDecodeRefusals(t *testing.T) {
	zeros := testkit.Gzip(make([]byte, 1<<20))
	for name, c := range map[string]struct {
		body   []byte
		coding string
		want   error
	}{
		"expansion":        {bytes.Repeat(zeros, 1000), "gzip", ErrLimit},
		"nested expansion": {testkit.Gzip(bytes.Repeat(zeros, 1000)), "gzip, gzip", ErrLimit},
		"too many codings": {zeros, "gzip, gzip, gzip, gzip, gzip", ErrLimit},
		"zstd window":      {[]byte(zstdMagic + "\x00\xa0\x01\x00\x00"), "zstd", ErrLimit},
		"unknown coding":   {zeros, "compress", errors.ErrUnsupported},
		"cut short":        {zeros[:len(zeros)/2], "gzip", io.ErrUnexpectedEOF},
		"empty":            {nil, "gzip", nil},
		"identity":         {zeros, "identity", nil},
	} {
		if n, err := decodeAll(bytes.NewReader(c.body), c.coding); !errors.Is(err, c.want) || n > payloadAllowance+1<<20 {
			t.Errorf("%s: %v after %d bytes, want %v", name, err, n, c.want)
		}
	}
}

func TestDecodePassesOnAFailureAtTheEndOfItsInput(t *testing.T) {
	changed := errors.New("the source has changed")
	body := io.MultiReader(bytes.NewReader(testkit.Gzip([]byte("hello"))), iotest.ErrReader(changed))
	if _, err := decodeAll(body, "gzip"); !errors.Is(err, changed) {
		t.Errorf("got %v", err)
	}
}
