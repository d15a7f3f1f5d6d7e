package script

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"revenant/internal/ascii"
)

// maxErrors is how many bad tokens are passed over. The lexer reads the script again to describe
// each, and a script that has so many does not run.
const maxErrors = 16

// tokens reads the tokens of a script, without its spaces and comments.
type tokens struct {
	text   []byte
	input  *parse.Input
	lexer  *js.Lexer
	errors int

	token      js.TokenType
	start, end int // of token
}

func newTokens(text []byte) tokens {
	own := append(make([]byte, 0, len(text)+1), text...) // The lexer writes a byte past the end.
	if !utf8.Valid(own) {
		// The lexer knows only UTF-8. The characters of other charsets can stand wherever a letter can.
		for i, c := range own {
			if c >= utf8.RuneSelf {
				own[i] = '_'
			}
		}
	}
	input := parse.NewInputBytes(own)
	return tokens{text: own, input: input, lexer: js.NewLexer(input)}
}

// next moves to the next token, and reports whether there is one. A slash is a division if it comes
// after a value, and otherwise starts a regular expression.
func (t *tokens) next(afterValue bool) bool {
	for t.errors < maxErrors {
		t.start = t.input.Offset()
		if t.start >= len(t.text) {
			return false
		}
		t.token = t.read(afterValue)
		t.end = min(t.input.Offset(), len(t.text))
		switch t.token {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
		case js.ErrorToken:
			if t.lexer.Err() == io.EOF { //nolint:errorlint // the lexer returns it as it is
				return false
			}
			t.errors++
			t.input.Skip()
		default:
			return true
		}
	}
	return false
}

func (t *tokens) read(afterValue bool) js.TokenType {
	if t.input.Peek(0) == '0' && ascii.IsDigit(t.input.Peek(1)) {
		// The lexer refuses numbers such as 010 and 08, which old scripts have and browsers accept.
		for ascii.IsDigit(t.input.Peek(0)) {
			t.input.Move(1)
		}
		t.input.Skip()
		return js.DecimalToken
	}
	token, _ := t.lexer.Next()
	if (token == js.DivToken || token == js.DivEqToken) && !afterValue {
		token, _ = t.lexer.RegExp()
	}
	return token
}

func (t *tokens) is(word string) bool { return string(t.text[t.start:t.end]) == word }

// following returns the text from the next token on.
func (t *tokens) following() ahead {
	rest := t.text[t.end:]
	for len(rest) > 0 {
		switch {
		case rest[0] <= ' ':
			rest = rest[1:]
		case ahead(rest).has("/*"):
			_, rest, _ = bytes.Cut(rest[2:], []byte("*/"))
		case ahead(rest).has("//"):
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		default:
			return rest
		}
	}
	return nil
}

// ahead is text that starts with a token that has not been read yet.
type ahead []byte

// has reports whether the text starts with any of the prefixes.
func (a ahead) has(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(a) >= len(prefix) && string(a[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

func (a ahead) assigns() bool { return a.has("=") && !a.has("==", "=>") }

// iterates reports whether the text starts with the "in" or "of" of a loop.
func (a ahead) iterates() bool { return a.has("in", "of") && !js.IsIdentifierContinue(a[2:]) }
