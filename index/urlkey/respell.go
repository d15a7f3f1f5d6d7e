package urlkey

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// mostBackslashes bounds the folders of a path that are tried with backslashes.
const mostBackslashes = 6

// Respellings returns the ways in which a crawler may have written the link that a browser asks for
// as url: with an entity, a backslash or a final space left in, or with its accents
// composed otherwise. The Reason of each is "spelling".
func Respellings(url string) []Variant {
	asked := Split(Normalize(url))
	if !asked.HasAuthority {
		return nil
	}
	asked.Fragment = ""
	plain := Unescape(asked.Path)
	paths := []string{
		strings.ReplaceAll(plain, "&", "&amp;"), strings.ReplaceAll(plain, "&amp;", "&"),
		strings.ReplaceAll(plain, `\`, "/"), norm.NFC.String(plain), norm.NFD.String(plain),
	}
	if asked.Query == "" {
		paths = append(paths, plain+" ", strings.TrimRight(plain, " "))
	}
	backslashed := plain
	for range mostBackslashes {
		if last := strings.LastIndexByte(backslashed, '/'); last > 0 {
			backslashed = backslashed[:last] + `\` + backslashed[last+1:]
			paths = append(paths, backslashed)
		}
	}
	var others []Variant
	for i, path := range paths {
		if path != plain && !slices.Contains(paths[:i], path) {
			asked.Path = strings.ReplaceAll(escape(path), "?", "%3f")
			others = append(others, Variant{URL: asked.String(), Reason: "spelling"})
		}
	}
	return others
}
