package folder

import (
	"fmt"
	"path"
	"strings"
)

// recognise returns the site that a folder is, or nil if it only holds other things.
func (s *surveyor) recognise(g *glance) *Site {
	site := s.toolSite(g)
	if site == nil && (g.dir == s.based || s.isPlainSite(g)) {
		site = s.plainSite(g)
	}
	switch {
	case site == nil || s.base == "":
	case g.dir == s.based:
		site.moveTo(s.base)
	default:
		site.remark("--base-url was not used here, since the folder holds several sites: name this one alone to move it")
	}
	return site
}

// toolSite recognises a folder whose name or log says where it came from.
func (s *surveyor) toolSite(g *glance) *Site {
	if site := s.exportedSite(g); site != nil {
		return site
	}
	if site := s.warrick2(g); site != nil {
		return site
	}
	if s.tree.nameOf(g.dir) == yahooIDs {
		return s.yahooIDsSite(g.dir)
	}
	if g.httrack && g.dir != s.based && (g.markers["hts-cache"] || !s.isLogged(g.dir)) {
		return nil
	}
	if site := s.loggedSite(g); site != nil {
		return site
	}
	host, ok := s.hostOf(g.dir)
	if !ok || !g.index && s.isNamedAfterSite(g) || g.index && g.cdx && s.isListing(g) {
		return nil
	}
	site := s.newSite(g.dir, wgetLayout, "http://"+host+"/")
	s.downloader(site, g)
	s.geocities(site, host)
	return site
}

// isNamedAfterSite tells a folder such as example.org/, where someone keeps crawls and mirrors
// of that host, from the host's own files.
func (s *surveyor) isNamedAfterSite(g *glance) bool {
	if s.holdsContainers(g) || g.pages == 0 && s.holdsMail(g) || g.pages == 0 && len(g.logs) > 0 && g.folders > 0 && s.holdsSites(g) {
		return true
	}
	if g.pages > 0 || isGeoCities(s.tree.nameOf(g.dir)) {
		return false
	}
	if s.holdsSites(g) {
		return true
	}
	if s.holds(g.dir, 0, isPageName) {
		return false
	}
	unpacked := func(name string) bool { return !isBundleName(name) }
	return !s.holds(g.dir, 0, unpacked) || s.holdsStrangers(g.dir, toolFolders)
}

// holdsSites reports whether a folder's subfolders are all hosts, or include a tool's output.
func (s *surveyor) holdsSites(g *glance) bool {
	hosts := 0
	for entry := range s.tree.entries(g.dir) {
		dir := path.Join(g.dir, entry.Name())
		if !entry.IsDir() {
			continue
		}
		if _, ok := s.hostOf(dir); ok {
			hosts++
		} else if entry.Name() == "websites" && s.holdsStrangers(dir, hostFolders) || s.tree.isFile(dir+warrick2Suffix) {
			return true
		}
	}
	return hosts > 0 && hosts == g.folders
}

// isPlainSite decides about a folder with no host in sight. An index page makes it a site,
// unless it only lists WARCs. Other pages do only if no archive or mirror lies beside or beneath
// them, for then they are notes.
func (s *surveyor) isPlainSite(g *glance) bool {
	switch {
	case g.httrack || strings.HasPrefix(s.based, g.dir+"/") || s.based != "" && g.dir == ".":
		return false
	case g.index:
		return !s.isListing(g) || s.partOfSite(g.dir) != nil
	case g.pages == 0 && !g.assets && g.dir != s.root:
		return false
	case s.holdsContainers(g) || s.holdsMail(g) || s.holdsStrangers(g.dir, hostFolders):
		return false
	case g.pages > 0:
		return !s.hasStrayPages(g) || s.partOfSite(g.dir) != nil
	case s.holds(g.dir, 0, isPageName):
		return g.assets || s.partOfSite(g.dir) != nil
	}
	// The user named a folder of pictures or documents. A bundle of them may only have been passed on the way.
	served := func(name string) bool { return typeByName(name) != "" }
	return g.dir == s.root && s.tree.volume != "" && s.holds(g.dir, 0, served) &&
		!s.holds(g.dir, 0, isBundleName) && !s.holds(g.dir, 0, isMailName)
}

func (s *surveyor) plainSite(g *glance) *Site {
	site := s.partOfSite(g.dir)
	if g.dir == s.based {
		// The folders above can still give dates, and the URLs of renamed files.
		if site == nil || len(site.log().rows) == 0 && site.locate(under(site.top, g.dir)).time.IsZero() {
			site = s.newSite(g.dir, plainLayout, s.base)
		}
		site.guest = toolFolders
		return site
	}
	reason := "the folders above it"
	if site == nil {
		site, reason = s.httrackWithoutLog(g.dir), "HTTrack's comment in its index page"
	}
	if site == nil {
		site = s.newSite(g.dir, plainLayout, guessedBase(s.tree.nameOf(g.dir)))
		site.guessed, reason = true, "its name, as no host is in sight"
	}
	site.guest = hostFolders
	site.remark(fmt.Sprintf("this folder became %s, going by %s; to choose another address, add it again with --base-url",
		site.locate(under(site.top, g.dir)).url(), reason))
	return site
}

// partOfSite recognises a folder that lies inside a site, as one member's does in a host's.
func (s *surveyor) partOfSite(dir string) *Site {
	for above := range lineage(path.Dir(dir)) {
		switch path.Base(path.Dir(above)) {
		case "home", "Users", "src", "mod":
			continue // people and source code are named like hosts too
		}
		_, isHost := s.hostOf(above)
		if !isHost && path.Base(above) != yahooIDs && !s.tree.isFile(above+warrick2Suffix) || above == dir {
			continue
		}
		if site := s.toolSite(s.glance(above)); site != nil {
			site.dir = dir
			return site
		}
	}
	return nil
}

// chooseBased settles which folder the base URL stands for: the named one, unless that only
// holds archives and sites.
func (s *surveyor) chooseBased() {
	g := s.glance(s.unwrapped())
	unpacked := func(name string) bool { return !isBundleName(name) }
	switch {
	case s.isPackage(g) || s.isPywbRoot(g.dir):
	case s.toolSite(g) != nil, g.pages > 0 && !g.httrack:
		s.based = g.dir
	case g.httrack || s.holdsContainers(g) || s.holdsStrangers(g.dir, hostFolders):
		s.based = s.onlySite()
	case s.holds(g.dir, 0, unpacked):
		s.based = g.dir
	}
}

// unwrapped returns the named folder or, in a bundle, the one folder that was packed.
func (s *surveyor) unwrapped() string {
	if s.tree.volume != "" {
		return s.root
	}
	only := s.root
	for entry := range s.tree.entries(s.root) {
		switch name := entry.Name(); {
		case isDebris(name) || isDebrisFolder(name):
		case only != s.root || !entry.IsDir() || strings.HasPrefix(name, "~") || assetFolders[name]:
			return s.root
		default:
			only = name
		}
	}
	return only
}

// onlySite returns the folder of the one site beneath the root, or "".
func (s *surveyor) onlySite() string {
	var sites []*Site
	look := &surveyor{ctx: s.ctx, tree: s.tree, options: s.options, root: s.root, ruleFiles: map[string]bool{}}
	look.yield = func(find Find, _ error) bool {
		if find.Site != nil {
			sites = append(sites, find.Site)
		}
		return len(sites) < 2
	}
	look.folder(s.root, scope{})
	if len(sites) != 1 {
		return ""
	}
	return sites[0].dir
}

func isBundleName(name string) bool {
	switch ext := strings.ToLower(path.Ext(name)); ext {
	case ".zip", ".tar", ".gz", ".tgz", ".7z", ".001", ".rar", ".xz", ".bz2", ".zst", ".lzh", ".cdx", ".cdxj":
		return true
	}
	return namedAsContainer(name)
}

func isMailName(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".eml", ".mbox", ".pst", ".msg":
		return true
	}
	return false
}
