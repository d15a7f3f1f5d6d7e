package evidence

import (
	"bytes"
	"regexp"
	"strings"
)

// A statement is a way in which a site names the URLs of its own files.
type statement int

const (
	mirrorComment statement = iota
	canonicalLink
	baseLink
	sitemapEntry
)

// AddPage takes in the start of a page. name is its path in the folder.
func (s *Scale) AddPage(name string, content []byte) {
	s.pages++
	if address, _, ok := MirroredFrom(content); ok {
		s.dated = true
		s.stateFolder(mirrorComment, address, name)
	}
	if saved, ok := ReadSavedPage(name, content); ok {
		s.saved = append(s.saved, saved)
	}
	s.dated = s.dated || bytes.Contains(content, []byte("FILE ARCHIVED ON"))
	s.addExcerpts(name, content)
}

// statePage counts a page's own URL only if it fits the page's name. A template gives all pages the same.
func (s *Scale) statePage(url, page string) {
	if folderURL, file, ok := s.match(strings.TrimSpace(url)); ok && file == page {
		s.candidate(folderURL).name(canonicalLink, page)
	}
}

// stateFolder counts a URL that fits the folder of a page.
func (s *Scale) stateFolder(kind statement, url, page string) {
	if folderURL, ok := folderAround(strings.TrimSpace(url), page); ok {
		s.candidate(folderURL).name(kind, page)
	}
}

func (c *candidate) name(kind statement, file string) {
	if c.named[kind] == nil {
		c.named[kind] = map[string]bool{}
	}
	c.named[kind][file] = true
}

// statementSigns weighs what pages and sitemaps state. What only a minority of the pages say may have been
// copied with them, and is a hint at most.
func (s *Scale) statementSigns(c *candidate) []sign {
	weigh := func(kind statement, each int, words string) sign {
		count := len(c.named[kind])
		points := count * each
		if 2*count < s.pages {
			points = min(points, hint)
		}
		return sign{points, words + " " + counted(count, "page")}
	}
	return []sign{
		weigh(mirrorComment, enough, "HTTrack's comment in"),
		weigh(canonicalLink, hint, "the canonical URL of"),
		weigh(baseLink, hint, "the base URL of"),
		weigh(sitemapEntry, 2, "the sitemap's entries for"),
	}
}

var (
	sitemapURL = regexp.MustCompile(`(?im)(?:<loc>\s*(?:<!\[CDATA\[)?|^)(https?://[^\s<\]]+)`)
	robotsLine = regexp.MustCompile(`(?im)^\s*sitemap\s*:\s*(https?://\S+)`)
)

// AddSitemap takes in a sitemap, in XML or as a list.
func (s *Scale) AddSitemap(content []byte) {
	const maxEntries = 200
	for _, parts := range sitemapURL.FindAllSubmatch(content, maxEntries) {
		if folderURL, file, ok := s.match(string(parts[1])); ok {
			s.candidate(folderURL).name(sitemapEntry, file)
		}
	}
}

// AddRobots takes in a robots.txt, which lies at the top of its host.
func (s *Scale) AddRobots(content []byte) {
	parts := robotsLine.FindSubmatch(content)
	if parts == nil {
		return
	}
	if root, _, ok := splitWebURL(string(parts[1])); ok {
		s.state(root, hint, "robots.txt")
	}
}

// AddCNAME takes in the lines of the file in which GitHub Pages keeps a site's host. It reports whether
// they name exactly one host.
func (s *Scale) AddCNAME(lines []string) bool {
	roots := map[string]string{}
	for _, line := range lines {
		host := strings.Trim(line, " \t\",;")
		if !strings.Contains(host, "://") {
			host = "http://" + strings.TrimSuffix(host, ".")
		}
		if root, rest, ok := splitWebURL(host); ok && rest == "" && isPossibleHome(root) {
			roots[addressKey(root)] = root
		}
	}
	points := enough
	if len(roots) > 1 {
		points = hint
	}
	for _, root := range roots {
		s.state(root, points, "its CNAME file")
	}
	return len(roots) == 1
}

// AddListing takes in the URLs that a downloader's list gives for files that are in the folder.
func (s *Scale) AddListing(urls []string) {
	counts := map[*candidate]int{}
	for _, url := range urls {
		if root, _, ok := splitWebURL(url); ok {
			counts[s.candidate(root)]++
		}
	}
	for c, count := range counts {
		// A list that fits few of the pages has strayed from another folder, as its home page would fit any.
		c.isListed = 2*count > len(urls) && 2*count >= s.pages
		points := hint
		if c.isListed {
			points = enough
		}
		c.stated = append(c.stated, sign{points, ".cdx.json, which lists " + counted(count, "file") + " that it has"})
		s.dated = true
	}
}

func (s *Scale) state(folderURL string, points int, text string) {
	c := s.candidate(folderURL)
	c.stated = append(c.stated, sign{points, text})
}
