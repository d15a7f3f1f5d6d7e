package urlkey

import (
	"fmt"
	"strings"

	"revenant/internal/ascii"
)

const hexDigits = "0123456789abcdef"

// Unescape decodes percent escapes in the way that Key does. It decodes repeatedly, so that %2541
// becomes "A", and it keeps a % that does not start an escape.
func Unescape(s string) string {
	if strings.IndexByte(s, '%') < 0 {
		return s
	}
	// One pass is enough, since a decoded byte can only complete an escape that ends with it.
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		out = append(out, s[i])
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			high, low := hexValue(out[n-2]), hexValue(out[n-1])
			if high < 0 || low < 0 {
				break
			}
			out = append(out[:n-3], byte(high<<4|low))
		}
	}
	return string(out)
}

func hexValue(c byte) int {
	return strings.IndexByte(hexDigits, ascii.Lower(c))
}

func startsEscape(s string) bool {
	return len(s) >= 3 && s[0] == '%' && ascii.IsHex(s[1]) && ascii.IsHex(s[2])
}

func mustEscape(c byte) bool { return c <= ' ' || c >= 0x7f || c == '#' || c == '%' }

// keyText turns decoded text into the form that it has in a key: escaped, and in lower case.
func keyText(s string) string { return lowerASCII(escape(s)) }

func escape(s string) string {
	if allOf(s, func(c byte) bool { return !mustEscape(c) }) {
		return s
	}
	out := make([]byte, 0, len(s)+len(s)/2)
	for i := range len(s) {
		if c := s[i]; mustEscape(c) {
			out = append(out, '%', hexDigits[c>>4], hexDigits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// lowerASCII lowers only ASCII letters. strings.ToLower would replace bytes that are not valid
// UTF-8.
func lowerASCII(s string) string {
	for i := range len(s) {
		if ascii.Lower(s[i]) == s[i] {
			continue
		}
		out := []byte(s)
		for ; i < len(out); i++ {
			out[i] = ascii.Lower(out[i])
		}
		return string(out)
	}
	return s
}

// Escape makes a URL safe to put in an HTTP header, with or without angle brackets around it. It
// escapes control characters, spaces, double quotes, angle brackets, bytes outside ASCII, and a %
// that does not start an escape.
func Escape(address string) string {
	var escaped []byte
	copied := 0
	for i := range len(address) {
		c := address[i]
		stray := c == '%' && !startsEscape(address[i:])
		if stray || c <= ' ' || c >= 0x7f || c == '"' || c == '<' || c == '>' {
			escaped = fmt.Appendf(append(escaped, address[copied:i]...), "%%%02X", c)
			copied = i + 1
		}
	}
	if escaped == nil {
		return address
	}
	return string(append(escaped, address[copied:]...))
}
