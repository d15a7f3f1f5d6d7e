package proxy

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A requestHead is a request line and headers that net/http will accept.
type requestHead struct {
	text    []byte
	body    int64 // the length of the body, or math.MaxInt64 for the rest of the connection
	connect bool  // the method is CONNECT
}

// repairHead makes a request's head acceptable to net/http, and finds the length of its body. When
// nothing is wrong, as is nearly always so, the result shares text and nothing is copied.
func repairHead(text []byte) requestHead {
	lineEnd := bytes.IndexByte(text, '\n') + 1
	line, fields := text[:lineEnd], text[lineEnd:]
	head := requestHead{text: text, connect: bytes.HasPrefix(line, []byte("CONNECT "))}

	var added string
	var hasHost bool
	for field := range bytes.Lines(fields) {
		name, value, _ := bytes.Cut(field, []byte(":"))
		switch {
		case isNamed(name, "Host"):
			hasHost = true
		case isNamed(name, "Content-Length"):
			length, _ := strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64) // net/http will refuse a bad length.
			head.body = max(head.body, length)
		case isNamed(name, "Transfer-Encoding"):
			// Chunks are not parsed here, so the next head could not be found. Close the connection instead.
			head.body = math.MaxInt64
			added = "Connection: close\r\n"
		}
	}
	if !hasHost && bytes.Contains(line, []byte(" http://")) {
		added += "Host:\r\n"
	}
	if head.connect {
		head.body = math.MaxInt64
	}
	repaired := repairLine(line)
	if added != "" || len(repaired) != len(line) {
		head.text = slices.Concat(repaired, []byte(added), fields)
	}
	return head
}

func isNamed(name []byte, want string) bool {
	return len(name) == len(want) && bytes.EqualFold(name, []byte(want))
}

// repairLine escapes the spaces and control bytes in the target of a request line, and each % in
// its path that starts no escape. The repaired URL has the same key, so it finds the same captures.
func repairLine(line []byte) []byte {
	start, end := bytes.IndexByte(line, ' ')+1, bytes.LastIndexByte(line, ' ')
	var repaired []byte
	copied := 0 // how much of line is already in repaired
	inQuery := false
	for i := start; i < end; i++ {
		c := line[i]
		inQuery = inQuery || c == '?'
		isStrayPercent := c == '%' && !inQuery && !startsEscape(line[i:end])
		if c <= ' ' || c == 0x7f || isStrayPercent {
			repaired = fmt.Appendf(append(repaired, line[copied:i]...), "%%%02X", c)
			copied = i + 1
		}
	}
	if repaired == nil {
		return line
	}
	return append(repaired, line[copied:]...)
}

func startsEscape(text []byte) bool {
	return len(text) >= 3 && len(bytes.TrimLeft(text[1:3], "0123456789abcdefABCDEF")) == 0
}
