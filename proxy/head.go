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
	body    int64 // the length of what follows; math.MaxInt64 for the rest of the connection
	connect bool
}

// repairHead returns text itself when, as nearly always, nothing is wrong with it.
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
			length, _ := strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64) // net/http refuses a bad one
			head.body = max(head.body, length)
		case isNamed(name, "Transfer-Encoding"):
			// Chunks are not followed, so this request is the connection's last.
			head.body, added = math.MaxInt64, "Connection: close\r\n"
		}
	}
	if !hasHost && bytes.Contains(line, []byte(" http://")) {
		added += "Host:\r\n"
	}
	if head.connect {
		head.body = math.MaxInt64
	}
	if repaired := repairLine(line); added != "" || len(repaired) != len(line) {
		head.text = slices.Concat(repaired, []byte(added), fields)
	}
	return head
}

func isNamed(name []byte, want string) bool {
	return len(name) == len(want) && bytes.EqualFold(name, []byte(want))
}

// repairLine escapes the spaces and control bytes of the target, and each % in its path that
// starts no escape. URL keys do not tell the repaired form from the original.
func repairLine(line []byte) []byte {
	start, end := bytes.IndexByte(line, ' ')+1, bytes.LastIndexByte(line, ' ')
	var repaired []byte
	copied, inQuery := 0, false
	for i := start; i < end; i++ {
		c := line[i]
		inQuery = inQuery || c == '?'
		if c <= ' ' || c == 0x7f || c == '%' && !inQuery && !startsEscape(line[i:end]) {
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
