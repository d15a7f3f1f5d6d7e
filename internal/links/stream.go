package links

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"revenant/internal/ascii"
	"revenant/internal/charset"
)

const (
	usualWindow   = 32 << 10
	largestWindow = 1 << 20
)

// A stream is a sliding window on a document. What the cursor has passed is copied to the output,
// unless it was replaced. Positions count code units, which are two bytes in UTF-16 and otherwise
// one.
type stream struct {
	src     io.Reader
	out     *bufio.Writer
	charset charset.Charset
	viewer  viewer
	width   int // the bytes in a code unit

	window     int      // the most bytes that raw may hold
	raw        []byte   // the window's bytes, as they are in the document
	view       []byte   // what scanners read: viewed if there is a viewer, and otherwise raw
	viewed     []byte   // the viewer's output for raw
	sent       int      // the units before this are written
	pos        int      // the cursor
	end        int      // scanners see no further
	rawElement *rawText // if set, the stream seems to end where this element does
	err        error    // io.EOF once all is read
}

var streams = sync.Pool{New: func() any {
	return &stream{out: bufio.NewWriterSize(nil, usualWindow), raw: make([]byte, 0, usualWindow)}
}}

func openStream(dst io.Writer, src io.Reader, cs charset.Charset) *stream {
	s := streams.Get().(*stream)
	*s = stream{src: src, out: s.out, charset: cs, window: largestWindow, raw: s.raw[:0], viewed: s.viewed[:0]}
	s.viewer, s.width = viewerFor(cs.Label)
	s.out.Reset(dst)
	return s
}

// close writes what is left in the window.
func (s *stream) close() error {
	_, _ = s.out.Write(s.raw[s.sent*s.width:]) // Flush returns the error
	err := s.out.Flush()
	if !errors.Is(s.err, io.EOF) {
		err = cmp.Or(s.err, err)
	}
	if cap(s.raw) == usualWindow {
		s.src = nil
		s.out.Reset(nil)
		streams.Put(s)
	}
	return err
}

// rest returns the view from the cursor on. It is valid until the next call of more.
func (s *stream) rest() []byte { return s.view[s.pos:s.end] }

func (s *stream) skip(n int) { s.pos += n }

// more makes rest longer. It reports false at the end of the input, and when rest already fills the
// largest window.
func (s *stream) more() bool {
	had := s.end - s.pos
	for s.end-s.pos == had {
		atEndTag := s.rawElement != nil && s.rawElement.closed
		if atEndTag || !s.read() {
			return false
		}
		s.advanceEnd()
	}
	return true
}

// need returns rest, with at least n units if there are that many.
func (s *stream) need(n int) []byte {
	for s.end-s.pos < n {
		if !s.more() {
			break
		}
	}
	return s.rest()
}

// hold returns rest, with all that is left of the input or with as much as fits in limit bytes.
func (s *stream) hold(limit int) []byte {
	s.window = limit
	rest := s.need(limit)
	s.window = largestWindow
	return rest
}

// read writes what the cursor has passed, drops it from the window, and reads on.
func (s *stream) read() bool {
	if s.err != nil {
		return false
	}
	s.send()
	s.err = s.out.Flush()
	if s.err != nil {
		return false
	}
	s.raw = slices.Delete(s.raw, 0, s.pos*s.width)
	if s.viewer != nil {
		s.viewed = slices.Delete(s.viewed, 0, s.pos)
	}
	s.end -= s.pos
	s.pos = 0
	s.sent = 0

	// A long token is scanned again after each read, so the reads grow with it.
	held := len(s.raw)
	room := held < s.window
	if room {
		want := held + 1
		if held > usualWindow/8 {
			want = min(2*held, s.window)
		}
		s.fill(want)
	}
	s.view = s.raw
	if s.viewer != nil {
		s.viewed = s.viewer(s.viewed, s.raw[len(s.viewed)*s.width:])
		s.view = s.viewed
	}
	return room
}

func (s *stream) fill(want int) {
	s.raw = slices.Grow(s.raw, want-len(s.raw))
	for len(s.raw) < want && s.err == nil {
		var n int
		n, s.err = s.src.Read(s.raw[len(s.raw):min(cap(s.raw), s.window)])
		s.raw = s.raw[:len(s.raw)+n]
	}
}

// advanceEnd lets scanners see as much of the window as they may.
func (s *stream) advanceEnd() {
	if s.rawElement == nil {
		s.end = len(s.view)
	} else {
		s.end += s.rawElement.scan(s.view[s.end:], s.err != nil)
	}
}

// within calls scan with the stream limited to the content of a raw text element, and then moves to
// the element's end tag.
func (s *stream) within(element string, scan func()) {
	s.rawElement = &rawText{element: element}
	s.end = s.pos
	s.advanceEnd()
	scan()
	s.skipAll()
	s.rawElement = nil
	s.advanceEnd()
}

func (s *stream) skipAll() {
	for s.pos = s.end; s.more(); {
		s.pos = s.end
	}
}

// skipPast moves past the next marker, or to the end, and reports whether it found one.
func (s *stream) skipPast(marker string) bool {
	for {
		rest := s.rest()
		if i := bytes.Index(rest, []byte(marker)); i >= 0 {
			s.skip(i + len(marker))
			return true
		}
		s.skip(max(0, len(rest)-len(marker)+1))
		if !s.more() {
			s.pos = s.end
			return false
		}
	}
}

// skipWhile moves past the units of a class, and reports whether another unit follows.
func (s *stream) skipWhile(class func(byte) bool) bool {
	for {
		s.pos = span(s.view[:s.end], s.pos, class)
		if s.pos < s.end {
			return true
		}
		if !s.more() {
			return false
		}
	}
}

// A class is a set of bytes.
type class [256]bool

func classOf(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

// unescapedStop returns the index of the first stop at or after i that is not escaped by a
// backslash. If there is none, it returns false and the index at which to resume once text is
// longer.
func unescapedStop(text []byte, i int, stops *class) (int, bool) {
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && (i+1 == len(text) || i+2 == len(text) && text[i+1] == '\r'):
			return i, false
		case c == '\\':
			i++
			if text[i] == '\r' && text[i+1] == '\n' {
				i++
			}
		case stops[c]:
			return i, true
		}
	}
	return i, false
}

// measure returns the distance to the next unescaped stop, if the window can hold it.
func (s *stream) measure(stops *class) (n int, found bool) {
	for {
		n, found = unescapedStop(s.rest(), n, stops)
		if found || !s.more() {
			return n, found
		}
	}
}

// skipThrough moves past the next unescaped stop, or to the end.
func (s *stream) skipThrough(stops *class) {
	for {
		n, found := unescapedStop(s.rest(), 0, stops)
		s.skip(n)
		if found {
			s.skip(1)
			return
		}
		if !s.more() {
			s.pos = s.end
			return
		}
	}
}

// text returns rest[from:to] in UTF-8.
func (s *stream) text(from, to int) string {
	raw := s.raw[(s.pos+from)*s.width : (s.pos+to)*s.width]
	if view := s.view[s.pos+from : s.pos+to]; ascii.Valid(view) {
		return string(view)
	}
	if s.charset.Encoding == nil || s.charset.Label == "utf-8" {
		return string(raw)
	}
	text, _ := s.charset.Encoding.NewDecoder().Bytes(raw) // decoders replace, never fail
	return string(text)
}

// replace writes text in place of the next n units.
func (s *stream) replace(n int, text string) {
	s.send()
	if s.charset.Encoding != nil && s.charset.Label != "utf-8" && (s.width > 1 || !ascii.Valid(text)) {
		text, _ = s.charset.Encoding.NewEncoder().String(text) // writes references, never fails
	}
	_, _ = s.out.WriteString(text) // Flush returns the error
	s.pos += n
	s.sent = s.pos
}

// send writes the units that the cursor has passed and that are not yet written.
func (s *stream) send() {
	_, _ = s.out.Write(s.raw[s.sent*s.width : s.pos*s.width]) // Flush returns the error
	s.sent = s.pos
}
