package links

import (
	"encoding/json"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"revenant/internal/ascii"
)

var (
	templateStops = classOf("`$")
	regexpStops   = classOf("/[\n")
	setStops      = classOf("]\n")
)

func inWord(c byte) bool {
	return ascii.IsLetter(c) || ascii.IsDigit(c) || c == '_' || c == '$' || c == '#' || c >= utf8.RuneSelf
}

// keywords are the words that are not values, so that a slash after one starts a regular expression.
var keywords = func() map[string]string {
	words := map[string]string{}
	for word := range strings.FieldsSeq(`async await case catch class const delete do else extends for from function if
		import in instanceof let new of return super switch throw try typeof var void while with yield`) {
		words[word] = word
	}
	return words
}()

// operand stands for a name, a literal or a closing bracket as the previous token.
const operand = "operand"

// A lexer is the state of a walk over JavaScript. It tells code apart from strings, comments and
// regular expressions, but does not parse it.
type lexer struct {
	*walk
	last, beforeLast string // a keyword, a punctuation mark, operand, or "" at the start
	conditions       uint64 // a bit for each open parenthesis: it follows if, for, while or with
	templates        uint64 // a bit for each open brace: it belongs to a template literal
	modern           bool   // the script has syntax in which "location = x" may not be a statement
}

func (w *walk) script() {
	l := lexer{walk: w}
	in := w.in
	for in.skipWhile(isSpace) {
		switch rest := in.need(len("<!--")); {
		case inWord(rest[0]):
			l.word()
		case rest[0] == '"' || rest[0] == '\'':
			l.quoted()
		case ascii.HasPrefixFold(rest, "//"), ascii.HasPrefixFold(rest, "<!--"):
			in.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
		case ascii.HasPrefixFold(rest, "/*"):
			in.skip(2)
			in.skipPast("*/")
		default:
			in.skip(1)
			l.punctuation(rest)
		}
	}
}

func (l *lexer) saw(token string) { l.beforeLast, l.last = l.last, token }

// push pushes a bit onto a stack of bits.
func push(bits uint64, bit bool) uint64 {
	if bit {
		return bits<<1 | 1
	}
	return bits << 1
}

// punctuation handles the punctuation mark at the start of rest, which the cursor has already
// passed.
func (l *lexer) punctuation(rest []byte) {
	token := string(rest[:1])
	switch rest[0] {
	case '(':
		l.conditions = push(l.conditions, l.last == "if" || l.last == "for" || l.last == "while" || l.last == "with")
	case ')':
		if l.conditions&1 == 1 {
			token = ";" // a statement follows
		}
		l.conditions >>= 1
	case '{':
		l.templates = push(l.templates, false)
	case '}':
		inTemplate := l.templates&1 == 1
		l.templates >>= 1
		if inTemplate {
			token = l.template()
		}
	case '`':
		token = l.template()
	case ']':
		token = operand
	case '+', '-':
		if len(rest) > 1 && rest[1] == rest[0] {
			l.in.skip(1)
			token = operand
		}
	case '/':
		if l.last != operand && l.last != ")" && l.last != "<" {
			l.regexp()
			token = operand
		}
	}
	l.saw(token)
}

func (l *lexer) regexp() {
	for l.in.skipThrough(regexpStops) == '[' {
		if l.in.skipThrough(setStops) != ']' {
			return
		}
	}
}

// template moves to the end of a template literal or into its next substitution.
func (l *lexer) template() (token string) {
	for l.in.skipThrough(templateStops) == '$' {
		if ascii.HasPrefixFold(l.in.need(1), "{") {
			l.in.skip(1)
			l.templates = push(l.templates, true)
			return "("
		}
	}
	return operand
}

func (l *lexer) word() {
	rest := l.in.need(codeLookahead)
	token := operand
	if l.last != "." {
		if keyword, ok := keywords[string(rest[:span(rest, 0, inWord)])]; ok {
			token = keyword
			l.modern = l.modern || token == "class" || token == "let" || token == "const"
		}
		if l.Code != nil && l.code(rest[:min(len(rest), codeLookahead)], token) {
			l.saw(token)
			return
		}
	}
	l.in.skipWhile(inWord)
	l.saw(token)
}

func (l *lexer) quoted() {
	quote := l.in.rest()[0]
	l.in.skip(1)
	dynamic := l.last == "(" && l.beforeLast == "import"
	if dynamic || l.last == "from" || l.last == "import" {
		n, found := l.in.measure(stringStops(quote))
		// In import("a" + b) the string is only a part of the module's name.
		if found && (!dynamic || ascii.HasPrefixFold(l.in.need(n + 2)[n+1:], ")")) {
			l.specifier(n, quote)
		}
	}
	l.in.skipThrough(stringStops(quote))
	l.saw(operand)
}

// importMap visits the strings of an import map. Its keys are matched against the module names in
// scripts, so they must be rewritten in the same way.
func (w *walk) importMap() {
	for w.in.skipPast(`"`) {
		if n, found := w.in.measure(doubleQuoted); found {
			w.specifier(n, '"')
		}
		w.in.skipThrough(doubleQuoted)
	}
}

// specifier visits the next n code units as the name of a module, unless it is a bare name such as
// "react".
func (w *walk) specifier(n int, quote byte) {
	value := w.in.text(0, n)
	if strings.Contains(value, `\`) && json.Unmarshal([]byte(`"`+value+`"`), &value) != nil {
		return
	}
	if !strings.HasPrefix(strings.TrimLeft(value, "."), "/") && !strings.Contains(value, "://") {
		return
	}
	kind := Script
	if strings.HasSuffix(value, "/") {
		kind = Hint
	}
	if result := w.link(value, kind); result != value {
		w.in.replace(n, escapeString(result, quote))
	}
}

func escapeString(s string, quote byte) string {
	const hex = "0123456789abcdef"
	var b []byte
	for _, u := range utf16.Encode([]rune(s)) {
		if u < ' ' || u >= utf8.RuneSelf || u == '\\' || u == '<' || u == uint16(quote) {
			b = append(b, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
		} else {
			b = append(b, byte(u))
		}
	}
	return string(b)
}
