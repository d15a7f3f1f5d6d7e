package mailformat

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cention-sany/utf7"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"

	"revenant/internal/charset"
)

// sevenBit has decoders for the charsets that occur in mail but that browsers refuse. Package
// charset follows the browsers, and so lacks them.
var sevenBit = map[string]func([]byte) ([]byte, error){
	"utf-7":             utf7.UTF7DecodeBytes,
	"unicode-1-1-utf-7": utf7.UTF7DecodeBytes,
	"iso-2022-kr":       decodeISO2022KR,
	"hz-gb-2312":        decodeHZ,
}

func decodeHZ(content []byte) ([]byte, error) {
	return simplifiedchinese.HZGB2312.NewDecoder().Bytes(content)
}

// decodeText converts content to UTF-8, and returns the charset that it was really in. The label
// is the charset that the sender named, which may be empty or wrong.
func decodeText(content []byte, mediaType, label string) (string, charset.Charset) {
	label = strings.ToLower(label)
	hasHighBit := func(c byte) bool { return c >= utf8.RuneSelf }
	if decode := sevenBit[label]; decode != nil && !slices.ContainsFunc(content, hasHighBit) {
		if text, err := decode(content); err == nil {
			return string(text), charset.Charset{Label: label, Declared: true}
		}
	}
	if label != "" {
		mediaType += "; charset=" + label
	}
	found := charset.Detect(content, mediaType)
	if found.Unknown {
		return string(content), found
	}
	text, _ := found.Encoding.NewDecoder().Bytes(content) // The decoder replaces bad input, and never fails.
	return strings.TrimPrefix(string(text), "\ufeff"), found
}

// decodeISO2022KR decodes the charset of RFC 1557. It is EUC-KR, except that shift codes switch
// the high bit on and off.
func decodeISO2022KR(content []byte) ([]byte, error) {
	const shiftOut, shiftIn = 0x0e, 0x0f
	euc := make([]byte, 0, len(content))
	shifted := false
	for _, c := range bytes.ReplaceAll(content, []byte("\x1b$)C"), nil) {
		switch {
		case c == shiftOut || c == shiftIn:
			shifted = c == shiftOut
		case shifted && c > ' ':
			euc = append(euc, c|0x80)
		default:
			euc = append(euc, c)
			shifted = shifted && c != '\n'
		}
	}
	return korean.EUCKR.NewDecoder().Bytes(euc)
}

// rawText converts to UTF-8 a header value that holds text in some charset without encoded words.
func rawText(value string) string {
	if strings.Contains(value, "\x1b$") {
		value, _ = decodeText([]byte(value), "text/plain", "iso-2022-jp")
	}
	return charset.DecodeName(value)
}
