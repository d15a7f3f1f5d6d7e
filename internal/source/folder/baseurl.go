package folder

import (
	"strings"
)

// chooseBaseDir decides which folder the base URL stands for. That is the named folder, unless it only holds
// archives and sites.
func (s *surveyor) chooseBaseDir() {
	summary := s.summarise(s.unwrapped())
	switch {
	case s.isPackage(summary) || s.isPywbRoot(summary.dir):
	case !s.isWithheldWhole(summary.dir) && s.holdsBackup(summary):
		s.baseDir = s.onlySite(s.isBackup(summary))
	case s.toolSite(summary) != nil, summary.pages > 0 && !summary.httrack:
		s.baseDir = summary.dir
	case summary.httrack || s.holdsContainers(summary) || s.holdsNested(summary.dir, hostFolders):
		s.baseDir = s.onlySite(false)
	case s.holds(summary.dir, 0, isLooseName):
		s.baseDir = summary.dir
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

// onlySite returns the folder of the one site beneath the named path, or "". In a backup, only the
// document roots count.
func (s *surveyor) onlySite(isBackup bool) string {
	var sites, roots []string
	collect := func(find Find, _ error) bool {
		switch {
		case find.Site == nil:
		case find.Site.isRoot && find.Private == s.fromAbove:
			roots = append(roots, find.Site.dir)
		case len(sites) < 2:
			sites = append(sites, find.Site.dir)
		}
		return len(roots) < 2 && (len(sites) < 2 || isBackup)
	}
	trial := newSurveyor(s.ctx, s.tree, s.root, s.options, collect)
	trial.fromAbove = s.fromAbove
	trial.surveyFolder(s.root, scope{})
	if len(roots) == 1 && (len(sites) == 0 || isBackup) {
		return roots[0]
	}
	if len(roots) == 0 && len(sites) == 1 {
		return sites[0]
	}
	return ""
}
