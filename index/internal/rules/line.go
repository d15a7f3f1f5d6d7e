package rules

import (
	"fmt"
	"strconv"
	"strings"
)

// A line is one entry of a file: a word for its kind, and then fields such as url="http://a.test/".
// Values are quoted as in Go, which keeps bytes that are not UTF-8. Empty fields are left out.
type line struct {
	kind   string
	fields map[string]string
}

// appendLine writes a line whose fields are given as pairs of a name and a value.
func appendLine(content []byte, kind string, pairs ...string) []byte {
	content = append(content, kind...)
	for i := 0; i < len(pairs); i += 2 {
		name, value := pairs[i], pairs[i+1]
		if value != "" {
			content = append(content, " "+name+"="...)
			content = strconv.AppendQuote(content, value)
		}
	}
	return append(content, '\n')
}

func parseLine(text string) (line, error) {
	kind, rest, _ := strings.Cut(strings.TrimSuffix(text, "\n"), " ")
	parsed := line{kind: kind, fields: map[string]string{}}
	for rest != "" {
		name, after, _ := strings.Cut(rest, "=")
		quoted, err := strconv.QuotedPrefix(after)
		if err != nil {
			return line{}, fmt.Errorf("the field %q of a %s has no quoted value", name, kind)
		}
		parsed.fields[name], err = strconv.Unquote(quoted)
		if err != nil {
			return line{}, err
		}
		rest = strings.TrimPrefix(after[len(quoted):], " ")
	}
	return parsed, nil
}

const yes = "yes"

func flagField(flag bool) string {
	if flag {
		return yes
	}
	return ""
}
