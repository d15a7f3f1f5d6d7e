package letter

import (
	"bytes"
	"io"
	"net/mail"
	"regexp"
	"strings"
	"unicode"

	"revenant/index/warc"
)

// A Header is a message's or a part's fields, unfolded, in their order and spelling.
type Header []warc.Field

// Get returns the first value of a field, whose name may be in any letter case.
func (h Header) Get(name string) string { return warc.Get(h, name) }

// maxHeader is how many bytes can be a header. What lies beyond is taken for the body.
const maxHeader = 1 << 20

// fieldName returns the name of the field with which text begins.
func fieldName(text []byte) (string, bool) {
	const longestName = 200
	name, _, found := bytes.Cut(text[:min(len(text), longestName)], []byte(":"))
	name = bytes.TrimRight(name, " \t")
	if !found || len(name) == 0 || bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' }) {
		return "", false
	}
	return string(name), true
}

// readHeader returns an entity's raw fields and its body. A line that is no field ends the
// header, unless fields go on after it.
func readHeader(entity *io.SectionReader) (h Header, body *io.SectionReader, sloppy bool, err error) {
	var value []byte
	finish := func(bodyStart int64) *io.SectionReader {
		if len(h) > 0 {
			h[len(h)-1].Value = string(bytes.TrimSpace(value))
		}
		return between(entity, bodyStart, entity.Size())
	}
	lines := scanLines(between(entity, 0, min(entity.Size(), maxHeader)))
	for lines.next() {
		line := lines.text[:int64(len(lines.text))-lineEndLength(lines.text)]
		name, isField := fieldName(line)
		switch {
		case lines.begins && len(line) == 0:
			return h, finish(lines.end), sloppy, nil
		case len(h) > 0 && (!lines.begins || line[0] == ' ' || line[0] == '\t'):
			if lines.begins && len(bytes.TrimSpace(line)) == 0 && !fieldsFollow(between(entity, lines.end, entity.Size()), 1) {
				return h, finish(lines.end), sloppy, nil
			}
			value = append(value, line...)
		case isField:
			finish(0)
			h, value = append(h, warc.Field{Name: name}), append(value[:0], line[bytes.IndexByte(line, ':')+1:]...)
		case len(h) > 0 && fieldsFollow(between(entity, lines.end, entity.Size()), 3):
			value, sloppy = append(append(value, ' '), line...), true
		default:
			return h, finish(lines.start), true, nil
		}
	}
	return h, finish(lines.end), sloppy || lines.end == maxHeader, lines.err
}

// fieldsFollow reports whether a field begins within some lines, and before a blank one.
func fieldsFollow(rest *io.SectionReader, within int) bool {
	for lines := scanLines(between(rest, 0, 2048)); within > 0 && lines.next() && !isBlankLine(lines.text); within-- {
		if _, ok := fieldName(lines.text); ok {
			return true
		}
	}
	return false
}

// decodeField returns a field's value as one line of UTF-8, with its encoded words decoded.
func decodeField(value string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, decodeWords(rawText(value))))
}

var bracketed = regexp.MustCompile(`<([^<>]+)>`)

// IDs returns the message ids in a field, without their brackets.
func IDs(value string) (ids []string) {
	for _, match := range bracketed.FindAllStringSubmatch(value, -1) {
		ids = append(ids, strings.TrimSpace(match[1]))
	}
	if bare := strings.Fields(value); ids == nil && len(bare) == 1 && bare[0] != "<>" {
		return bare
	}
	return ids
}

// ID returns the header's Message-ID without its brackets, or "".
func (h Header) ID() string {
	if ids := IDs(h.Get("Message-ID")); ids != nil {
		return ids[0]
	}
	return ""
}

// People writes a decoded list of addresses as "Name <address>, ...". One that cannot be parsed
// stays as it is.
func People(value string) string {
	list, err := mail.ParseAddressList(value)
	if err != nil || len(list) == 0 {
		return value
	}
	people := make([]string, len(list))
	for i, person := range list {
		if people[i] = person.Address; person.Name != "" {
			people[i] = person.Name + " <" + person.Address + ">"
		}
	}
	return strings.Join(people, ", ")
}
