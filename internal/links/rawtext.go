package links

import (
	"bytes"

	"revenant/internal/ascii"
)

// A rawText finds the end of an element whose content is not markup. Within a script, an end tag
// does not count after "<!--" and "<script", which is how old pages write one script from another.
type rawText struct {
	element   string
	commented bool // inside "<!--" in a script
	nested    bool // inside a "<script" within that comment
	closed    bool // the end tag has been found
}

// scan returns how many bytes of text are certainly the element's content. final says that nothing
// follows text.
func (r *rawText) scan(text []byte, final bool) int {
	const lookahead = len("</textarea>")
	for i := 0; ; i++ {
		n := bytes.IndexByte(text[i:], '<')
		if r.commented {
			n = bytes.IndexAny(text[i:], "<-")
		}
		if n < 0 {
			return len(text)
		}
		i += n
		rest := text[i:]
		switch {
		case len(rest) < lookahead && !final:
			return i
		case ascii.HasPrefixFold(rest, "</") && r.isName(rest[2:]):
			if !r.nested {
				r.closed = true
				return i
			}
			r.nested = false
		case r.element != "script":
		case ascii.HasPrefixFold(rest, "<!--"):
			r.commented = true
		case ascii.HasPrefixFold(rest, "-->"):
			r.commented, r.nested = false, false
		case r.commented && rest[0] == '<' && r.isName(rest[1:]):
			r.nested = true
		}
	}
}

func (r *rawText) isName(text []byte) bool {
	n := len(r.element)
	return len(text) > n && ascii.HasPrefixFold(text, r.element) && !inTagName(text[n])
}
