package warc

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
)

// A Container is a WARC or ARC file: plain, gzip or zstd. Any number of goroutines may use it.
type Container struct {
	source      *source
	compression compression
	arc         bool
	recognised  bool
}

// sniffWindow is how far into a file with a damaged start a record is looked for.
const sniffWindow = 64 << 10

// NewContainer detects the format of a file from its content. It fails only if reading r fails;
// Recognised reports whether the file is a container at all.
func NewContainer(r io.ReaderAt, size int64) (*Container, error) {
	c := &Container{source: &source{r: r, end: size}}
	s := newStream(context.Background(), c.source, plain)
	defer s.close()
	if !c.recogniseStart(s) {
		c.recogniseAfterDamage(s)
	}
	return c, s.failure
}

// Recognised reports whether the file looks like a WARC or ARC file.
func (c *Container) Recognised() bool { return c.recognised }

// recogniseStart sets the container's format from the first bytes of the file, and reports whether
// a record or a zstd dictionary starts there.
func (c *Container) recogniseStart(s *stream) bool {
	stored, _ := s.in.Peek(len(zstdMagic))
	c.compression = compressionOf(stored)
	c.recognised = string(stored) == dictionaryMagic
	s.compression = c.compression
	head := s.headAt(0)
	s.joins = joinAll
	for len(head) < lookahead && !startsRecord(head) && s.offset() < sniffWindow && s.join() {
		s.skipBlanks()
		head = s.peek(lookahead)
	}
	line, isARC := parseARCLine(head)
	c.arc = isARC
	// A line of a crawl log can pass for an ARC header, but no HTTP response follows it.
	isARC = isARC && (strings.HasPrefix(line.url, "filedesc:") || isStatusLine(head[line.size:]))
	c.recognised = c.recognised || isARC || versionLine(head) > 0
	return c.recognised
}

// recogniseAfterDamage looks for a record near the start of a file that does not begin with one. It
// leaves alone a file that is intact and of another format, since a zip or a page may well contain
// a record.
func (c *Container) recogniseAfterDamage(s *stream) {
	if c.compression != plain {
		s.skip(4 * sniffWindow)
		if !s.damaged() || s.cut() {
			return
		}
		c.recogniseFrom(s, c.compression)
		return
	}
	s.begin(0)
	if isOtherFormat(s.peek(512)) {
		return
	}
	if !c.recogniseFrom(s, gzipMember) && !c.recogniseFrom(s, zstdFrame) {
		c.recogniseFrom(s, plain)
	}
}

// recogniseFrom looks for a record near the start of the file on the assumption that it has the
// guessed compression. If it finds one, it sets the container's format.
func (c *Container) recogniseFrom(s *stream, guess compression) bool {
	s.compression = guess
	offset := s.find(1, min(sniffWindow, c.source.end), false)
	if offset >= min(sniffWindow, c.source.end) {
		return false
	}
	head := s.headAt(offset)
	// Texts that quote a record seldom keep its line ends.
	if guess == plain && !bytes.HasSuffix(head[:versionLine(head)], []byte("\r\n")) {
		return false
	}
	c.compression = guess
	c.arc = versionLine(head) == 0
	c.recognised = true
	return true
}

func isOtherFormat(head []byte) bool {
	const tarMagicAt = 257
	isTar := bytes.HasPrefix(head[min(len(head), tarMagicAt):], []byte("ustar"))
	is7z := bytes.HasPrefix(head, []byte("7z\xbc\xaf"))
	if isTar || is7z {
		return true
	}
	kind := http.DetectContentType(head)
	return kind != "application/octet-stream" && !strings.HasPrefix(kind, "text/plain")
}

// Find returns the first offset in [from, until) where a record seems to start, or until if there
// is none. The result is a guess, since a payload may itself contain records. It is confirmed only
// when a Scan from an earlier record arrives at the same offset.
func (c *Container) Find(ctx context.Context, from, until int64) (int64, error) {
	s := newStream(ctx, c.source, c.compression)
	defer s.close()
	return s.find(from, until, c.arc), s.failure
}

// holdsContainer reports whether the payload of the record at offset is itself a container,
// whose records must not be taken for the file's own.
func (s *scanner) holdsContainer(offset int64) bool {
	r, err := s.recordAt(offset)
	if err != nil {
		return false
	}
	r.resize(min(r.length, int64(len(s.need(bufferSize)))))
	m, err := r.Message()
	if err != nil {
		return false
	}
	// If a crawler dies after writing a record's header, its next record stands where the block
	// should be. Such a block has no HTTP header, and is not a nested container.
	hasPayload := m.HasHeader || r.Type == "resource"
	if !hasPayload || !mayBeContainer(m.MediaType()) {
		return false
	}
	head, _ := r.peek(framingWindow)
	if m.chunks != nil {
		head = bytes.Join(previewChunks(head).chunks, nil)
	}
	if len(head) == 0 || isBlank(head[0]) {
		return false
	}
	inner := &Container{source: &source{r: bytes.NewReader(head), end: int64(len(head))}}
	probe := newStream(s.ctx, inner.source, plain)
	defer probe.close()
	return inner.recogniseStart(probe)
}

func mayBeContainer(mediaType string) bool {
	kind, _, _ := strings.Cut(mediaType, "/")
	return kind == "" || kind == "application" || kind == "binary" || mediaType == "text/plain"
}
