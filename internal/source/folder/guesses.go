package folder

import (
	"fmt"
	"path/filepath"
	"slices"
)

// GuessedAddresses maps each made-up address to the first two folders that were given it, so that a clash can be
// reported.
type GuessedAddresses map[string][]string

func guessedBase(folder string) string { return "http://" + testHost(folder) + "/" }

// Recall records a site on disk that was added earlier, with this layout and no base URL.
func (g GuessedAddresses) Recall(dir, layout string) {
	if layout == plainLayout {
		g.enter(guessedBase(filepath.Base(dir)), dir)
	}
}

func (g GuessedAddresses) enter(base, dir string) {
	if len(g[base]) < 2 && !slices.Contains(g[base], dir) {
		g[base] = append(g[base], dir)
	}
}

// Check records a site, and gives it a note if its address was made up for another folder too.
func (g GuessedAddresses) Check(site *Site) {
	if !site.guessed || site.moved != "" {
		return
	}
	dir := site.tree.show(site.dir)
	g.enter(site.base, dir)
	other := slices.IndexFunc(g[site.base], func(name string) bool { return name != dir })
	if other < 0 {
		return
	}
	advice := "add one of them again"
	if site.tree.volume == "" {
		advice = "unpack the bundle and add one of them"
	}
	const format = "%s also became %s, so the two are served as one site; " +
		"to keep them apart, %s with --base-url and another address"
	site.addNote(fmt.Sprintf(format, g[site.base][other], site.base, advice))
}
