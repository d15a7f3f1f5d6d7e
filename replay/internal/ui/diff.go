package ui

import (
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"revenant/index"
)

const (
	// maxCompared is how many bytes of each text are compared.
	maxCompared = 256 << 10
	// diffContext is how many characters of unchanged text are kept beside a change.
	diffContext = 240
)

type diffView struct {
	frame
	Older, Newer index.Capture
	Pieces       []piece
	Differs, Cut bool
}

// A piece is a run of text that is "same", "added" or "removed", or a "gap" in place of much that is the same.
type piece struct{ Kind, Text string }

func (u *UI) diff(w http.ResponseWriter, r *http.Request) error {
	var captures [2]index.Capture
	var texts [2]string
	cut := false
	for i, name := range []string{"a", "b"} {
		id := r.URL.Query().Get(name)
		if id == "" {
			return badRequest("Choose two captures to compare, one in each column.")
		}
		var err error
		if captures[i], err = u.findCapture(r.Context(), id); err != nil {
			return err
		}
		title, text, err := u.archive.Text(r.Context(), captures[i])
		if err != nil {
			return err
		}
		if texts[i] = strings.TrimSpace(title + "\n\n" + text); len(texts[i]) > maxCompared {
			texts[i], cut = strings.ToValidUTF8(texts[i][:maxCompared], ""), true
		}
	}
	if captures[1].Time.Before(captures[0].Time) {
		slices.Reverse(captures[:])
		slices.Reverse(texts[:])
	}
	u.render(w, http.StatusOK, "diff", &diffView{
		frame: frame{links: linksOf(r), Title: "Changes to " + readable(captures[1].URL)},
		Older: captures[0], Newer: captures[1], Pieces: compare(texts[0], texts[1]), Differs: texts[0] != texts[1], Cut: cut,
	})
	return nil
}

// compare finds differences word by word. The library compares runes, so each word becomes one.
func compare(older, newer string) []piece {
	var words vocabulary
	differ := diffmatchpatch.New()
	diffs := differ.DiffCleanupSemantic(differ.DiffMainRunes(words.encode(older), words.encode(newer), false))
	var pieces []piece
	for i, d := range diffs {
		switch text := words.decode(d.Text); d.Type {
		case diffmatchpatch.DiffDelete:
			pieces = append(pieces, piece{"removed", text})
		case diffmatchpatch.DiffInsert:
			pieces = append(pieces, piece{"added", text})
		case diffmatchpatch.DiffEqual:
			pieces = append(pieces, unchanged(text, i == 0, i == len(diffs)-1)...)
		}
	}
	return pieces
}

// unchanged keeps the ends of a run that touch a change.
func unchanged(text string, first, last bool) []piece {
	letters := []rune(text)
	if len(letters) <= 3*diffContext {
		return []piece{{"same", text}}
	}
	var pieces []piece
	if !first || last {
		pieces = append(pieces, piece{"same", string(letters[:diffContext]) + "…"})
	}
	pieces = append(pieces, piece{Kind: "gap"})
	if !last {
		pieces = append(pieces, piece{"same", "…" + string(letters[len(letters)-diffContext:])})
	}
	return pieces
}

// A vocabulary numbers words from firstWord up. Two texts of maxCompared bytes cannot exhaust it.
type vocabulary struct {
	numbers map[string]rune
	words   []string
}

const firstWord = 0x10000 // past the surrogates, which a string cannot hold

func (v *vocabulary) encode(text string) []rune {
	if v.numbers == nil {
		v.numbers = map[string]rune{}
	}
	var encoded []rune
	for text != "" {
		length := strings.IndexFunc(text, endsWord)
		if length < 0 {
			length = len(text)
		} else if length == 0 {
			_, length = utf8.DecodeRuneInString(text)
		}
		word := text[:length]
		if _, known := v.numbers[word]; !known {
			v.numbers[word] = firstWord + rune(len(v.words))
			v.words = append(v.words, word)
		}
		encoded, text = append(encoded, v.numbers[word]), text[length:]
	}
	return encoded
}

func (v *vocabulary) decode(encoded string) string {
	var text strings.Builder
	for _, number := range encoded {
		text.WriteString(v.words[number-firstWord])
	}
	return text.String()
}

// endsWord is true of punctuation and spaces, and of scripts that are written without spaces.
func endsWord(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
