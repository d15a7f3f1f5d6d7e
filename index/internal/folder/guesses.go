package folder

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Guesses holds the first folders that each address was made up for, to tell when two share one.
type Guesses map[string][]string

func guessedBase(folder string) string { return "http://" + testHost(folder) + "/" }

// Recall enters a site on disk that was added earlier, with this layout and no base URL.
func (g Guesses) Recall(dir, layout string) {
	if layout == plainLayout {
		g.enter(guessedBase(filepath.Base(dir)), dir)
	}
}

func (g Guesses) enter(base, dir string) {
	if len(g[base]) < 2 && !slices.Contains(g[base], dir) {
		g[base] = append(g[base], dir)
	}
}

// Check enters a site, and gives it a note if its address was made up for another folder too.
func (g Guesses) Check(site *Site) {
	if !site.guessed || site.moved != "" {
		return
	}
	dir := site.tree.show(site.dir)
	g.enter(site.base, dir)
	other := slices.IndexFunc(g[site.base], func(name string) bool { return name != dir })
	if other < 0 {
		return
	}
	cure := "add one of them again"
	if site.tree.volume == "" {
		cure = "unpack the bundle and add one of them"
	}
	site.remark(fmt.Sprintf("%s also became %s, so the two are served as one site; to keep them apart, %s with --base-url and another address",
		g[site.base][other], site.base, cure))
}
