package words

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A class says what part a folded character plays in splitting a text.
type class uint8

const (
	separator class = iota
	letter
	unspaced
	voicing // the marks that turn カ into ガ and ハ into パ
	ignored // accents, and what is invisible inside a word
)

// plainLetters gives the folded forms of the letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ħ': "h", 'ς': "σ",
}

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// IsUnspaced reports whether r is a letter of a script whose text is indexed by character, and not by
// word.
func IsUnspaced(r rune) bool {
	if r < 0xe00 { // Thai is the first of these scripts.
		return false
	}
	return isPlainUnspaced(r) || r == 'ｰ' || r == '〆' || unicode.In(r, unspacedScripts...)
}

// isPlainUnspaced is a quick test for the common hiragana, katakana, Han and Hangul characters. They make
// up nearly all unspaced text, and need no folding.
func isPlainUnspaced(r rune) bool {
	return r >= 0x3041 && (r <= 0x3096 || r >= 0x30a1 && r <= 0x30fa || r == 'ー' ||
		r >= 0x4e00 && r <= 0x9fff || r >= 0xac00 && r <= 0xd7a3)
}

// fold returns a character in lower case and at its usual width, with any accents as separate characters.
// Punctuation and symbols become a space.
func fold(r rune) string {
	// ㈱ and ㍉ are words, and PDFs often give the radical ⽇ for the kanji 日.
	standsForLetters := r >= 0x3200 && r <= 0x33ff || r >= 0x2f00 && r <= 0x2fd5
	if !unicode.IsLetter(r) && !unicode.In(r, unicode.Nd, unicode.Nl, unicode.M, unicode.Cf) && !standsForLetters {
		return " "
	}
	folded := strings.ToLower(norm.NFKD.String(string(r)))
	for _, first := range folded {
		if plain, ok := plainLetters[first]; ok {
			return plain
		}
		if IsUnspaced(first) {
			return norm.NFC.String(folded)
		}
	}
	return folded
}

func classOf(r rune) class {
	switch {
	case r == 0x3099 || r == 0x309a:
		return voicing
	case r == 0x200b: // a space without width
		return separator
	case r >= 0x300 && r <= 0x36f, r >= 0x591 && r <= 0x65f && unicode.IsMark(r),
		unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return ignored
	case IsUnspaced(r):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
		return letter
	}
	return separator
}

// voiced combines a kana with a voicing mark. If they do not form one character, it returns the kana
// alone.
func voiced(kana string, mark rune) string {
	if composed := norm.NFC.String(kana + string(mark)); len(composed) == len(kana) {
		return composed
	}
	return kana
}
