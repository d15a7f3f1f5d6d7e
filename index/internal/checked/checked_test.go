package checked

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

const payload = "the bytes that were added"

// A fakeBody gives its content one byte at a time, and counts how often it is closed.
type fakeBody struct {
	io.Reader
	closed int
}

func (b *fakeBody) Discard(n int64) error {
	_, err := io.CopyN(io.Discard, b, n)
	return err
}

func (b *fakeBody) Close() error {
	b.closed++
	return nil
}

func onDisk(content string) (*fakeBody, Expected) {
	return &fakeBody{Reader: iotest.OneByteReader(strings.NewReader(content))}, Expected{
		Size:     int64(len(payload)),
		CRC:      crc32.Checksum([]byte(payload), Table),
		File:     io.NopCloser(nil),
		Describe: func(err error) error { return fmt.Errorf("a.warc: %w", err) },
	}
}

func TestOnlyTheRightBytesAreEverGivenWhole(t *testing.T) {
	for content, wantErr := range map[string]error{
		payload:                  nil,
		payload + " and more":    nil,
		strings.ToUpper(payload): errMismatch,
		payload[:10]:             io.ErrUnexpectedEOF,
	} {
		got, err := io.ReadAll(Stream(onDisk(content)))
		if !errors.Is(err, wantErr) || (len(got) == len(payload)) != (wantErr == nil) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "a.warc: ") {
			t.Errorf("%q: the error %q does not name the source", content, err)
		}
	}
}

func TestARangeIsReadWithoutTheChecksum(t *testing.T) {
	body := Stream(onDisk(payload))
	if err := body.Discard(int64(len(payload)) + 1); err == nil {
		t.Error("skipped past the end")
	}
	if err := body.Discard(4); err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(body); string(got) != payload[4:] || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBufferFailsBeforeTheFirstByte(t *testing.T) {
	changed, want := onDisk(strings.ToUpper(payload))
	if _, err := Buffer(Stream(changed, want), want.Size); !errors.Is(err, errMismatch) || changed.closed != 1 {
		t.Errorf("got %v, and the source was closed %d times", err, changed.closed)
	}

	body, err := Buffer(Stream(onDisk(payload)), want.Size)
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	if got, err := io.ReadAll(body); string(got) != payload || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
