package charset

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/gogs/chardet"
)

const (
	sampleSize    = 2 << 10 // bytes that the Japanese encodings are tried on
	detectorInput = 1 << 10 // bytes of text that the detector gets; its time is linear in them
)

// evidence is what a document's bytes say of its charset.
type evidence struct {
	text      []byte // from the first high byte on
	sequences int    // valid multi-byte UTF-8 characters; in valid text, counted only up to enoughSequences
	stray     int    // high bytes that are not part of such a character
}

const enoughSequences = 4

// observe gathers the evidence in a text that starts at the document's first high byte.
func observe(text []byte) evidence {
	e := evidence{text: text}
	if len(text) > sampleSize { // the head of a longer document may end inside a character
		for i := len(text) - 1; i > len(text)-utf8.UTFMax; i-- {
			if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
				text = text[:i]
				break
			}
		}
	}
	valid := utf8.Valid(text)
	for len(text) > 0 {
		surelyUTF8 := valid && e.sequences >= enoughSequences
		surelyNot := e.stray >= 32+e.sequences
		if surelyUTF8 || surelyNot {
			break
		}
		r, size := utf8.DecodeRune(text)
		if size > 1 {
			e.sequences++
		} else if r == utf8.RuneError {
			e.stray++
		}
		text = text[size:]
	}
	return e
}

// isUTF8 reports whether the text is UTF-8. It tolerates a few stray bytes, such as those of a
// footer that was pasted in another charset.
func (e evidence) isUTF8() bool { return e.sequences >= 4*e.stray }

func (e evidence) sample() []byte { return e.text[:min(len(e.text), sampleSize)] }

// allows reports whether a declared label may be right.
func (e evidence) allows(label string) bool {
	if label == utf8Label {
		return e.isUTF8()
	}
	if e.isUTF8() && (e.sequences >= enoughSequences || label == western) {
		return false
	}
	switch label {
	case iso2022JP:
		return shiftsToKanji(e.text)
	case shiftJIS, eucJP:
		own := countCharacters(e.sample(), label)
		if own.certain() {
			return true
		}
		other, _ := likelyJapanese(e.sample())
		if other == "" || other == label {
			return own.invalid*2 <= own.total
		}
		return own.invalid == 0 && countCharacters(e.sample(), other).kana < 2
	case western:
		_, certain := likelyJapanese(e.sample())
		return !certain
	}
	return true
}

// guess names the charset of a document whose first high byte is at start.
func (e evidence) guess(head []byte, start int) string {
	if e.isUTF8() {
		return utf8Label
	}
	if shiftsToKanji(head) {
		return iso2022JP
	}
	japanese, certain := likelyJapanese(e.sample())
	if certain {
		return japanese
	}
	if label := runDetector(foreignText(head, start), japanese != ""); label != "" {
		return label
	}
	if japanese != "" {
		return japanese
	}
	return western
}

// foreignText gathers the stretches between tags and line ends that hold high bytes, so that
// markup and English boilerplate do not outvote them.
func foreignText(head []byte, start int) []byte {
	const breaks, context = "<>\n", 100
	text := make([]byte, 0, detectorInput+1)
	for start >= 0 && len(text) < detectorInput {
		from := max(bytes.LastIndexAny(head[:start], breaks)+1, start-context)
		end := min(len(head), from+detectorInput-len(text))
		if end <= start {
			break
		}
		if i := bytes.IndexAny(head[start:end], breaks); i >= 0 {
			end = start + i
		}
		text = append(append(text, head[from:end]...), ' ')
		head = head[end:]
		start = firstHighByte(head)
	}
	return text
}

// runDetector returns the label that the chardet library finds, or "" if its answer cannot be
// trusted. That is so when the text has only a few distinct high bytes, and when the confidence is
// no higher than the library gives to any short multi-byte text.
func runDetector(text []byte, mayBeJapanese bool) string {
	const tooFewDistinct, baseConfidence = 6, 10
	var seen [256]bool
	high, distinct := 0, 0
	for _, b := range text {
		if b >= utf8.RuneSelf {
			high++
			if !seen[b] {
				seen[b] = true
				distinct++
			}
		}
	}
	if distinct <= tooFewDistinct {
		return ""
	}
	results, _ := chardet.NewTextDetector().DetectAll(text) // fails only when there are none
	best := ""
	confidence := baseConfidence
	for _, result := range results {
		label := leadingLabel([]byte(result.Charset))
		switch label {
		case "", utf8Label, "utf-16le", "utf-16be", iso2022JP:
			continue
		case shiftJIS, eucJP, "euc-kr", "gb18030", "big5":
			if high*3 < len(text) && !mayBeJapanese { // accents among Latin letters
				continue
			}
			if mayBeJapanese && result.Confidence < 7*baseConfidence {
				continue
			}
		default:
			if mayBeJapanese && result.Confidence < 3*baseConfidence {
				continue
			}
		}
		// Results of equal confidence come in any order, so the label breaks a tie.
		winsTie := result.Confidence == confidence && best != "" && label > best
		if result.Confidence > confidence || winsTie {
			best = label
			confidence = result.Confidence
		}
	}
	return best
}

// firstHighByte returns the index of the first byte above ASCII, or -1.
func firstHighByte(text []byte) int {
	i := 0
	for i+8 <= len(text) && binary.LittleEndian.Uint64(text[i:])&0x8080808080808080 == 0 {
		i += 8
	}
	for ; i < len(text); i++ {
		if text[i] >= utf8.RuneSelf {
			return i
		}
	}
	return -1
}
