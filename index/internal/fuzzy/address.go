// Package fuzzy decides whether two requests differ only in values that change at every visit:
// session ids, clocks, random numbers and the names of callbacks. It works on URL keys, so it treats
// the body of a POST as it treats a query. When in doubt it says no, since a wrong body is worse
// than a 404.
package fuzzy

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/ascii"
)

// An Address is a URL key, divided into what says which page is wanted and what may not.
type Address struct {
	// Stable is the key without the values, in one spelling. Only addresses that share it can match.
	Stable string

	path       string // the start of Stable, up to the query
	values     []value
	identified bool // a stable argument already says which page is wanted
}

// A value is a part of a key that has the shape of something that changes.
type value struct {
	name, text string
	shape      shape
}

// placeholder stands in Stable for a value that both requests must have.
const placeholder = "*"

// Parse divides a URL key.
func Parse(key string) Address {
	var a Address
	location, query, _ := strings.Cut(key, "?")
	a.path = a.takeFromPath(location)
	a.Stable = a.path
	if kept := a.takeFromQuery(query); len(kept) > 0 {
		slices.SortFunc(kept, compareArguments)
		a.Stable += "?" + strings.Join(kept, "&")
	}
	return a
}

// compareArguments gives the order of a key, so that a key with nothing to take out is its own Stable.
func compareArguments(a, b string) int {
	nameA, _, _ := strings.Cut(a, "=")
	nameB, _, _ := strings.Cut(b, "=")
	return cmp.Or(strings.Compare(nameA, nameB), strings.Compare(a, b))
}

// cookielessSession matches the folder in which ASP.NET puts a session id.
var cookielessSession = regexp.MustCompile(`^\((?:(?:[a-z]\([0-9a-z_-]{16,}\))+|[0-9a-z]{24})\)$`)

// takeFromPath returns a key's host and path without their values.
func (a *Address) takeFromPath(location string) string {
	segments := strings.Split(location, "/")
	kept := []string{segments[0]}
	for i, segment := range segments[1:] {
		isFolder := i+2 < len(segments)
		switch {
		case strings.HasPrefix(segment, "(") && cookielessSession.MatchString(segment):
			a.values = append(a.values, value{name: "(", text: segment, shape: session})
			continue
		case i > 0 && isSessionPair(segments[i], segment):
			a.values = append(a.values, value{name: segments[i], text: segment, shape: session})
			kept = kept[:len(kept)-1]
			continue
		case isFolder && isToken(segment):
			a.takeFolder(segments[:i+1], segment)
			segment = placeholder
		case strings.Contains(segment, ";"):
			segment = a.takeParameters(segment)
		}
		if segment != "" {
			kept = append(kept, segment)
		}
	}
	if len(kept) == 1 && len(segments) > 1 {
		return kept[0] + "/"
	}
	return strings.Join(kept, "/")
}

// isSessionPair reports whether two segments are a session's argument written as a path, as in
// osCommerce's /osCsid/…. Other words for a session do not count, since /session/… may name a talk.
func isSessionPair(name, text string) bool {
	return strings.HasSuffix(name, "sid") && isOnly(name, ascii.IsLetter) && isSessionWord(name) && isToken(text)
}

// takeFolder notes a folder that is named by a token. The folder above it may say what that is.
func (a *Address) takeFolder(above []string, name string) {
	v := value{name: strings.Join(above, "/"), text: name, shape: opaque}
	if len(above) > 1 && isSessionWord(above[len(above)-1]) {
		v.shape = session
	}
	a.values = append(a.values, v)
}

// takeParameters returns a segment without those of its parameters, such as ;jsessionid=…, that are values.
func (a *Address) takeParameters(segment string) string {
	parameters := strings.Split(segment, ";")
	kept := []string{parameters[0]}
	for _, parameter := range parameters[1:] {
		if v := valueOf(parameter); v.shape == stable || v.isCallback() {
			kept = append(kept, parameter)
		} else {
			a.values = append(a.values, v)
		}
	}
	return strings.Join(kept, ";")
}

// takeFromQuery returns the arguments that are not values.
func (a *Address) takeFromQuery(query string) (kept []string) {
	rule := ruleFor(a.path)
	for _, argument := range arguments(query) {
		v := valueOf(argument)
		switch {
		case rule != nil && rule.ignores(v.name):
			v.shape = ruled
		case rule != nil && rule.keep:
			v.shape = stable
		case !v.isCallback() && urlkey.IsCacheBuster(a.path, argument):
			v.shape = cacheBuster
		}
		if v.shape == stable {
			kept = append(kept, argument)
			a.identified = a.identified || identifies(v)
			continue
		}
		a.values = append(a.values, v)
		if v.isCallback() {
			kept = append(kept, v.name+"="+placeholder)
		}
	}
	return kept
}

// separatingSemicolon matches a semicolon that starts another argument.
var separatingSemicolon = regexp.MustCompile(`;([a-z_][a-z0-9_]*=)`)

// arguments splits a query, and undoes the ways in which crawlers and browsers spell it differently.
func arguments(query string) (all []string) {
	for argument := range strings.SplitSeq(strings.ReplaceAll(query, "+", "%20"), "&") {
		for strings.HasPrefix(argument, "amp;") {
			argument = argument[len("amp;"):]
		}
		if strings.Contains(argument, ";") {
			all = append(all, strings.Split(separatingSemicolon.ReplaceAllString(argument, "&$1"), "&")...)
		} else if argument != "" {
			all = append(all, argument)
		}
	}
	return slices.DeleteFunc(all, func(argument string) bool { return argument == "" })
}

func (a *Address) hasExtension(extensions []string) bool {
	return slices.Contains(extensions, path.Ext(a.path))
}
