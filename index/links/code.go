package links

import (
	"bytes"

	"revenant/internal/ascii"
)

// Code is a place where a script may leave the page or load more code, and which no other script
// can intercept. Its replacement stands for Object, the dot and Name together.
//
//	top.location.href = x   {"top.location", "href", Assigned}
//	location.replace(x)     {"location", "replace", Called}
//	document.location = x   {"document", "location", Assigned}
//	location = x            {"", "location", Assigned}
//	import(x)               {"", "import", Called}
//
// Only the names are known: Object may turn out to be anything.
type Code struct {
	Object, Name     string
	Assigned, Called bool
}

// longestCode is how far the lexer looks ahead from the start of a word.
const longestCode = 160

// code offers the expression at the start of text to the caller, if it is a Code, and reports
// whether that replaced it. The token is that of its first word.
func (l *lexer) code(text []byte, token string) bool {
	dot, end := -1, span(text, 0, inWord)
	switch {
	case l.last == "new" || ascii.IsDigit(text[0]) || text[0] == '#':
		return false
	case token == "import":
		if !isImportCall(text[end:]) {
			return false
		}
	case token != operand:
		return false
	default:
		if dot, end = locationIn(text, end); end < 0 {
			return false
		}
	}
	if !ascii.Valid(text[:end]) {
		return false
	}
	after := text[span(text, end, isSpace):]
	c := Code{
		Object:   string(text[:max(dot, 0)]),
		Name:     string(text[dot+1 : end]),
		Assigned: len(after) > 1 && after[0] == '=' && after[1] != '=' && after[1] != '>',
		Called:   ascii.HasPrefixFold(after, "("),
	}
	if c.Name == "location" && (!c.Assigned || c.Object == "" && !l.startsStatement()) {
		return false
	}
	replacement, changed := l.Code(c)
	if changed {
		l.in.replace(end, replacement)
	}
	return changed
}

// locationIn follows a chain such as a.b[0].c("d") from the end of its first word, as far as
// "location" and one name after it. It returns that last name's dot and end; the end is -1 if the
// chain has no location.
func locationIn(text []byte, i int) (dot, end int) {
	dot = -1
	for {
		found := string(text[dot+1:i]) == "location"
		if !found {
			i = skipBrackets(text, i)
		}
		next := i
		if i < len(text) && text[i] == '.' {
			next = span(text, i+1, inWord)
		}
		switch {
		case next == longestCode:
			return -1, -1
		case found && next > i+1:
			return i, next
		case found:
			return dot, i
		case next <= i+1:
			return -1, -1
		}
		dot, i = i, next
	}
}

// skipBrackets passes subscripts and calls that hold one plain name, number or string.
func skipBrackets(text []byte, i int) int {
	for i < len(text) && (text[i] == '[' || text[i] == '(') {
		end := span(text, i+1, inWord)
		if end == i+1 && end < len(text) && (text[end] == '"' || text[end] == '\'') {
			quote := text[end]
			if end = span(text, end+1, func(c byte) bool { return c == '-' || inWord(c) }); end == len(text) || text[end] != quote {
				break
			}
			end++
		}
		if end == len(text) || text[end] != ']' && text[end] != ')' {
			break
		}
		i = end + 1
	}
	return i
}

// isImportCall tells import(x) from a declaration, and from a method that is named import.
func isImportCall(after []byte) bool {
	if !ascii.HasPrefixFold(after, "(") {
		return false
	}
	depth := 0
	for i, c := range after {
		switch c {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return !bytes.HasPrefix(after[span(after, i+1, isSpace):], []byte("{"))
			}
		}
	}
	return true
}

// startsStatement reports whether the cursor is surely not in a declaration, a pattern or a class.
func (l *lexer) startsStatement() bool {
	switch l.last {
	case "", "else":
		return true
	case "{":
		return !l.modern && (l.beforeLast == ")" || l.beforeLast == ";" || l.beforeLast == "else" || l.beforeLast == "try")
	case ";", "}", ")", operand:
		return !l.modern
	}
	return false
}
