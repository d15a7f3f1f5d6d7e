package folder

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"revenant/internal/links"
)

// maxLinkSearch is how much of a page is read to learn whether it leads into its folder.
const maxLinkSearch = 256 << 10

// savedParts is the folder in which a browser puts the pictures of a page that it saves.
var savedParts = regexp.MustCompile(`(?i).[._-](?:files|dateien|fichiers|archivos|bestanden)$`)

// isContentPage reports whether a name is that of a page, other than an index, a listing or a README, which a
// folder of archives may have too.
func isContentPage(name string) bool {
	return isPageName(name) && !isIndexName(name) && !isListingCopy(name) && !IsPaperwork(name) &&
		!strings.HasPrefix(strings.ToLower(name), "notes.")
}

// isListing reports whether a folder's index page is only a list of WARCs. The WARCs must lie beside it, or
// beneath it with their CDX files, and it must link to no pages or pictures of its own.
func (s *surveyor) isListing(summary *folderSummary) bool {
	for entry := range s.tree.entries(summary.dir) {
		if !entry.IsDir() && !isDebris(entry.Name()) && isContentPage(entry.Name()) {
			return false
		}
	}
	hasWARCs := summary.archives || s.holdsContainers(summary)
	if !hasWARCs {
		hasWARCs = s.holds(summary.dir, 0, isCDXName) && s.holdsNested(summary.dir, onlyContainers)
	}
	if !hasWARCs {
		return false
	}
	return !s.linksTo(summary, func(entry fs.DirEntry, embedded bool) bool {
		if embedded {
			return true
		}
		dir := path.Join(summary.dir, entry.Name())
		hasPages := entry.IsDir() && s.holds(dir, 0, isPageName)
		return hasPages && !s.isSeparateFolder(dir, hostFolders) && !s.holdsNested(dir, hostFolders)
	})
}

// hasStrayPages reports whether the pages of a folder without an index only happen to lie above
// sites or archives, as a file of bookmarks does at the top of a disk.
func (s *surveyor) hasStrayPages(summary *folderSummary) bool {
	if summary.pages > maxSniffs || !s.holdsOthers(summary) {
		return false
	}
	return !s.linksTo(summary, func(entry fs.DirEntry, _ bool) bool {
		if entry.IsDir() {
			return !savedParts.MatchString(entry.Name())
		}
		return isPageName(entry.Name()) || isBundleName(entry.Name())
	})
}

// holdsOthers reports whether anything that looks like a site or an archive lies beneath a folder. If the
// folder has several pages, a bundle beside them is taken for a download, and pages in a subfolder for part of
// the same site.
func (s *surveyor) holdsOthers(summary *folderSummary) bool {
	lone := summary.pages == 1
	pages := 0
	other := func(name string) bool {
		if isPageName(name) {
			pages++
		}
		return isIndexName(name) || isBundleName(name) || (lone && pages > 1)
	}
	for entry := range s.tree.entries(summary.dir) {
		switch name := entry.Name(); {
		case !entry.IsDir():
			isArchive := namedAsContainer(name) || (lone && isBundleName(name))
			if isArchive && !isDebris(name) {
				return true
			}
		case isDebrisFolder(name) || savedParts.MatchString(name) || s.tree.skips(path.Join(summary.dir, name)):
		case s.holds(path.Join(summary.dir, name), 1, other):
			return true
		}
	}
	return false
}

// linksTo reports whether a folder's pages link to, or into, another of its entries that passes
// the test. Letter case is ignored, as it is in lookups.
func (s *surveyor) linksTo(summary *folderSummary, test func(entry fs.DirEntry, embedded bool) bool) bool {
	const base = "http://folder.invalid/"
	embedded := map[string]bool{} // The key is the first step of a link's path.
	read := 0
	for entry := range s.tree.entries(summary.dir) {
		own := entry.Name()
		if entry.IsDir() || isDebris(own) || !isPageName(own) {
			continue
		}
		read++
		if read > maxSniffs {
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
		page := s.tree.head(path.Join(summary.dir, own), maxLinkSearch)
		_ = walker.HTML(io.Discard, bytes.NewReader(page)) // Neither the reader nor the writer can fail.
	}
	for entry := range s.tree.entries(summary.dir) {
		if isPart, linked := embedded[strings.ToLower(entry.Name())]; linked && test(entry, isPart) {
			return true
		}
	}
	return false
}
