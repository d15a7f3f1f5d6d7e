// Package words splits text into the units that are indexed, searched for and highlighted.
//
// A unit is a word, or one character of a script that is written without spaces. Units are
// folded: case, accents and width are gone. The terms made here are stored, so a change to them
// is a change of the archive's format.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWord is the number of bytes after which a folded word is cut off.
const maxWord = 48

// A Unit is a word or an unspaced character.
type Unit struct {
	Start, End int32 // its offsets in the source text
	from, to   int32 // its offsets in the folded text
	Unspaced   bool  // a character of Japanese, Chinese, Korean, Thai and the like
	Joined     bool  // it is unspaced, and directly follows another unspaced unit
	// Parted is set if one space or middle dot stands between it and the previous unit, and both are Japanese
	// or Chinese. Names are written with and without that gap.
	Parted bool
}

// A Text is a source text and its units.
type Text struct {
	Source string
	Units  []Unit
	folded string // the folded forms of all units, with nothing between them
}

// Term returns the folded form of unit i.
func (t *Text) Term(i int) string { return t.folded[t.Units[i].from:t.Units[i].to] }

// Bigram returns the folded forms of units i-1 and i as one term. Unit i must be Joined.
func (t *Text) Bigram(i int) string { return t.folded[t.Units[i-1].from:t.Units[i].to] }

// PartedBigram returns the term that units i-1 and i are indexed as if unit i is Parted. It differs from
// their Bigram, so that 京都 does not find 東京・都内.
func (t *Text) PartedBigram(i int) string { return t.Term(i-1) + " " + t.Term(i) }

// Terms yields every term to index: each unit, and the bigram of each two joined or parted units.
func (t *Text) Terms(yield func(string) bool) {
	for i := range t.Units {
		if !yield(t.Term(i)) {
			return
		}
		if t.Units[i].Joined && !yield(t.Bigram(i)) {
			return
		}
		if t.Units[i].Parted && !yield(t.PartedBigram(i)) {
			return
		}
	}
}

// Split finds the units of a document's text. Unspaced characters that stand alone with one space
// between them are joined, since headings were often set like 掲 示 板.
func Split(source string) *Text {
	text := SplitTyped(source)
	units := text.Units
	afterLone := false
	for i := range units {
		nextIsJoined := i+1 < len(units) && units[i+1].Joined
		lone := units[i].Unspaced && !units[i].Joined && !nextIsJoined
		if lone && afterLone && source[units[i-1].End:max(units[i-1].End, units[i].Start)] == " " {
			units[i].Joined = true
		}
		afterLone = lone
		if i > 0 && units[i].Unspaced && !units[i].Joined && units[i-1].Unspaced {
			units[i].Parted = text.isParted(i)
		}
	}
	return text
}

var nameGaps = []string{" ", "　", "・", "･", "·"}

// isParted tells Unit.Parted of an unspaced unit that follows another one.
func (t *Text) isParted(i int) bool {
	end := t.Units[i-1].End
	if !slices.Contains(nameGaps, t.Source[end:max(end, t.Units[i].Start)]) {
		return false
	}
	// Korean and Thai part their words or sentences with spaces, and would gain a term at each.
	return !strings.ContainsFunc(t.Bigram(i), func(r rune) bool {
		return r != 'ー' && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	})
}

// SplitTyped finds the units of a query. Unlike Split, it never joins characters across a space.
func SplitTyped(source string) *Text {
	s := splitter{source: source, folded: make([]byte, 0, len(source)), units: make([]Unit, 0, len(source)/4+1)}
	for i := 0; i < len(source); {
		if isAlphanumeric(source[i]) {
			i = s.asciiRun(i)
			continue
		}
		r, size := rune(source[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(source[i:])
		}
		i = s.character(r, i, i+size)
	}
	return &Text{Source: source, Units: s.units, folded: string(s.folded)}
}

// A splitter builds a Text from its source, one character at a time.
type splitter struct {
	source string
	folded []byte
	units  []Unit
	open   class // the class of the last unit while it can still grow, and otherwise separator
}

// asciiRun adds a run of ASCII letters and digits to the current word, and returns where the run ends.
func (s *splitter) asciiRun(start int) (end int) {
	unit := s.word(start)
	room := maxWord - int(unit.to-unit.from)
	for end = start; end < len(s.source) && isAlphanumeric(s.source[end]); end++ {
		if end-start < room {
			s.folded = append(s.folded, s.source[end]|0x20) // The bit makes a letter lower case. Digits have it already.
		}
	}
	unit.End = int32(end)
	unit.to = int32(len(s.folded))
	return end
}

// word returns the word that is being read. If there is none, it starts one at an offset in the source.
func (s *splitter) word(start int) *Unit {
	if s.open != letter {
		at := int32(len(s.folded))
		s.units = append(s.units, Unit{Start: int32(start), from: at, to: at})
		s.open = letter
	}
	return &s.units[len(s.units)-1]
}

// character handles the character at source[start:end], and returns the offset from which to go on.
func (s *splitter) character(r rune, start, end int) int {
	switch {
	case isPlainUnspaced(r):
		s.add(r, unspaced, start, end)
	case s.open == letter && (r == '\'' || r == '’'):
		s.open = separator
		if isPossessive(s.source[end:]) {
			return end + 1
		}
	case s.open == letter && (r == '+' || r == '#' || r == '＋' || r == '＃'):
		return s.languageName(start, end)
	case r < utf8.RuneSelf:
		s.open = separator
	default:
		for _, part := range fold(r) {
			s.add(part, classOf(part), start, end)
		}
	}
	return end
}

// add handles one folded character, which came from source[start:end].
func (s *splitter) add(r rune, c class, start, end int) {
	switch c {
	case separator:
		s.open = separator
	case letter:
		unit := s.word(start)
		if unit.to-unit.from < maxWord {
			s.folded = utf8.AppendRune(s.folded, r)
		}
		unit.End = int32(end)
		unit.to = int32(len(s.folded))
	case unspaced:
		from := int32(len(s.folded))
		s.folded = utf8.AppendRune(s.folded, r)
		s.units = append(s.units, Unit{
			Start: int32(start), End: int32(end), from: from, to: int32(len(s.folded)),
			Unspaced: true, Joined: s.open == unspaced,
		})
		s.open = unspaced
	case voicing:
		if s.open == unspaced {
			unit := &s.units[len(s.units)-1]
			s.folded = append(s.folded[:unit.from], voiced(string(s.folded[unit.from:]), r)...)
			unit.End = int32(end)
			unit.to = int32(len(s.folded))
		}
	case ignored:
		if s.open != separator {
			s.units[len(s.units)-1].End = int32(end)
		}
	}
}

// languageName handles a plus or a number sign after a word, and returns the offset from which to go on.
// It keeps the signs of names like C++ and C#, which would otherwise both be the letter C.
func (s *splitter) languageName(start, end int) int {
	s.open = separator
	unit := &s.units[len(s.units)-1]
	isOneLetter := unit.to-unit.from == 1 && s.folded[unit.from] >= 'a'
	if !isOneLetter {
		return end
	}
	sign := s.source[start:end]
	suffix := "#"
	if sign == "+" || sign == "＋" {
		if !strings.HasPrefix(s.source[end:], sign) {
			return end
		}
		end += len(sign)
		suffix = "++"
	}
	s.folded = append(s.folded, suffix...)
	unit.End = int32(end)
	unit.to = int32(len(s.folded))
	return end
}

// isPossessive reports whether the text after an apostrophe is a lone s.
func isPossessive(rest string) bool {
	if rest == "" || rest[0]|0x20 != 's' {
		return false
	}
	next, _ := utf8.DecodeRuneInString(rest[1:])
	return IsUnspaced(next) || !unicode.IsLetter(next) && !unicode.IsDigit(next)
}

func isAlphanumeric(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9'
}
