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

	"revenant/internal/watched"
)

// Decode returns a reader that removes a content coding from body. The coding is gzip, deflate
// (zlib or raw), br, zstd, empty, or a list of them as in a Content-Encoding header. Reading fails
// with ErrLimit once the output exceeds both 128 MiB and 250 times the input. Closing the result
// does not close body.
func Decode(body io.Reader, coding string) (io.ReadCloser, error) {
	codings := appendCodings(nil, coding)
	if len(codings) == 0 {
		return io.NopCloser(body), nil
	}
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("%w: more than %d content codings", ErrLimit, maxCodings)
	}
	d := &decodingReader{in: watched.Reader{From: body}}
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
		name = strings.ToLower(trimBlanks(name))
		if name != "" && name != "identity" {
			codings = append(codings, strings.TrimPrefix(name, "x-"))
		}
	}
	return codings
}

// A decodingReader is the result of Decode.
type decodingReader struct {
	in     watched.Reader // keeps a read error that a decoder might disguise or drop
	out    io.Reader      // the last layer's output
	size   int64          // the number of bytes decoded so far
	layers []*layer       // nil once closed
}

func (d *decodingReader) Read(p []byte) (int, error) {
	if d.layers == nil {
		return 0, fs.ErrClosed
	}
	if d.size > payloadAllowance && d.size > d.in.Count*payloadRatio {
		return 0, fmt.Errorf("%w: the payload expands to over %d MiB and %d times its size",
			ErrLimit, payloadAllowance>>20, payloadRatio)
	}
	n, err := d.out.Read(p)
	d.size += int64(n)
	if err == io.EOF {
		// A decoder may stop before the end of its input. Read the rest, since the underlying
		// reader may verify a checksum only at its end.
		if _, err := io.Copy(io.Discard, &d.in); err != nil {
			return n, err
		}
	}
	if err != nil && d.in.Err != nil {
		err = d.in.Err
	}
	return n, zstdLimit(err)
}

func (d *decodingReader) Close() error {
	for _, l := range d.layers {
		l.in.Reset(nil)
		layers.Put(l)
	}
	d.layers = nil
	return nil
}

// A layer removes one content coding. Layers are pooled, since their decoders are costly to create.
type layer struct {
	in   *bufio.Reader
	gzip gzip.Reader
	zstd *zstd.Decoder
}

var layers = sync.Pool{New: func() any { return &layer{in: bufio.NewReaderSize(nil, 16<<10)} }}

// open returns a reader that decodes r. An empty input decodes to nothing in every coding.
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

// zstdLimit turns the zstd library's errors about size into ErrLimit, and returns others unchanged.
func zstdLimit(err error) error {
	if err != nil && (errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)) {
		return fmt.Errorf("%w: a zstd window of over %d MiB", ErrLimit, maxWindow>>20)
	}
	return err
}
