package corpus

import (
	"math/rand/v2"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
)

// A Language is a list of words, the commonest first. The first few are real and the rest invented.
type Language struct {
	Words           []string
	space, fullStop string
}

// English has 200,000 words.
var English = sync.OnceValue(func() *Language {
	words := strings.Fields(`the of and to a in is you that it for on my was with this are as have be at
		or from page not by we all can your home here will one more about new if site but out so up`)
	for n := len(syllables); len(words) < 200_000; n++ {
		words = append(words, spell(n))
	}
	return &Language{Words: words, space: " ", fullStop: ". "}
})

// Japanese has 50,000 words of kanji, katakana and hiragana.
var Japanese = sync.OnceValue(func() *Language {
	words := strings.Fields(`の に は を た が で て と し です ます から ない こと する いる ある この
		それ ました という 日本 今日 私 写真 日記 更新 ページ リンク 掲示板 ホーム`)
	kanji := commonKanji()
	katakana := []rune("アイウエオカキクケコサシスセソタチツテトナニネノハヒフヘホマミムメモラリルレロンガグジズデドバブプー")
	endings := strings.Fields("る い く した って らない める しい")
	r := random(-1)
	for len(words) < 50_000 {
		word := string(kanji[zipf(r, len(kanji))])
		switch r.IntN(5) {
		case 0:
			word = ""
			for range 3 + r.IntN(4) {
				word += string(katakana[r.IntN(len(katakana))])
			}
		case 1:
			word += endings[r.IntN(len(endings))]
		default:
			word += string(kanji[r.IntN(len(kanji))])
		}
		words = append(words, word)
	}
	return &Language{Words: words, fullStop: "。"}
})

var (
	shiftJIS = sync.OnceValue(func() *Language { return Japanese().encoded(japanese.ShiftJIS) })
	eucJP    = sync.OnceValue(func() *Language { return Japanese().encoded(japanese.EUCJP) })
)

var syllables = strings.Fields(`ba be bi bo can ce com da de di do en fa fi for ga ge gro ha he in ka la le li lo
	ma me mi mo na ne ni no or pa pe pro ra re ri ro sa se si sta ta te ti to tra un va ve wa wi`)

// spell gives each number its own pronounceable word.
func spell(n int) string {
	var word string
	for ; n > 0 || word == ""; n /= len(syllables) {
		word += syllables[n%len(syllables)]
	}
	return word
}

// commonKanji returns the first level of JIS X 0208, shuffled.
func commonKanji() []rune {
	var euc []byte
	for row := byte(0xb0); row < 0xcf; row++ {
		for cell := byte(0xa1); cell < 0xff; cell++ {
			euc = append(euc, row, cell)
		}
	}
	kanji := []rune(must(japanese.EUCJP.NewDecoder().String(string(euc))))
	random(-2).Shuffle(len(kanji), func(i, j int) { kanji[i], kanji[j] = kanji[j], kanji[i] })
	return kanji
}

func (l *Language) encoded(e encoding.Encoding) *Language {
	encoder := e.NewEncoder()
	return &Language{
		Words:    strings.Fields(must(encoder.String(strings.Join(l.Words, " ")))),
		fullStop: must(encoder.String(l.fullStop)),
	}
}

func must(text string, err error) string {
	if err != nil {
		panic(err) // The words are all in JIS X 0208.
	}
	return text
}

// appendWords adds count words with Zipf's frequencies.
func (l *Language) appendWords(text []byte, r *rand.Rand, count int) []byte {
	for i := range count {
		if i > 0 {
			text = append(text, l.space...)
		}
		text = append(text, l.Words[zipf(r, len(l.Words))]...)
	}
	return text
}
