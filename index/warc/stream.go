package warc

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// A compression is the way a container is compressed. Its value is the word for one member in
// messages.
type compression string

const (
	plain      compression = ""
	gzipMember compression = "gzip member"
	zstdFrame  compression = "zstd frame"
)

func compressionOf(head []byte) compression {
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return gzipMember
	case bytes.HasPrefix(head, []byte(zstdMagic)), isSkippableFrame(head):
		return zstdFrame
	}
	return plain
}

func (c compression) magic() string {
	if c == gzipMember {
		return gzipMagic
	}
	return zstdMagic
}

var errNoMember = errors.New("not the start of a member")

// A stream gives the uncompressed bytes that start at an offset. In a plain file they run to the
// end of the file. In a compressed file they run to the end of one member, and of the members that
// join adds because the record continues in them.
type stream struct {
	input
	compression compression
	data        *bufio.Reader // the uncompressed bytes: in for a plain file, and otherwise out
	out         *bufio.Reader // buffers the decompressor's output
	scratch     []byte        // reused for header lines

	start    int64     // the offset that was given to begin
	produced int64     // the number of bytes decompressed since then
	member   io.Reader // the current member's decompressor
	ended    error     // nil inside a member, io.EOF after an intact one, or else what is wrong with it
	joins    joinRule
	gzip     gzip.Reader
	zstd     frameDecoder
}

// A joinRule says which of the following members a record may run on into.
type joinRule uint8

const (
	joinContinuations joinRule = iota // the members that do not start a record
	joinAll                           // every member, for a source that ends where the record does
	joinNone
)

var streams = sync.Pool{New: func() any {
	return &stream{input: input{in: bufio.NewReaderSize(nil, bufferSize)}}
}}

func newStream(ctx context.Context, src *source, c compression) *stream {
	s := streams.Get().(*stream)
	s.cursor = cursor{ctx: ctx, source: src}
	s.in.Reset(&s.cursor)
	s.compression = c
	s.joins = joinContinuations
	return s
}

// fork returns a second stream on the same source, and a function that closes it and passes any
// read error on to s.
func (s *stream) fork() (*stream, func()) {
	other := newStream(s.ctx, s.source, s.compression)
	return other, func() {
		s.failure = cmp.Or(s.failure, other.failure)
		other.close()
	}
}

func (s *stream) close() {
	s.zstd.release()
	s.cursor = cursor{}
	if cap(s.scratch) > bufferSize {
		s.scratch = nil
	}
	streams.Put(s)
}

// begin positions the stream at a stored offset. In a compressed file a member must start there.
func (s *stream) begin(offset int64) {
	s.seek(offset)
	s.start = offset
	s.produced = 0
	s.ended = nil
	if s.compression == plain {
		s.data = s.in
		return
	}
	if s.out == nil {
		s.out = bufio.NewReaderSize(nil, bufferSize)
	}
	s.data = s.out
	s.out.Reset(inflater{s})
	s.ended = s.openMember()
}

func (s *stream) openMember() error {
	head, _ := s.in.Peek(len(zstdMagic))
	if compressionOf(head) != s.compression {
		if bytes.HasPrefix([]byte(s.compression.magic()), head) {
			return io.ErrUnexpectedEOF
		}
		return errNoMember
	}
	if s.compression == zstdFrame {
		s.member = &s.zstd
		return s.zstd.open(&s.input)
	}
	s.member = &s.gzip
	err := s.gzip.Reset(s.in)
	s.gzip.Multistream(false)
	return notEOF(err)
}

// An inflater feeds a stream's out buffer.
type inflater struct{ *stream }

func (i inflater) Read(p []byte) (n int, err error) {
	for n == 0 && i.ended == nil {
		n, i.ended = i.member.Read(p)
	}
	i.produced += int64(n)
	if i.produced > memberAllowance && i.produced > (i.offset()-i.start)*memberRatio {
		i.ended = fmt.Errorf("%w: it expands to over %d GiB and %d times its size", ErrLimit, memberAllowance>>30, memberRatio)
	}
	if n > 0 {
		return n, nil
	}
	return 0, i.ended
}

// join moves on to the next member, if the current one ended cleanly and the join rule allows it.
// It reports whether it did.
func (s *stream) join() bool {
	if !s.finished() || s.joins == joinNone || s.offset() >= s.source.end {
		return false
	}
	if s.joins == joinContinuations {
		next, done := s.fork()
		head := next.headAt(s.offset())
		continues := !opensRecord(head) && (len(head) > 0 || !next.damaged())
		done()
		if !continues {
			return false
		}
	}
	s.ended = s.openMember()
	return true
}

// taken returns the number of uncompressed bytes consumed since the last call of begin.
func (s *stream) taken() int64 { return s.produced - int64(s.data.Buffered()) }

// finished reports whether the member has ended cleanly.
func (s *stream) finished() bool { return errors.Is(s.ended, io.EOF) }

// damaged reports whether the member is corrupt, cut short, or past a limit.
func (s *stream) damaged() bool { return s.ended != nil && !s.finished() }

// cut reports whether the file ends inside the member.
func (s *stream) cut() bool { return errors.Is(s.ended, io.ErrUnexpectedEOF) }

// shortReadError returns the error that explains why there are fewer bytes than a record needs.
func (s *stream) shortReadError() error {
	if s.failure == nil && s.damaged() {
		return fmt.Errorf("%s at offset %d: %w", s.compression, s.start, s.ended)
	}
	return cmp.Or(s.failure, io.ErrUnexpectedEOF)
}

// lookahead is how many bytes it takes to tell whether a record starts.
const lookahead = 16 << 10

// headAt begins at offset and returns the first bytes after any blanks.
func (s *stream) headAt(offset int64) []byte {
	s.begin(offset)
	s.skipBlanks()
	const firstLines = 128
	if head := s.peek(firstLines); len(head) < firstLines && startsLikeVersion(head) {
		defer func(rule joinRule) { s.joins = rule }(s.joins)
		s.joins = joinAll
		s.need(firstLines)
	}
	return s.peek(lookahead)
}

// peek returns the next n bytes, or as many as are left of the member.
func (s *stream) peek(n int) []byte {
	if s.ended != nil {
		n = min(n, s.data.Buffered())
	}
	b, _ := s.data.Peek(n) // the cause of a short result is kept in s.failure or s.ended
	return b
}

// need is like peek, but is for bytes that belong to the record, and so continues into the
// following members.
func (s *stream) need(n int) []byte {
	for {
		if b := s.peek(n); len(b) == n || !s.join() {
			return b
		}
	}
}

// available returns the buffered bytes of the record: at least one, unless there are no more.
func (s *stream) available() []byte {
	s.need(1)
	return s.peek(s.data.Buffered())
}

// advance consumes n bytes that peek has returned.
func (s *stream) advance(n int) { _, _ = s.data.Discard(n) }

// skip consumes up to n bytes and returns how many there were. It seeks in a plain file.
func (s *stream) skip(n int64) int64 {
	if s.compression == plain {
		n = min(n, s.source.end-s.offset())
		s.seek(s.offset() + n)
		return n
	}
	var skipped int64
	for skipped < n {
		step := min(n-skipped, int64(len(s.available())))
		if step == 0 {
			break
		}
		s.advance(int(step))
		skipped += step
	}
	return skipped
}

const byteOrderMark = "\xef\xbb\xbf"

// skipBlanks consumes the white space between records, and any byte order mark that an editor
// added.
func (s *stream) skipBlanks() (skipped int64) {
	for {
		b := s.peek(64)
		n := 0
		for n < len(b) && isBlank(b[n]) {
			n++
		}
		if n == 0 && bytes.HasPrefix(b, []byte(byteOrderMark)) {
			n = len(byteOrderMark)
		}
		if n == 0 {
			return skipped
		}
		s.advance(n)
		skipped += int64(n)
	}
}

func notEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
