// Package script finds what must change in JavaScript for it to be replayed: the modules that it
// names, and its uses of what a browser lets no other script intercept.
//
// It reads tokens and follows brackets, but builds no tree. So a script that a parser would refuse
// is still handled, and a long one is handled quickly. Which declaration a name refers to is left to
// the browser: a hook gets the name's value, and returns any but the browser's own as it is. That
// is also right inside "with", in event handlers, and for variables that other scripts declare.
//
//	location.host            H.see(location).host
//	location = x             H.variable(location,v=>location=v).href = x
//	a.b.location             H.at(a.b).location
//	a.postMessage(m, o)      H.at(a).postMessage(m, o)
//	const {location} = a     const {location} = H.at(a)
//	import(x)                H.importer((u,o)=>import(u,o))(x)
//	import.meta.url          H.restore(import.meta.url)
//	eval(x)                  eval(H.code(x))
//	(0, eval)(x)             (0, H.see(eval))(x)
//	a.eval(x)                H.at(a).eval(x)
package script

import (
	"bytes"
	"cmp"
	"slices"
)

// Hooks is the global object whose methods changed code calls.
const Hooks = "__revenant"

// An Edit is either text to insert, or the content of a string that names a module.
type Edit struct {
	At     int
	Insert string
	Length int // of the module's name; 0 for an insertion
	order  int // among the edits at one position
}

var (
	moduleWords = []string{"import", "export"}
	hookedWords = []string{"location", "postMessage", "import", "eval"}
)

// MayNeedHooks reports whether text has any of the words for which a hook is inserted.
func MayNeedHooks(text []byte) bool { return containsAny(text, hookedWords) }

func containsAny(text []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// Edits returns a script's edits in order of position. Without hooks, they are only the names of
// modules. In text, bytes below 0x80 must be ASCII characters.
func Edits(text []byte, hooks bool) []Edit {
	hooks = hooks && MayNeedHooks(text)
	if !hooks && !containsAny(text, moduleWords) {
		return nil
	}
	s := scanner{tokens: newTokens(text), hooks: hooks, levels: []level{{kind: block, chain: unknown}}}
	s.scan()
	slices.SortFunc(s.edits, func(a, b Edit) int { return cmp.Or(a.At-b.At, a.order-b.order) })
	return s.edits
}
