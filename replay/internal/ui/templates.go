package ui

import (
	"html/template"
	"io"
	"sync"

	"revenant/replay/internal/locale"
)

// A pageIn names a page in one language.
type pageIn struct {
	name     string
	language *locale.Language
}

// parsedPages holds the pages that have been drawn so far. The others are left unparsed, since all of them
// together are over 100,000 small objects, which every garbage collection would have to visit.
var parsedPages = struct {
	sync.Mutex
	sets map[pageIn]*template.Template
}{sets: map[pageIn]*template.Template{}}

// templatesOf returns a page together with the layout, as a set of its own, because every page defines
// a template named "main". Each language has a copy, whose functions write in that language.
func templatesOf(page pageIn) (*template.Template, error) {
	parsedPages.Lock()
	defer parsedPages.Unlock()
	if set, found := parsedPages.sets[page]; found {
		return set, nil
	}
	set := template.New(page.name).Funcs(formats).Funcs(wordsIn(page.language))
	if _, err := set.ParseFS(embedded, "templates/layout.html", "templates/"+page.name+".html"); err != nil {
		return nil, err
	}
	parsedPages.sets[page] = set
	return set, nil
}

// executeTemplate writes one named template from a page's set.
func executeTemplate(w io.Writer, page pageIn, part string, data pageData) error {
	set, err := templatesOf(page)
	if err != nil {
		return err
	}
	return set.ExecuteTemplate(w, part, data)
}
