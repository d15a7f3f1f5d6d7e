package folder

import (
	"path"
	"slices"
	"strings"
)

// hasDocumentRoot reports whether a document root lies in a folder, in its homedir, or a few levels beneath
// it.
func (s *surveyor) hasDocumentRoot(summary *folderSummary) bool {
	if summary.strongRoot || (summary.home && s.hasHome(summary.dir)) {
		return true
	}
	if summary.index {
		return false
	}
	for _, name := range summary.weakRoots {
		if summary.allowsWeakRoots() && s.summarise(path.Join(summary.dir, name)).pages > 0 {
			return true
		}
	}
	return s.hasDistantRoot(summary)
}

// hasHome reports whether a folder has cPanel's homedir, either as a tar or as a folder with a document root.
func (s *surveyor) hasHome(dir string) bool {
	home := path.Join(dir, homeFolder)
	if s.tree.isFile(path.Join(dir, homeBundle)) {
		return true
	}
	return s.tree.isDir(home) && s.hasDocumentRoot(s.summarise(home))
}

// hasDistantRoot looks for a document root further down. It leaves alone a folder that only gathers
// things, such as a disk with a backup and some mirrors on it, since the survey goes through that.
func (s *surveyor) hasDistantRoot(summary *folderSummary) bool {
	if summary.folders == 0 || strongRoots[strings.ToLower(s.tree.nameOf(summary.dir))] {
		return false
	}
	_, isHost := s.hostOf(summary.dir)
	isAccount := isHost || summary.hostList || summary.signs > 1
	mayBeSite := summary.pages > 0 || summary.assets
	if !isAccount && !mayBeSite {
		return false
	}
	if !s.holdsDocumentRoot(summary.dir) {
		return false
	}
	return isAccount || s.isPlainSite(summary)
}

// holdsDocumentRoot searches the folders beneath dir, level by level. It does not enter one that has
// an index page or is a member's, since a site can have a stray public_html.
func (s *surveyor) holdsDocumentRoot(dir string) bool {
	level := []string{dir}
	listed := 0
	for range rootDepth {
		var next []string
		for _, above := range level {
			listed++
			if listed > maxRootSearch {
				return false
			}
			folders := s.searchableFolders(above)
			if slices.ContainsFunc(folders, s.isDocumentRoot) {
				return true
			}
			next = append(next, folders[:min(len(folders), maxRootSearch)]...)
		}
		level = next
	}
	return false
}

// searchableFolders returns the subfolders in which to look for a document root. A folder with an index page
// has none.
func (s *surveyor) searchableFolders(dir string) []string {
	var folders []string
	for entry := range s.tree.entries(dir) {
		own := entry.Name()
		name := path.Join(dir, own)
		switch {
		case !entry.IsDir() && isIndexName(own):
			return nil
		case entry.IsDir() && !isDebrisFolder(own) && !strings.HasPrefix(own, "~") && len(folders) < batchSize:
			folders = append(folders, name)
		}
	}
	return folders
}

// isDocumentRoot reports whether a folder is one that a server published. It looks only at the folder and
// those above it, so that surveys agree wherever they start.
func (s *surveyor) isDocumentRoot(dir string) bool {
	name := strings.ToLower(s.tree.nameOf(dir))
	if strongRoots[name] {
		return true
	}
	if !weakRoots[name] || dir == "." || s.summarise(dir).pages == 0 {
		return false
	}
	above := s.summarise(path.Dir(dir))
	isDebians := name == "html" && path.Base(above.dir) == "www"
	return above.allowsWeakRoots() || (isDebians && !above.index)
}

// isServedRoot reports whether a folder is a document root that has something to serve besides other hosts'
// folders.
func (s *surveyor) isServedRoot(summary *folderSummary) bool {
	if summary.httrack || !s.isDocumentRoot(summary.dir) {
		return false
	}
	if summary.pages > 0 {
		return true
	}
	return !s.holdsSites(summary) && s.holds(summary.dir, 0, isPageName)
}

// hostsRoot returns the site of a document root that lies directly in a backup named after its host.
// dir is that root, or a folder in it.
func (s *surveyor) hostsRoot(backupDir, dir string) *Site {
	host, isHost := s.hostOf(backupDir)
	first, _, _ := strings.Cut(under(backupDir, dir), "/")
	root := path.Join(backupDir, first)
	if !isHost || !s.isDocumentRoot(root) {
		return nil
	}
	scheme := "http://"
	if strings.EqualFold(first, "httpsdocs") {
		scheme = "https://"
	}
	site := s.newSite(root, documentRootLayout, scheme+host+"/")
	site.dir = dir
	return site
}

// allowsWeakRoots reports whether a subfolder such as www, if it has pages, is a document root.
func (summary *folderSummary) allowsWeakRoots() bool {
	isListed := hostLists[strings.ToLower(path.Base(path.Dir(summary.dir)))]
	return !summary.index && (summary.signs > 0 || isListed)
}
