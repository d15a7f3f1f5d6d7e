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
// such as myCat01 taken apart.
func URLWords(address string) string {
	const limit = 1000
	host, file, query := splitURL(address[:min(len(address), limit)])
	rest := readable(file) + " " + readable(strings.ReplaceAll(query, "+", " "))
	text := strings.TrimPrefix(strings.ToLower(host), "www.") + rest
	if parted := partNames(rest); len(parted) > len(rest) {
		text += "\n" + parted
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

func partNames(text string) string {
	var parted strings.Builder
	last := ' '
	for _, r := range text {
		if unicode.IsLower(last) && unicode.IsUpper(r) || unicode.IsLetter(last) && unicode.IsDigit(r) || unicode.IsDigit(last) && unicode.IsLetter(r) {
			parted.WriteByte(' ')
		}
		parted.WriteRune(r)
		last = r
	}
	return parted.String()
}
