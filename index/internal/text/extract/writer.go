package extract

import (
	"unicode"
	"unicode/utf8"

	"revenant/index/internal/text/words"
)

// A gap is the white space to write before the next visible character. Of several in a row, the widest
// counts.
type gap uint8

const (
	noGap gap = iota
	wrap      // a line end in the source: a space, except between Japanese or Chinese characters
	space
	block
)

// A writer gathers text up to a limit, and collapses its white space.
type writer struct {
	text  []byte
	limit int
	full  bool // some text did not fit
	gap   gap
}

func (w *writer) widen(g gap) { w.gap = max(w.gap, g) }

func (w *writer) endBlock() { w.widen(block) }

// writeBlock writes text that stands apart from what is around it.
func (w *writer) writeBlock(text []byte) {
	w.endBlock()
	w.write(text)
	w.endBlock()
}

func (w *writer) write(text []byte) {
	for i := 0; i < len(text) && !w.full; {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[i:])
		}
		switch {
		case r > ' ' && r < 0x7f: // A run of visible ASCII is copied in one step.
			for i+size < len(text) && size < 256 && text[i+size] > ' ' && text[i+size] < 0x7f {
				size++
			}
			w.put(text[i:i+size], r)
		case r == '\n' || r == '\r':
			w.widen(wrap)
		case r == ' ' || r == '\t':
			if w.gap != wrap { // indentation belongs to the line end
				w.widen(space)
			}
		case r == 0xfeff: // A byte order mark is dropped.
		case r <= 0xa0 || r == utf8.RuneError || r <= 0x3000 && unicode.IsSpace(r):
			w.widen(space)
		default:
			w.put(text[i:i+size], r)
		}
		i += size
	}
}

// put writes the pending gap, and then some visible characters, of which first is the first.
func (w *writer) put(characters []byte, first rune) {
	if len(w.text)+len(characters) >= w.limit {
		w.full = true
		return
	}
	switch {
	case w.gap == noGap, len(w.text) == 0:
	case w.gap == block:
		w.text = append(w.text, '\n')
	case w.gap == space || !joinsAcrossLines(first) || !w.endsUnspaced():
		w.text = append(w.text, ' ')
	}
	w.gap = noGap
	w.text = append(w.text, characters...)
}

func (w *writer) endsUnspaced() bool {
	last, _ := utf8.DecodeLastRune(w.text)
	return joinsAcrossLines(last)
}

// joinsAcrossLines reports whether r is of a script in which a line can end inside a word. That excludes
// Korean, whose lines end between words.
func joinsAcrossLines(r rune) bool {
	return words.IsUnspaced(r) && !unicode.Is(unicode.Hangul, r)
}
