package extract

import (
	"net/url"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"revenant/index/charset"
)

// FileName returns the last part of a URL's path as people would write it.
func FileName(address string) string {
	_, file, _ := splitURL(address)
	name := writer{limit: maxTitle}
	name.write([]byte(readable(strings.Trim(path.Base("/"+file), "/"))))
	return string(name.text)
}

// URLWords returns the text by which a URL is found: the URL decoded, and then again with names
// such as myCat01 taken apart, first into myCat 01 and then into my Cat 01.
func URLWords(address string) string {
	const limit = 1000
	host, file, query := splitURL(address[:min(len(address), limit)])
	rest := readable(file) + " " + readable(strings.ReplaceAll(query, "+", " "))
	text := strings.TrimPrefix(strings.ToLower(host), "www.") + rest
	for _, apart := range []func(before, after rune) bool{bordersNumber, beginsCapital} {
		if parted := partNames(rest, apart); len(parted) > len(rest) {
			text, rest = text+"\n"+parted, parted
		}
	}
	return text
}

func splitURL(address string) (host, file, query string) {
	address, _, _ = strings.Cut(address, "#")
	address, query, _ = strings.Cut(address, "?")
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if slash := strings.IndexByte(address, '/'); slash >= 0 {
		address, file = address[:slash], address[slash:]
	}
	return address[strings.LastIndexByte(address, '@')+1:], file, query
}

func readable(escaped string) string {
	if raw, err := url.PathUnescape(escaped); err == nil {
		escaped = raw
	}
	return norm.NFC.String(charset.Name(escaped))
}

func bordersNumber(before, after rune) bool {
	return unicode.IsLetter(before) && unicode.IsDigit(after) || unicode.IsDigit(before) && unicode.IsLetter(after)
}

func beginsCapital(before, after rune) bool { return unicode.IsLower(before) && unicode.IsUpper(after) }

func partNames(text string, apart func(before, after rune) bool) string {
	var parted strings.Builder
	last := ' '
	for _, r := range text {
		if apart(last, r) {
			parted.WriteByte(' ')
		}
		parted.WriteRune(r)
		last = r
	}
	return parted.String()
}
