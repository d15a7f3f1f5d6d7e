package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/gzip"

	"revenant/internal/testkit"
)

// A sparseFile is a start, zeros and an end. It counts what is read of it.
type sparseFile struct {
	start, end string
	size       int64
	read       atomic.Int64
}

func (f *sparseFile) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	if offset < int64(len(f.start)) {
		copy(p, f.start[offset:])
	}
	if at := f.size - int64(len(f.end)) - offset; at < int64(len(p)) {
		copy(p[max(at, 0):], f.end[max(-at, 0):])
	}
	f.read.Add(int64(len(p)))
	return len(p), nil
}

// largeRecord has a payload of zeros and then "end". Its digest is that of something else.
func largeRecord(payload int64) *sparseFile {
	const httpHeader = "HTTP/1.1 200 OK\r\n\r\n"
	start := fmt.Sprintf("WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\nWARC-Date: 2005\r\nWARC-Payload-Digest: %s\r\nContent-Length: %d\r\n\r\n%s",
		site, testkit.Digest(""), int64(len(httpHeader))+payload, httpHeader)
	return &sparseFile{start: start, end: "end\r\n\r\n", size: int64(len(start)) + payload + 4}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestALargeRecordStreams(t *testing.T) {
	const payload = 64 << 20
	plain := largeRecord(payload)
	var member bytes.Buffer
	w := must(gzip.NewWriterLevel(&member, gzip.BestSpeed))
	must(io.Copy(w, io.NewSectionReader(plain, 0, plain.size)))
	must(0, w.Close())
	for _, file := range []*io.SectionReader{io.NewSectionReader(plain, 0, plain.size), io.NewSectionReader(bytes.NewReader(member.Bytes()), 0, int64(member.Len()))} {
		if allocated := allocatedBy(func() { scanOpenVerify(t, file, payload) }); allocated > payload/8 {
			t.Errorf("%d bytes were allocated", allocated)
		}
	}
}

func scanOpenVerify(tb testing.TB, file *io.SectionReader, payload int64) {
	r := &result{}
	must(0, Scan(tb.Context(), file, file.Size(), 0, r))
	place := r.rows[0].Place
	m := must(Open(file, place))
	defer m.Body.Close()
	if n := must(io.Copy(io.Discard, m.Body)); n != payload || place.Size != payload || Verify(file, place) == nil {
		tb.Errorf("read %d bytes of %d, or the wrong digest passed", n, place.Size)
	}
}

func TestTheEndOfAPlainRecordIsReachedBySeeking(t *testing.T) {
	const payload = 5 << 30
	file := largeRecord(payload)
	place := scan(t, plainFile(t, page("1"))).rows[0].Place
	place.Length = file.size - 4
	m := must(Open(file, place))
	defer m.Body.Close()
	must(0, m.Body.Discard(payload-3))
	if end := must(io.ReadAll(m.Body)); string(end) != "end" || file.read.Load() > 1<<20 {
		t.Errorf("got %q after reading %d bytes", end, file.read.Load())
	}
}

func TestAFileCompressedWholeIsToldFromItsStart(t *testing.T) {
	file := &sparseFile{start: string(uncompressedMember(bytes.Repeat(plainFile(t, page("1")), 1000))), size: 1 << 30}
	if err := Scan(t.Context(), file, file.size, 0, &result{}); !errors.Is(err, ErrNotSeekable) || file.read.Load() > 1<<20 {
		t.Errorf("%v after reading %d bytes", err, file.read.Load())
	}
}
