// Package ascii finds letters, digits and line ends in text whose charset is not known.
package ascii

import (
	"bufio"
	"bytes"
	"unicode/utf8"
)

// IsLetter reports whether c is A to Z, in either case.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsHex reports whether c is a hexadecimal digit, in either case.
func IsHex(c byte) bool { return IsDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// Lower returns a letter in lower case, and any other byte as it is.
func Lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c | 0x20
	}
	return c
}

// Valid reports whether s is all ASCII.
func Valid[T string | []byte](s T) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// HasPrefixFold reports whether s starts with prefix, ignoring ASCII case. The prefix must be in
// lower case.
func HasPrefixFold[T string | []byte](s T, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if Lower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// ScanLines is bufio.ScanLines, except that a lone CR also ends a line.
func ScanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	// The search is bounded, or a file with only carriage returns would be gone through for each line.
	const usualLine = 512
	start := data[:min(len(data), usualLine)]
	if end := bytes.IndexByte(start, '\n'); end >= 0 && bytes.IndexByte(start[:end], '\r') < 0 {
		return end + 1, data[:end], nil
	}
	end := bytes.IndexAny(data, "\r\n")
	isLoneCR := end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n'
	if isLoneCR {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
