package folder

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/privacy"
	"revenant/internal/source/screen"
)

const (
	documentRootLayout = "document root"
	// homeFolder and homeBundle hold the account's own files in a backup of cPanel's.
	homeFolder = "homedir"
	homeBundle = "homedir.tar"

	// rootDepth is how far beneath a folder a document root makes it a backup.
	rootDepth = 3
	// maxRootSearch is how many folders are listed in that search.
	maxRootSearch = 256
)

var (
	// strongRoots are names that always mean a document root.
	strongRoots = setOf(`public_html public_shtml htdocs httpdocs httpsdocs
		wwwroot www_root webroot web_root docroot document_root`)
	// weakRoots are names of document roots that ordinary folders in sites have too.
	weakRoots = setOf("www web html public")
	// backupSigns are the names of things that lie beside a document root in a backup.
	backupSigns = setOf(`mail maildir etc logs access-logs tmp ssl mysql public_ftp anon_ftp
		.ssh .cpanel .htpasswds .bash_history .bashrc .bash_profile composer.json`)
	// hostLists have a folder for each host of an account.
	hostLists = setOf("domains subdomains vhosts")
	// rootlessFolders are those of a backup in which a document root's name means nothing.
	rootlessFolders = setOf("mail etc logs tmp ssl vendor")
)

// A backup is a copy of a hosting account or a server, of which only the document roots were ever served. It
// counts the files that the survey leaves out.
type backup struct {
	dir     string
	leftOut nameList
}

// addBackupSign takes in a name that may show the folder to be a backup.
func (summary *folderSummary) addBackupSign(name string, isDir bool) {
	lower := strings.ToLower(name)
	switch {
	case backupSigns[lower]:
		summary.signs++
	case !isDir:
		summary.home = summary.home || name == homeBundle
	case strongRoots[lower]:
		summary.strongRoot = true
	case weakRoots[lower]:
		summary.weakRoots = append(summary.weakRoots, name)
	case hostLists[lower]:
		summary.hostList = true
	case name == homeFolder:
		summary.home = true
	}
}

// isBackup reports whether a folder has a document root, and is not itself a site or a mirror.
func (s *surveyor) isBackup(summary *folderSummary) bool {
	isSite := summary.index && summary.signs == 0
	if isSite || summary.httrack {
		return false
	}
	return s.hasDocumentRoot(summary) && !s.isInMirror(summary)
}

// isHostsBackup is isBackup for a folder that is named after a host. It remembers its answers, since
// every folder beneath asks again.
func (s *surveyor) isHostsBackup(summary *folderSummary) bool {
	answer, known := s.hostBackups[summary.dir]
	if !known {
		answer = s.isBackup(summary)
		s.hostBackups[summary.dir] = answer
	}
	return answer
}

// holdsBackup reports whether a folder is a backup, or only leads to one.
func (s *surveyor) holdsBackup(summary *folderSummary) bool {
	if s.isBackup(summary) {
		return true
	}
	if summary.index || summary.pages > 0 || s.isDocumentRoot(summary.dir) {
		return false
	}
	return s.holdsDocumentRoot(summary.dir) && !s.isInMirror(summary)
}

// isInMirror reports whether a folder lies in a mirror or a shared host, where a subfolder may be
// called public_html or mail by chance. A mirror that is only likely gives way to any sign of a backup.
func (s *surveyor) isInMirror(summary *folderSummary) bool {
	site := s.toolSite(summary)
	if site == nil {
		site = s.partOfSite(summary.dir)
	}
	if site == nil {
		return false
	}
	isSharedHost := urlkey.Site(site.base+"member/") != urlkey.Site(site.base)
	if isSharedHost || site.isToolOutput() {
		return true
	}
	return summary.signs == 0 && !summary.home && site.isLikelyMirror(s.ctx)
}

// surveyBackup surveys a backup, and then says what it left out.
func (s *surveyor) surveyBackup(summary *folderSummary, sc scope) {
	sc.backup = &backup{dir: summary.dir}
	s.surveyEntries(summary, sc)
	if sc.backup.leftOut.count > 0 {
		const why = "left out, since this folder is a hosting backup and only its document root was served " +
			"(name a folder to add it)"
		s.skipped(summary.dir, sc.backup.leftOut.describe("file", why))
	}
}

// leaveOut counts a file that lies outside the backup's document roots.
func (b *backup) leaveOut(name string) {
	b.leftOut.add(under(b.dir, name))
}

// leavesBackup reports whether a folder in a backup is a document root or a mirror with a log.
func (s *surveyor) leavesBackup(summary *folderSummary, b *backup) bool {
	if s.isDocumentRoot(summary.dir) {
		steps := strings.Split(strings.ToLower(under(b.dir, summary.dir)), "/")
		return !slices.ContainsFunc(steps, func(step string) bool { return rootlessFolders[step] })
	}
	site := s.loggingToolSite(summary)
	return site != nil && len(site.log().rows) > 0
}

// loggingToolSite recognises the output of the tools that keep a log.
func (s *surveyor) loggingToolSite(summary *folderSummary) *Site {
	if site := s.exportedSite(summary); site != nil {
		return site
	}
	if site := s.warrick2(summary); site != nil {
		return site
	}
	return s.loggedSite(summary)
}

// privateFromAbove returns the reason for which a survey that began Options.FromAbove folders higher
// would not have published the named path.
func (s *surveyor) privateFromAbove() privacy.Reason {
	if s.options.FromAbove <= 0 {
		return privacy.None
	}
	steps := slices.Collect(selfAndParents(s.root))
	steps = steps[:min(len(steps), s.options.FromAbove+1)]
	reason := privacy.None
	var inside *backup
	for i, dir := range slices.Backward(steps) {
		if i < len(steps)-1 && s.tree.isDir(dir) {
			reason = cmp.Or(reason, screen.FolderName(path.Base(dir)))
		}
		summary := s.summarise(dir)
		if inside != nil && s.leavesBackup(summary, inside) {
			inside = nil
		}
		if inside == nil && s.isBackup(summary) {
			inside = &backup{dir: dir}
		}
	}
	if inside != nil && reason == privacy.None && path.Base(s.root) != homeBundle {
		return privacy.OutsideRoot
	}
	return reason
}

// privateFolder returns the reason that the folders between the named path and dir give, dir included.
func (s *surveyor) privateFolder(dir string) privacy.Reason {
	reason := s.fromAbove
	if !isWithin(dir, s.root) {
		return reason
	}
	for step := range strings.SplitSeq(under(s.root, dir), "/") {
		reason = cmp.Or(reason, screen.FolderName(step))
	}
	return reason
}
