package warc

import (
	"strings"

	"golang.org/x/net/http/httpguts"
)

// A Field is a well-formed header line: its name is a token, and its value has no line breaks.
type Field struct{ Name, Value string }

// Get returns the value of the first field with the name, in any letter case, or "".
func Get(fields []Field, name string) string {
	for _, field := range fields {
		if field.is(name) {
			return field.Value
		}
	}
	return ""
}

func (f Field) is(name string) bool {
	return len(f.Name) == len(name) && strings.EqualFold(f.Name, name)
}

// parseFields appends the fields in the header lines to fields. It unfolds continuation lines, and
// drops lines that are not valid in an HTTP header.
func parseFields(fields []Field, lines string) []Field {
	// The continuation lines of the last field. They are joined once, so that time stays linear.
	var folded []string
	inField := false // the previous line was a valid field, which the next line may continue
	unfold := func() {
		if len(folded) > 0 {
			last := &fields[len(fields)-1]
			last.Value = fieldValue(last.Value + " " + strings.Join(folded, " "))
			folded = folded[:0]
		}
	}
	for line := range strings.Lines(lines) {
		if inField && (line[0] == ' ' || line[0] == '\t') {
			folded = append(folded, trimBlanks(line))
			continue
		}
		unfold()
		name, value, found := strings.Cut(line, ":")
		name = trimBlanks(name)
		inField = found && httpguts.ValidHeaderFieldName(name)
		if inField {
			fields = append(fields, Field{name, fieldValue(value)})
		}
	}
	unfold()
	return fields
}

// fieldValue trims a value and turns its control bytes into spaces. Bytes that are not valid UTF-8
// are kept.
func fieldValue(value string) string {
	value = trimBlanks(value)
	if httpguts.ValidHeaderFieldValue(value) {
		return value
	}
	clean := []byte(value)
	for i, c := range clean {
		if c < ' ' || c == 0x7f {
			clean[i] = ' '
		}
	}
	return trimBlanks(string(clean))
}

func isBlank(c byte) bool { return c == '\r' || c == '\n' || c == ' ' || c == '\t' }

func trimBlanks(s string) string {
	for s != "" && isBlank(s[0]) {
		s = s[1:]
	}
	for s != "" && isBlank(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// unbracket removes the angle brackets around a record id, or around a URI as wget writes it.
func unbracket(value string) string {
	if len(value) >= 2 && value[0] == '<' && value[len(value)-1] == '>' {
		return trimBlanks(value[1 : len(value)-1])
	}
	return value
}
