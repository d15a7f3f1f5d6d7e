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

// NewContainer tells the format of a file by its content. It fails only if r does.
func NewContainer(r io.ReaderAt, size int64) (*Container, error) {
	c := &Container{source: &source{r: r, end: size}}
	s := newStream(context.Background(), c.source, plain)
	defer s.close()
	if !c.recogniseStart(s) {
		c.recogniseAfterDamage(s)
	}
	return c, s.failure
}

// Recognised reports whether the file looks like a container at all.
func (c *Container) Recognised() bool { return c.recognised }

func (c *Container) recogniseStart(s *stream) bool {
	stored, _ := s.in.Peek(len(zstdMagic))
	c.compression = compressionOf(stored)
	c.recognised = string(stored) == dictionaryMagic
	s.compression = c.compression
	head := s.headAt(0)
	for s.joins = joinAll; len(head) < lookahead && !startsRecord(head) && s.offset() < sniffWindow && s.join(); {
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

// recogniseAfterDamage looks for a record near the start, unless the file is sound and
// something else: a bundle or a page may well hold one.
func (c *Container) recogniseAfterDamage(s *stream) {
	if c.compression != plain {
		if s.skip(4 * sniffWindow); !s.damaged() || s.cut() {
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
	c.compression, c.arc, c.recognised = guess, versionLine(head) == 0, true
	return true
}

func isOtherFormat(head []byte) bool {
	const tarMagicAt = 257
	if bytes.HasPrefix(head[min(len(head), tarMagicAt):], []byte("ustar")) || bytes.HasPrefix(head, []byte("7z\xbc\xaf")) {
		return true
	}
	kind := http.DetectContentType(head)
	return kind != "application/octet-stream" && !strings.HasPrefix(kind, "text/plain")
}

// Find returns the first offset in [from, until) where a record seems to start, or else until.
// Only a scan that arrives there proves it, since a payload may itself hold records.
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
	// A crawler that dies between a header and its payload also leaves a record in that place.
	if err != nil || !m.HasHeader && r.Type != "resource" || !mayBeContainer(m.MediaType()) {
		return false
	}
	head, _ := r.peek(framingWindow)
	if m.chunks != nil {
		head = bytes.Join(walkChunks(head).chunks, nil)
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
