package folder

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// mainDomain matches the line of cPanel's userdata/main that names the host of public_html.
	mainDomain = regexp.MustCompile(`(?m)^main_domain:[ \t]*["']?([A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)["']?\s*$`)
	// cacheFolders hold copies of a site's own pages, often in a subfolder that is named for its host.
	cacheFolders = setOf("cache caches _cache .cache wp-cache lscache")
)

// cpanelSite returns the site of a folder that is, or lies in, homedir/public_html of a cPanel backup.
// It returns nil unless the backup names its main domain.
func (s *surveyor) cpanelSite(dir string) *Site {
	for root := range selfAndParents(dir) {
		home := path.Dir(root)
		if path.Base(root) != "public_html" || path.Base(home) != homeFolder {
			continue
		}
		parts := mainDomain.FindSubmatch(s.tree.head(path.Join(path.Dir(home), "userdata", "main"), 1<<20))
		if parts == nil {
			return nil
		}
		site := s.newSite(root, documentRootLayout, "http://"+strings.ToLower(string(parts[1]))+"/")
		site.dir = dir
		return site
	}
	return nil
}

// isSiteCache reports whether a folder is the cache of a document root or of WordPress.
func (s *surveyor) isSiteCache(dir string) bool {
	if !cacheFolders[strings.ToLower(path.Base(dir))] {
		return false
	}
	above := path.Dir(dir)
	return path.Base(above) == "wp-content" || slices.ContainsFunc(slices.Collect(selfAndParents(above)), s.isDocumentRoot)
}
