package links

import (
	"encoding/json"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"revenant/internal/links/internal/script"
)

// largestScript is how much of a script is walked. The rest passes as it is.
const largestScript = 16 << 20

// script walks JavaScript. What a token means may show only much later, so the script is held whole.
func (w *walk) script() {
	in := w.in
	text := in.hold(largestScript)
	start := in.pos
	for _, edit := range script.Edits(text, w.Hooks != nil && w.Hooks()) {
		in.pos = start + edit.At
		if edit.Length > 0 {
			w.specifier(edit.Length, text[edit.At-1])
		} else {
			in.replace(0, edit.Insert)
		}
	}
	in.skipAll()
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
