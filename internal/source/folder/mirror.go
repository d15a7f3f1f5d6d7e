package folder

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"revenant/internal/privacy"
	"revenant/internal/source/screen"
)

// A mirror holds only what a server gave to anyone. The files of a proven mirror are therefore never
// private. A likely mirror is screened as any folder is, since one stray file can make a folder look like one.

var (
	// serverNames are those of files and folders that a server keeps to itself.
	serverNames = setOf(".htaccess .htpasswd .git .svn .hg .ssh .netrc _vti_pvt")
	// serverScripts are scripts whose source a server would not have sent.
	serverScripts = setOf(`index.php default.asp default.aspx index.asp index.jsp index.cfm index.cgi wp-config.php config.php
		configuration.php settings.php localsettings.php config.inc.php global.asa`)
)

// isProvenMirror reports whether only a downloader can have made the site's folder.
func (s *Site) isProvenMirror() bool {
	if s.layout == torrentLayout || !s.stamp.IsZero() {
		return true
	}
	// Someone may have gone on to host a downloader's folder, and put a server's files into it.
	return s.tree.isFile(path.Join(s.top, ".downloaded.txt")) && !s.hasServerSignIn(s.top)
}

// isToolOutput reports whether a log or the layout shows that a tool made the site's folder.
func (s *Site) isToolOutput() bool {
	return s.relocate != nil || len(s.log().rows) > 0 || len(s.captureList().latest) > 0 || s.isProvenMirror()
}

// isStamped reports whether a file lies under a downloader's folder of 14 digits.
func (s *Site) isStamped(name string) bool {
	return !s.locate(under(s.top, path.Dir(name))).time.IsZero()
}

// isLikelyMirror reports whether names suggest a tool's output, and nothing shows the folder to be
// a server's own. It may list the whole site, and it is false if ctx ends first.
func (s *Site) isLikelyMirror(ctx context.Context) bool {
	if s.layout == plainLayout || s.layout == documentRootLayout {
		return false
	}
	suggested := s.layout != wgetLayout || s.tree.isFile(path.Join(path.Dir(s.top), "wget-log"))
	if s.dir != s.top && s.hasServerSignsAbove() {
		return false
	}
	for name, entry := range s.tree.walk(ctx, s.dir) {
		if s.tree.isServerSign(name, entry) {
			return false
		}
		suggested = suggested || (!entry.IsDir() && s.tree.isWgetSign(name))
	}
	return suggested && ctx.Err() == nil
}

// hasServerSignsAbove looks for signs of a server in the folders between a part of a site and the site's top.
func (s *Site) hasServerSignsAbove() bool {
	for dir := range selfAndParents(path.Dir(s.dir)) {
		if s.hasServerSignIn(dir) {
			return true
		}
		if dir == s.top {
			break
		}
	}
	return false
}

func (s *Site) hasServerSignIn(dir string) bool {
	for entry := range s.tree.entries(dir) {
		if s.tree.isServerSign(path.Join(dir, entry.Name()), entry) {
			return true
		}
	}
	return false
}

// isServerSign reports whether a file or folder is one that a server would not have sent, so that the site
// cannot be a mirror.
func (t *tree) isServerSign(name string, entry fs.DirEntry) bool {
	own := strings.ToLower(entry.Name())
	if serverNames[own] || own == ".env" || strings.HasPrefix(own, ".env.") {
		return true
	}
	if !serverScripts[own] {
		return false
	}
	return screen.Head(own, t.head(name, screen.HeadSize)).Private == privacy.ServerSource
}

// isWgetSign reports whether a file is named after a URL with a query, or is wget's backup of a page.
func (t *tree) isWgetSign(name string) bool {
	own := path.Base(name)
	file, query := splitQuery(own)
	if query != "" && (strings.Contains(query, "=") || typeByName(file) != "" || isScriptPage(file)) {
		return true
	}
	converted, isBackup := strings.CutSuffix(name, "."+backupEnding)
	if !isBackup {
		return false
	}
	isBesidePage := typeByName(path.Base(converted)) == htmlType && t.isFile(converted)
	return isBesidePage || t.isFile(converted+".html")
}
