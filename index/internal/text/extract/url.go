package extract

import (
	"net/url"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"revenant/internal/charset"
)

// FileName returns the last part of a URL's path as people would write it.
func FileName(address string) string {
	_, file, _ := splitURL(address)
	name := writer{limit: maxTitle}
	name.write([]byte(readable(strings.Trim(path.Base("/"+file), "/"))))
	return string(name.text)
}

// URLWords returns the text by which a search finds a URL. It is the decoded URL, followed by copies in
// which names are split: myCat01 also appears as "myCat 01" and as "my Cat 01".
func URLWords(address string) string {
	const limit = 1000
	host, file, query := splitURL(address[:min(len(address), limit)])
	rest := readable(file) + " " + readable(strings.ReplaceAll(query, "+", " "))
	text := strings.TrimPrefix(strings.ToLower(host), "www.") + rest
	for _, apart := range []func(before, after rune) bool{bordersNumber, beginsCapital} {
		if parted := splitNames(rest, apart); len(parted) > len(rest) {
			text = text + "\n" + parted
			rest = parted
		}
	}
	return text
}

// splitURL differs from urlkey.Split for a URL that does not start with a scheme and "//". It finds the
// host and the file in "urn:thumbnail:http://example.org/a.png" too, and the stored terms depend on that.
func splitURL(address string) (host, file, query string) {
	address, _, _ = strings.Cut(address, "#")
	address, query, _ = strings.Cut(address, "?")
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if slash := strings.IndexByte(address, '/'); slash >= 0 {
		file = address[slash:]
		address = address[:slash]
	}
	return address[strings.LastIndexByte(address, '@')+1:], file, query
}

// readable decodes the percent escapes and the charset of a part of a URL.
func readable(escaped string) string {
	if raw, err := url.PathUnescape(escaped); err == nil {
		escaped = raw
	}
	return norm.NFC.String(charset.DecodeName(escaped))
}

func bordersNumber(before, after rune) bool {
	return unicode.IsLetter(before) && unicode.IsDigit(after) || unicode.IsDigit(before) && unicode.IsLetter(after)
}

func beginsCapital(before, after rune) bool {
	return unicode.IsLower(before) && unicode.IsUpper(after)
}

// splitNames puts a space between each two characters for which apart is true.
func splitNames(text string, apart func(before, after rune) bool) string {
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
