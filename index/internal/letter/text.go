package letter

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cention-sany/utf7"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"

	"revenant/index/charset"
)

// sevenBit has the charsets that mail uses and browsers refuse, so that package charset lacks them.
var sevenBit = map[string]func([]byte) ([]byte, error){
	"utf-7":             utf7.UTF7DecodeBytes,
	"unicode-1-1-utf-7": utf7.UTF7DecodeBytes,
	"iso-2022-kr":       decodeISO2022KR,
	"hz-gb-2312":        func(content []byte) ([]byte, error) { return simplifiedchinese.HZGB2312.NewDecoder().Bytes(content) },
}

// decodeText returns bytes as UTF-8, and the charset that they proved to be in.
func decodeText(content []byte, mediaType, label string) (string, charset.Charset) {
	label = strings.ToLower(label)
	if decode := sevenBit[label]; decode != nil && !slices.ContainsFunc(content, func(c byte) bool { return c >= utf8.RuneSelf }) {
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
	text, _ := found.Encoding.NewDecoder().Bytes(content) // decoders replace, never fail
	return strings.TrimPrefix(string(text), "\ufeff"), found
}

// decodeISO2022KR reads RFC 1557: EUC-KR, with shifts in place of the high bits.
func decodeISO2022KR(content []byte) ([]byte, error) {
	const shiftOut, shiftIn = 0x0e, 0x0f
	euc, shifted := make([]byte, 0, len(content)), false
	for _, c := range bytes.ReplaceAll(content, []byte("\x1b$)C"), nil) {
		switch {
		case c == shiftOut || c == shiftIn:
			shifted = c == shiftOut
		case shifted && c > ' ':
			euc = append(euc, c|0x80)
		default:
			euc, shifted = append(euc, c), shifted && c != '\n'
		}
	}
	return korean.EUCKR.NewDecoder().Bytes(euc)
}

// rawText reads a value whose sender did not bother with encoded words.
func rawText(value string) string {
	if strings.Contains(value, "\x1b$") {
		value, _ = decodeText([]byte(value), "text/plain", "iso-2022-jp")
	}
	return charset.Name(value)
}
