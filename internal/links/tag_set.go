package links

import (
	"html"
	"slices"
)

// Set gives the attribute with a lower-case name a new value, which is not visited as a link. It adds
// the attribute if the tag has others but not this one. Call it once for a name, after any call of
// Attribute for that name.
func (t *Tag) Set(name, value string) {
	written := name + `="` + html.EscapeString(value) + `"`
	at := slices.IndexFunc(t.attributes, func(a attribute) bool { return t.is(a, name) })
	if at < 0 {
		if len(t.attributes) > 0 {
			start := t.attributes[0].name
			t.attributes = slices.Insert(t.attributes, 0, attribute{name: start, nameEnd: start, newName: written + " "})
		}
		return
	}
	// The attribute's name is stretched over its value, so that the new name replaces both.
	a := &t.attributes[at]
	a.newName = written
	switch {
	case a.quote != 0:
		a.nameEnd = a.valueEnd + 1
	case a.valueEnd > a.value:
		a.nameEnd = a.valueEnd
	}
}
