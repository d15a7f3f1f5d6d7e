// Package jsonp makes an archived JSONP reply call the function that a page asks for now.
package jsonp

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
)

const (
	// headSize is how far into a reply its call may begin.
	headSize = 4096
	// longestName bounds what a request can add to a reply.
	longestName = 256
)

var plainName = regexp.MustCompile(`^[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*$`)

// Rename returns body with the function captured renamed to asked, up to and including its first call.
// That covers a guard such as "typeof f === 'function' && f(", and leaves the data as it is.
//
// The name asked comes from a request, so nothing is changed unless both are plain JavaScript names.
// Nor is a body changed that does not call the function.
func Rename(body io.Reader, captured, asked string) io.Reader {
	if !isPlain(captured) || !isPlain(asked) {
		return body
	}
	buffered := bufio.NewReaderSize(body, headSize)
	head, err := buffered.Peek(headSize)
	var rest io.Reader = buffered
	if err != nil {
		// Peek has taken the error, which belongs after the bytes that came before it.
		rest = io.MultiReader(io.LimitReader(buffered, int64(len(head))), failedReader{err})
	}
	renamed, length := renameHead(head, captured, asked)
	if _, err := io.CopyN(io.Discard, rest, int64(length)); err != nil {
		return failedReader{err}
	}
	return io.MultiReader(bytes.NewReader(renamed), rest)
}

func isPlain(name string) bool {
	return len(name) <= longestName && plainName.MatchString(name)
}

// renameHead returns what replaces the first length bytes of head, which end with the name in the call.
func renameHead(head []byte, captured, asked string) (renamed []byte, length int) {
	if start := bytes.TrimLeft(head, "\ufeff \t\r\n"); len(start) == 0 || bytes.IndexByte([]byte(`{["<`), start[0]) >= 0 {
		return nil, 0 // This is data or a page, in which the name is only text.
	}
	for {
		at := bytes.Index(head[length:], []byte(captured))
		if at < 0 {
			return nil, 0
		}
		at += length
		end := at + len(captured)
		isWhole := (at == 0 || !isNameByte(head[at-1])) && (end == len(head) || !isNameByte(head[end]))
		if isWhole {
			renamed = append(append(renamed, head[length:at]...), asked...)
		} else {
			renamed = append(renamed, head[length:end]...)
		}
		length = end
		if isWhole && bytes.HasPrefix(bytes.TrimLeft(head[end:], " \t\r\n"), []byte("(")) {
			return renamed, length
		}
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
