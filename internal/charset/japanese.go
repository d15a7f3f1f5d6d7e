package charset

import "revenant/internal/ascii"

// The chardet library cannot judge ten characters or fewer, and is too slow to check the label of
// every page that is served. So this file tells Shift_JIS from EUC-JP itself, by counting which rows
// of JIS X 0208 the characters fall in under each encoding.

// A class says how strongly a character suggests that the text is Japanese.
type class int

const (
	invalid class = iota
	neutral       // as likely to be Western punctuation or decoration
	kana
	common  // symbols, wide letters and level 1 kanji
	rare    // level 2 kanji and the like, which is where accented Latin letters land
	classes // the number of classes
)

// characterCounts holds the number of non-ASCII characters of each class in a text, when it is read
// in one encoding.
type characterCounts struct{ total, invalid, kana, common, rare int }

func (w characterCounts) score() int { return 2*w.kana + w.common - w.rare - 4*w.invalid }

// certain reports whether the counts can only come from running Japanese text.
func (w characterCounts) certain() bool {
	return w.kana >= 4 && w.kana*5 >= w.total && w.invalid*20 <= w.total
}

// likelyJapanese returns the Japanese encoding in which text reads best, or "" if it reads well in
// neither.
func likelyJapanese(text []byte) (label string, certain bool) {
	sjis := countCharacters(text, shiftJIS)
	if sjis.certain() {
		return shiftJIS, true
	}
	euc := countCharacters(text, eucJP)
	switch {
	case euc.score() > max(sjis.score(), 0):
		return eucJP, euc.certain()
	case sjis.score() > 0:
		return shiftJIS, false
	}
	return "", false
}

// countCharacters reads the start of text as Shift_JIS or EUC-JP, and counts its characters by
// class.
func countCharacters(text []byte, label string) characterCounts {
	const enough = 200
	next := nextShiftJIS
	if label == eucJP {
		next = nextEUCJP
	}
	var count [classes]int
	total := 0
	for i := 0; i < len(text) && total < enough; {
		if text[i] < 0x80 {
			i++
			continue
		}
		if i+1 == len(text) && total > 0 { // perhaps cut in half
			break
		}
		c, size := next(text[i], byteAt(text, i+1))
		before, after := byteAt(text, i-1), byteAt(text, i+size)
		isAlone := before < 0x80 && after < 0x80
		touchesLetter := ascii.IsLetter(before) || ascii.IsLetter(after)
		if c == common && isAlone && touchesLetter && !followsWide(text, i) {
			c = neutral // a lone kanji inside a Latin word
		}
		count[c]++
		total++
		i += size
	}
	return characterCounts{total: total, invalid: count[invalid], kana: count[kana], common: count[common], rare: count[rare]}
}

// followsWide reports whether the byte before i may be the second of a Shift_JIS character.
func followsWide(text []byte, i int) bool {
	lead := byteAt(text, i-2)
	return lead >= 0x81 && lead <= 0x9f
}

// nextShiftJIS returns the class and the length of the Shift_JIS character that starts with two
// bytes.
func nextShiftJIS(lead, trail byte) (class, int) {
	switch {
	case lead >= 0xa1 && lead <= 0xdf: // half-width katakana
		return neutral, 1
	case lead == 0x80, lead == 0xa0, lead > 0xfc, trail < 0x40, trail == 0x7f, trail > 0xfc:
		return invalid, 1
	case lead == 0x82 && trail >= 0x9f && trail <= 0xf1, lead == 0x83 && trail <= 0x96:
		return kana, 2
	case lead >= 0x91 && lead <= 0x97 && trail < 0x80: // a curly quote or a dash before a letter
		return neutral, 2
	case lead == 0x85, lead == 0x86:
		return invalid, 2
	case lead <= 0x97:
		return common, 2
	}
	return rare, 2
}

// nextEUCJP returns the class and the length of the EUC-JP character that starts with two bytes.
func nextEUCJP(lead, trail byte) (class, int) {
	switch {
	case trail < 0xa1 || trail == 0xff:
		return invalid, 1
	case lead == 0x8e && trail <= 0xdf: // half-width katakana
		return neutral, 2
	case lead == 0x8f:
		return rare, 3
	case lead < 0xa1 || lead == 0xff:
		return invalid, 1
	case lead == trail: // a row of one Latin-1 ornament
		return neutral, 2
	case lead == 0xa4 && trail <= 0xf3, lead == 0xa5 && trail <= 0xf6:
		return kana, 2
	case lead <= 0xa3, lead >= 0xb0 && lead <= 0xcf:
		return common, 2
	case lead <= 0xa5, lead >= 0xa9 && lead <= 0xaf && lead != 0xad, lead >= 0xf5 && lead <= 0xf8:
		return invalid, 2
	}
	return rare, 2
}

func byteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}
