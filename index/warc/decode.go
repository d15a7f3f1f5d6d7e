package warc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Decode removes a content coding: gzip, deflate (zlib or raw), br, zstd, none, or a list of
// them as in a Content-Encoding header. Reading fails with ErrLimit once the result is past both
// 128 MiB and 250 times its input. Closing the result does not close body.
func Decode(body io.Reader, coding string) (io.ReadCloser, error) {
	codings := appendCodings(nil, coding)
	if len(codings) == 0 {
		return io.NopCloser(body), nil
	}
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("%w: more than %d content codings", ErrLimit, maxCodings)
	}
	d := &decoded{in: tally{r: body}}
	d.out = &d.in
	for _, name := range slices.Backward(codings) {
		l := layers.Get().(*layer)
		d.layers = append(d.layers, l)
		var err error
		if d.out, err = l.open(d.out, name); err != nil {
			_ = d.Close()
			return nil, fmt.Errorf("content coding %q: %w", name, err)
		}
	}
	return d, nil
}

// appendCodings appends the codings that a header value lists, under their usual names.
func appendCodings(codings []string, list string) []string {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.ToLower(trimBlanks(name)); name != "" && name != "identity" {
			codings = append(codings, strings.TrimPrefix(name, "x-"))
		}
	}
	return codings
}

type decoded struct {
	in     tally
	out    io.Reader
	size   int64
	layers []*layer
}

func (d *decoded) Read(p []byte) (int, error) {
	if d.layers == nil {
		return 0, fs.ErrClosed
	}
	if d.size > payloadAllowance && d.size > d.in.n*payloadRatio {
		return 0, fmt.Errorf("%w: the payload expands to over %d MiB and %d times its size",
			ErrLimit, payloadAllowance>>20, payloadRatio)
	}
	n, err := d.out.Read(p)
	d.size += int64(n)
	if err == io.EOF {
		// A decoder may stop before the end of its input, where a reader that checks it would object.
		if _, err := io.Copy(io.Discard, &d.in); err != nil {
			return n, err
		}
	}
	if err != nil && d.in.err != nil {
		err = d.in.err
	}
	return n, zstdLimit(err)
}

func (d *decoded) Close() error {
	for _, l := range d.layers {
		l.in.Reset(nil)
		layers.Put(l)
	}
	d.layers = nil
	return nil
}

// A tally counts what is read, and keeps a failure that a decoder might disguise or drop.
type tally struct {
	r   io.Reader
	n   int64
	err error
}

func (t *tally) Read(p []byte) (int, error) {
	if t.err != nil {
		return 0, t.err
	}
	n, err := t.r.Read(p)
	t.n += int64(n)
	if err != io.EOF {
		t.err = err
	}
	return n, err
}

// A layer removes one coding. It keeps the decoders that are costly to make.
type layer struct {
	in   *bufio.Reader
	gzip gzip.Reader
	zstd *zstd.Decoder
}

var layers = sync.Pool{New: func() any { return &layer{in: bufio.NewReaderSize(nil, 16<<10)} }}

func (l *layer) open(r io.Reader, coding string) (io.Reader, error) {
	l.in.Reset(r)
	head, err := l.in.Peek(2)
	if len(head) == 0 && errors.Is(err, io.EOF) {
		return l.in, nil
	}
	switch coding {
	case "gzip":
		return l, l.nextMember()
	case "deflate":
		if isZlib(head) {
			return zlib.NewReader(l.in)
		}
		return flate.NewReader(l.in), nil
	case "br":
		return brotli.NewReader(l.in), nil
	case "zstd":
		if l.zstd == nil {
			if l.zstd, err = newZstdDecoder(); err != nil {
				return nil, err
			}
		}
		return l.zstd, l.zstd.Reset(l.in)
	}
	return nil, errors.ErrUnsupported
}

func (l *layer) nextMember() error {
	err := l.gzip.Reset(l.in)
	l.gzip.Multistream(false)
	return err
}

// Read reads gzip members and ignores other bytes after them, as browsers do.
func (l *layer) Read(p []byte) (int, error) {
	n, err := l.gzip.Read(p)
	if errors.Is(err, io.EOF) {
		if head, _ := l.in.Peek(len(gzipMagic)); string(head) == gzipMagic {
			err = l.nextMember()
		}
	}
	return n, err
}

const (
	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

func isZlib(head []byte) bool {
	return len(head) >= 2 && head[0]&0x8f == 8 && head[1]&0x20 == 0 && (int(head[0])<<8|int(head[1]))%31 == 0
}

// newZstdDecoder returns a decoder that starts no goroutines, and so needs no closing.
func newZstdDecoder(options ...zstd.DOption) (*zstd.Decoder, error) {
	return zstd.NewReader(nil, append(options, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))...)
}

func zstdLimit(err error) error {
	if err != nil && (errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)) {
		return fmt.Errorf("%w: a zstd window of over %d MiB", ErrLimit, maxWindow>>20)
	}
	return err
}
