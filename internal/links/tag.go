package links

import (
	"slices"
	"strings"
)

// A Tag is a start tag. It is valid only during the call that receives it.
type Tag struct {
	// Name is in lower case.
	Name string
	// First marks the first tag of a document, or of a srcdoc frame, other than html and head.
	First bool

	in         *stream
	attributes []attribute
	before     string
}

// An attribute's positions are relative to the cursor, which stays at the start of the tag.
type attribute struct {
	name, nameEnd   int
	value, valueEnd int
	quote           byte
	newName         string
}

// Attribute returns the value of the attribute with a lower-case name, or "" if there is none.
func (t *Tag) Attribute(name string) string {
	if i := slices.IndexFunc(t.attributes, func(a attribute) bool { return t.is(a, name) }); i >= 0 {
		return unescapeAttribute(t.in.text(t.attributes[i].value, t.attributes[i].valueEnd))
	}
	return ""
}

// Rename gives an attribute another name, if the tag has it. Its value is then left alone.
func (t *Tag) Rename(name, newName string) {
	for i, a := range t.attributes {
		if t.is(a, name) {
			t.attributes[i].newName = newName
		}
	}
}

// Insert writes markup before the tag.
func (t *Tag) Insert(markup string) { t.before += markup }

func (t *Tag) is(a attribute, name string) bool {
	return a.nameEnd-a.name == len(name) && equalFold(t.in.rest()[a.name:a.nameEnd], name)
}

// keyword returns an attribute that is compared without regard to case.
func (t *Tag) keyword(name string) string {
	return strings.ToLower(strings.Trim(t.Attribute(name), spaces))
}

func inTagName(c byte) bool       { return c > '>' || c != '>' && c != '/' && !isSpace(c) }
func inAttributeName(c byte) bool { return c != '=' && inTagName(c) }
func inBareValue(c byte) bool     { return c != '>' && !isSpace(c) }
func betweenAttributes(c byte) bool {
	return c == '/' || isSpace(c)
}

// maxAttributes bounds the memory that one tag takes. The rest are read as further batches.
const maxAttributes = 1024

// parse reads attributes from text[i:]. It returns the end of the tag and true, or else the end of
// the last complete attribute and false.
func (t *Tag) parse(text []byte, i int) (end int, closed bool) {
	t.attributes = t.attributes[:0]
	for end = i; len(t.attributes) < maxAttributes; end = i {
		i = span(text, i, betweenAttributes)
		if i == len(text) {
			break
		}
		if text[i] == '>' {
			return i + 1, true
		}
		a := attribute{name: i, nameEnd: span(text, i+1, inAttributeName)}
		i = span(text, a.nameEnd, isSpace)
		if i == len(text) {
			break
		}
		a.value, a.valueEnd = i, i
		if text[i] == '=' {
			i = a.parseValue(text, i+1)
			if i < 0 {
				break
			}
		}
		t.attributes = append(t.attributes, a)
	}
	return end, false
}

// parseValue reads what follows "=" and returns its end, or -1 if text ends first.
func (a *attribute) parseValue(text []byte, i int) int {
	i = span(text, i, isSpace)
	if i == len(text) {
		return -1
	}
	after := 0
	if quote := text[i]; quote == '"' || quote == '\'' {
		a.quote = quote
		a.value = i + 1
		after = 1
		a.valueEnd = span(text, a.value, func(c byte) bool { return c != quote })
	} else {
		a.value, a.valueEnd = i, span(text, i, inBareValue)
	}
	if a.valueEnd == len(text) {
		return -1
	}
	return a.valueEnd + after
}

// skipAttribute moves past an attribute of any length.
func skipAttribute(in *stream) {
	if !in.skipWhile(betweenAttributes) || in.rest()[0] == '>' {
		return
	}
	in.skip(1)
	if !in.skipWhile(inAttributeName) || !in.skipWhile(isSpace) || in.rest()[0] != '=' {
		return
	}
	in.skip(1)
	if !in.skipWhile(isSpace) {
		return
	}
	if quote := in.rest()[0]; quote == '"' || quote == '\'' {
		in.skip(1)
		in.skipPast(string(quote))
	} else {
		in.skipWhile(inBareValue)
	}
}
