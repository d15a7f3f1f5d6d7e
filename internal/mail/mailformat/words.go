package mailformat

import (
	"regexp"
	"strings"
)

// encodedWord matches an encoded word of RFC 2047, and captures its charset, its encoding and its
// text. A language may follow the charset.
var encodedWord = regexp.MustCompile(`=\?([\w.:-]+)(?:\*[\w-]*)?\?([bBqQ])\?(.*?)\?=`)

// decodeWords replaces the encoded words in a value. Unlike the mime package, it joins the bytes
// of adjacent words before converting their charset, because senders split a character between
// two words. It also accepts missing padding and a wrong charset.
func decodeWords(value string) string {
	if !strings.Contains(value, "=?") {
		return value
	}
	var out strings.Builder
	var run []byte   // the bytes of adjacent words that have the same charset
	var label string // the name of that charset
	done := 0        // how much of value has been handled
	flush := func() {
		text, _ := decodeText(run, "text/plain", label)
		out.WriteString(text)
		run = run[:0]
	}
	for _, at := range encodedWord.FindAllStringSubmatchIndex(value, -1) {
		gap := value[done:at[0]]
		wordLabel, encoding, text := value[at[2]:at[3]], value[at[4]:at[5]], value[at[6]:at[7]]
		if done == 0 || strings.Trim(gap, " \t\r\n") != "" {
			flush()
			out.WriteString(gap)
		} else if !strings.EqualFold(wordLabel, label) {
			flush()
		}
		run = appendWord(run, encoding, text)
		label = wordLabel
		done = at[1]
	}
	flush()
	return out.String() + value[done:]
}

func appendWord(out []byte, encoding, text string) []byte {
	if strings.EqualFold(encoding, "q") {
		return appendUnquoted(out, []byte(strings.ReplaceAll(text, "_", " ")))
	}
	return new(base64Decoder).decode(out, []byte(text+"=")) // The padding makes it decode an incomplete last group.
}
