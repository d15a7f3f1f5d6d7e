package clean

import (
	"bytes"
	"io"

	"revenant/internal/ascii"
)

const (
	// maxBlock is how far the end of a marked addition may lie from its start. An addition with no
	// end in reach is left in, so that a missing end marker never removes the rest of the page.
	maxBlock = 1 << 20
	// maxElement is the same for an addition that is one element or comment.
	maxElement = 16 << 10
	// maxSpace is the longest run of white space inside an addition.
	maxSpace = 256

	firstBuffer = 8 << 10
)

// A window is a reader with look-ahead. Offsets count from the next unread byte, and text to
// match is given in lower case.
type window struct {
	r      io.Reader
	buffer []byte
	ahead  []byte // the unread part of buffer
	err    error
	// absent holds, for each text that a search did not find, the position in the stream up to which
	// it is known not to start. Without it, a page of start markers with no ends would take
	// quadratic time.
	absent   map[string]int64
	position int64 // how many bytes have been dropped
}

// fill reports whether n bytes lie ahead, reading as needed.
func (w *window) fill(n int) bool {
	for len(w.ahead) < n && w.err == nil {
		if len(w.ahead) == cap(w.ahead) {
			if 2*len(w.ahead) >= len(w.buffer) {
				w.buffer = make([]byte, max(firstBuffer, 2*len(w.buffer)))
			}
			w.ahead = w.buffer[:copy(w.buffer, w.ahead)]
		}
		var read int
		read, w.err = w.r.Read(w.ahead[len(w.ahead):cap(w.ahead)])
		w.ahead = w.ahead[:len(w.ahead)+read]
	}
	return len(w.ahead) >= n
}

func (w *window) drop(n int) {
	w.ahead = w.ahead[n:]
	w.position += int64(n)
}

// at returns the byte at an offset in lower case, or 0 past the end.
func (w *window) at(offset int) byte {
	if offset >= len(w.ahead) && !w.fill(offset+1) {
		return 0
	}
	return ascii.Lower(w.ahead[offset])
}

// has reports whether text stands at offset, in either letter case.
func (w *window) has(offset int, text string) bool {
	for i := range len(text) {
		if w.at(offset+i) != text[i] {
			return false
		}
	}
	return true
}

// past returns the offset after the first of the texts that stands at offset, or offset itself.
func (w *window) past(offset int, texts ...string) int {
	for _, text := range texts {
		if w.has(offset, text) {
			return offset + len(text)
		}
	}
	return offset
}

func (w *window) pastSpace(offset int) int {
	for limit := offset + maxSpace; offset < limit && isSpace(w.at(offset)); {
		offset++
	}
	return offset
}

// through returns the offset after the first occurrence of text that starts in [from, limit), or 0.
// The text must not begin with a letter, since its first byte is matched exactly.
func (w *window) through(from, limit int, text string) int {
	known := int(max(0, w.absent[text]-w.position))
	for at := max(from, known); at < limit && w.fill(at+1); {
		span := w.ahead[at:min(limit, len(w.ahead))]
		i := bytes.IndexByte(span, text[0])
		if i < 0 {
			at += len(span)
			continue
		}
		at += i
		if w.has(at, text) {
			return at + len(text)
		}
		at++
	}
	if from <= known {
		if w.absent == nil {
			w.absent = map[string]int64{}
		}
		w.absent[text] = w.position + int64(max(limit, known))
	}
	return 0
}

// holds reports whether any of the texts lies in [from, to), which has been read.
func (w *window) holds(from, to int, texts []string) bool {
	for _, text := range texts {
		if bytes.Contains(w.ahead[from:to], []byte(text)) {
			return true
		}
	}
	return false
}

// opens reports whether the start tag of the named element stands at offset.
func (w *window) opens(offset int, name string) bool {
	if w.at(offset) != '<' || !w.has(offset+1, name) {
		return false
	}
	next := w.at(offset + 1 + len(name))
	return next == '>' || isSpace(next)
}

// tag returns the offset after the named start tag at offset, or 0.
func (w *window) tag(offset int, name string) int {
	if !w.opens(offset, name) {
		return 0
	}
	return w.through(offset, offset+maxElement, ">")
}

// element returns the offset after the named element at offset, or 0.
func (w *window) element(offset int, name string) int {
	if !w.opens(offset, name) {
		return 0
	}
	return w.through(offset, offset+maxElement, "</"+name+">")
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }
