package folder

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"revenant/index/links"
)

// maxLinkSearch is how much of a page is read to learn whether it leads into its folder.
const maxLinkSearch = 256 << 10

// savedParts is the folder in which a browser puts the pictures of a page that it saves.
var savedParts = regexp.MustCompile(`(?i).[._-](?:files|dateien|fichiers|archivos|bestanden)$`)

// isContentPage is false for the pages that a folder of archives may have too.
func isContentPage(name string) bool {
	return isPageName(name) && !isIndexName(name) && !isListingCopy(name) && !IsPaperwork(name) &&
		!strings.HasPrefix(strings.ToLower(name), "notes.")
}

// isListing reports whether a folder's index page only fronts WARCs: they lie beside it, or
// beneath it with their CDX files, and it has no pages or pictures to show.
func (s *surveyor) isListing(g *glance) bool {
	for entry := range s.tree.entries(g.dir) {
		if !entry.IsDir() && !isDebris(entry.Name()) && isContentPage(entry.Name()) {
			return false
		}
	}
	if !g.archives && !s.holdsContainers(g) && (!s.holds(g.dir, 0, isCDXName) || !s.holdsStrangers(g.dir, onlyContainers)) {
		return false
	}
	return !s.linksTo(g, func(entry fs.DirEntry, embedded bool) bool {
		dir := path.Join(g.dir, entry.Name())
		return embedded || entry.IsDir() && s.holds(dir, 0, isPageName) &&
			!s.isStrangeFolder(dir, hostFolders) && !s.holdsStrangers(dir, hostFolders)
	})
}

// hasStrayPages reports whether the pages of a folder without an index only happen to lie above
// sites or archives, as a file of bookmarks does at the top of a disk.
func (s *surveyor) hasStrayPages(g *glance) bool {
	if g.pages > maxSniffs || !s.holdsOthers(g) {
		return false
	}
	return !s.linksTo(g, func(entry fs.DirEntry, _ bool) bool {
		if entry.IsDir() {
			return !savedParts.MatchString(entry.Name())
		}
		return isPageName(entry.Name()) || isBundleName(entry.Name())
	})
}

// holdsOthers reports whether what look like sites or archives lie beneath a folder. Beside
// several pages, a bundle is taken for a download and pages in a subfolder for more of the same.
func (s *surveyor) holdsOthers(g *glance) bool {
	lone, pages := g.pages == 1, 0
	other := func(name string) bool {
		if isPageName(name) {
			pages++
		}
		return isIndexName(name) || isBundleName(name) || lone && pages > 1
	}
	for entry := range s.tree.entries(g.dir) {
		switch name := entry.Name(); {
		case !entry.IsDir():
			if !isDebris(name) && (lone && isBundleName(name) || namedAsContainer(name)) {
				return true
			}
		case isDebrisFolder(name) || savedParts.MatchString(name) || s.tree.skips(path.Join(g.dir, name)):
		case s.holds(path.Join(g.dir, name), 1, other):
			return true
		}
	}
	return false
}

// linksTo reports whether a folder's pages link to, or into, another of its entries that passes
// the test. Letter case is ignored, as it is in lookups.
func (s *surveyor) linksTo(g *glance, test func(entry fs.DirEntry, embedded bool) bool) bool {
	const base = "http://folder.invalid/"
	embedded := map[string]bool{} // by the first step of each link
	read := 0
	for entry := range s.tree.entries(g.dir) {
		own := entry.Name()
		if entry.IsDir() || isDebris(own) || !isPageName(own) {
			continue
		}
		if read++; read > maxSniffs {
			break
		}
		walker := links.Walker{Base: base + escapeName(own), Visit: func(link links.Link) (string, bool) {
			rest, inside := strings.CutPrefix(link.URL, base)
			step := strings.ToLower(unescape(rest[:strings.IndexAny(rest+"/", "/?#")]))
			if inside && step != strings.ToLower(own) {
				embedded[step] = embedded[step] || link.Kind.Embedded()
			}
			return "", false
		}}
		_ = walker.HTML(io.Discard, bytes.NewReader(s.tree.head(path.Join(g.dir, own), maxLinkSearch))) // neither end can fail
	}
	for entry := range s.tree.entries(g.dir) {
		if isPart, linked := embedded[strings.ToLower(entry.Name())]; linked && test(entry, isPart) {
			return true
		}
	}
	return false
}
