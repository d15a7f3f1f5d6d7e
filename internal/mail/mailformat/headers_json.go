package mailformat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"revenant/index/warc"
)

// JSON returns the content of headers.json, which is one flat object. The further values of a
// repeated field, which mailbagit drops, get keys like "Received (2)".
func (h Header) JSON() []byte {
	object := make(map[string]string, len(h))
	counts := make(map[string]int, len(h))
	for _, field := range h {
		lower := strings.ToLower(field.Name)
		counts[lower]++
		if counts[lower] > 1 {
			field.Name += " (" + strconv.Itoa(counts[lower]) + ")"
		}
		object[field.Name] = field.Value
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	_ = encoder.Encode(object) // A map of strings can always be encoded.
	return out.Bytes()
}

var unfold = strings.NewReplacer("\r\n ", " ", "\r\n\t", " ", "\n ", " ", "\n\t", " ")

// ParseJSON reads a headers.json, in which values may still be folded or encoded.
func ParseJSON(content []byte) (Header, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &object); err != nil {
		return nil, fmt.Errorf("its %s cannot be read: %w", HeadersName, err)
	}
	var h Header
	for _, key := range slices.SortedFunc(maps.Keys(object), compareKeys) {
		name, _, _ := strings.Cut(key, " (")
		for _, value := range jsonValues(object[key]) {
			h = append(h, warc.Field{Name: name, Value: decodeField(unfold.Replace(value))})
		}
	}
	return h, nil
}

// jsonValues reads a string or a list of strings. Any other JSON value is returned as its text.
func jsonValues(raw json.RawMessage) []string {
	var one string
	if json.Unmarshal(raw, &one) == nil {
		return []string{one}
	}
	var list []string
	if json.Unmarshal(raw, &list) == nil {
		return list
	}
	return []string{string(raw)}
}

// compareKeys orders the keys of headers.json by field name, and a repeated field's values by their number.
func compareKeys(x, y string) int {
	xName, _, _ := strings.Cut(strings.ToLower(x), " (")
	yName, _, _ := strings.Cut(strings.ToLower(y), " (")
	xNumber := x[min(len(x), len(xName)):]
	yNumber := y[min(len(y), len(yName)):]
	// Comparing the lengths first puts "(9)" before "(10)".
	return cmp.Or(strings.Compare(xName, yName), len(x)-len(y), strings.Compare(xNumber, yNumber), strings.Compare(x, y))
}

// parameter matches a parameter whose value has no quotes. It also matches a quoted string, so that
// nothing inside one is mistaken for a parameter.
var parameter = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|;\s*([\w-]+)=([^\s";]+)`)

// quoteParameters puts quotes around the parameter values of a Content-Type, as mailbagit does for EML files.
func quoteParameters(value string) string {
	return parameter.ReplaceAllStringFunc(value, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return parameter.ReplaceAllString(match, `; $1="$2"`)
	})
}
