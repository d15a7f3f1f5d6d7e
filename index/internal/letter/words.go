package letter

import (
	"regexp"
	"strings"
)

// encodedWord is that of RFC 2047. A language may follow its charset.
var encodedWord = regexp.MustCompile(`=\?([\w.:-]+)(?:\*[\w-]*)?\?([bBqQ])\?(.*?)\?=`)

// decodeWords replaces the encoded words in a value. Unlike the mime package, it joins neighbours
// before it reads their charset, since senders split a character between two, and it forgives
// missing padding and a wrong charset.
func decodeWords(value string) string {
	if !strings.Contains(value, "=?") {
		return value
	}
	var out strings.Builder
	var run []byte // of neighbouring words in one charset
	label, done := "", 0
	flush := func() {
		text, _ := decodeText(run, "text/plain", label)
		out.WriteString(text)
		run = run[:0]
	}
	for _, at := range encodedWord.FindAllStringSubmatchIndex(value, -1) {
		gap, next := value[done:at[0]], value[at[2]:at[3]]
		if done == 0 || strings.Trim(gap, " \t\r\n") != "" {
			flush()
			out.WriteString(gap)
		} else if !strings.EqualFold(next, label) {
			flush()
		}
		run, label, done = appendWord(run, value[at[4]:at[5]], value[at[6]:at[7]]), next, at[1]
	}
	flush()
	return out.String() + value[done:]
}

func appendWord(out []byte, encoding, text string) []byte {
	if strings.EqualFold(encoding, "q") {
		return appendUnquoted(out, []byte(strings.ReplaceAll(text, "_", " ")))
	}
	return new(base64Decoder).decode(out, []byte(text+"=")) // padding has it decode all
}
