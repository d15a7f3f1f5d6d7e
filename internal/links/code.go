package links

import (
	"bytes"

	"revenant/internal/ascii"
)

// Code is a place where a script may leave the page or load more code, in a way that no other
// script can intercept. A replacement takes the place of Object, the dot and Name together.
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

// codeLookahead is how far the lexer looks ahead from the start of a word.
const codeLookahead = 160

// code calls Walker.Code if the expression at the start of text is a Code, and reports whether the
// expression was replaced. token is the token of its first word.
func (l *lexer) code(text []byte, token string) bool {
	dot := -1
	end := span(text, 0, inWord)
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
		dot, end = locationIn(text, end)
		if end < 0 {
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
	if c.Name == "location" {
		mayBeDeclaration := c.Object == "" && !l.startsStatement()
		if !c.Assigned || mayBeDeclaration {
			return false
		}
	}
	replacement, changed := l.Code(c)
	if changed {
		l.in.replace(end, replacement)
	}
	return changed
}

// locationIn follows a chain such as a.b[0].c("d"), starting at i, the end of its first word. It
// goes as far as "location" and one more name. It returns the positions of the dot before that last
// name and of its end. The end is -1 if the chain has no "location".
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
		case next == codeLookahead:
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

// skipBrackets returns the position after any subscripts and calls at i that hold one plain name,
// number or string.
func skipBrackets(text []byte, i int) int {
	for i < len(text) && (text[i] == '[' || text[i] == '(') {
		end := span(text, i+1, inWord)
		if end == i+1 && end < len(text) && (text[end] == '"' || text[end] == '\'') {
			quote := text[end]
			end = span(text, end+1, func(c byte) bool { return c == '-' || inWord(c) })
			if end == len(text) || text[end] != quote {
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

// isImportCall reports whether the text after the word "import" makes it a call, rather than a
// declaration or the definition of a method.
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
			depth--
			if depth == 0 {
				return !bytes.HasPrefix(after[span(after, i+1, isSpace):], []byte("{"))
			}
		}
	}
	return true
}

// startsStatement reports whether the cursor is certainly at the start of a statement, and not in a
// declaration, a destructuring pattern or a class body.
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
