package ui

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"revenant/replay/internal/locale"
)

// A page is parsed only when it is first drawn, so a mistake in a rare one would not stop a server from starting.
func TestEveryPageParsesInEveryLanguage(t *testing.T) {
	files, err := fs.Glob(embedded, "templates/*.html")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d templates: %v", len(files), err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".html")
		for _, language := range locale.All {
			if _, err := templatesOf(pageIn{name, language}); err != nil {
				t.Errorf("%s in %s: %v", name, language.Tag, err)
			}
		}
	}
}
