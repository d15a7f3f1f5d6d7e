package evidence

import (
	"path"
	"slices"
	"strings"

	"revenant/internal/links"
)

// commonNames are file names, without their endings, that unrelated sites share.
var commonNames = strings.Fields(`index default home main about aboutus about-us aboutme contact contacts contactus
	contact-us links link news faq help guestbook gallery photos pics pictures profile menu top blog search
	sitemap privacy terms services products download downloads page1 page2 page3`)

// A linkTally sums up the absolute links that would lead to the folder's files if it lay at one address.
type linkTally struct {
	files    map[string]links.Kind // files has the targets, apart from the home page.
	from     map[string]bool       // from has the pages with such links.
	linkHome map[string]bool       // linkHome has the pages that link to the home page,
	callHome map[string]bool       // and callHome those that also label the link so.
}

// A matchedLink is an absolute link that would lead to one of the files if the folder lay at a candidate's address.
type matchedLink struct {
	tally    *linkTally
	file     string
	kind     links.Kind
	isHome   bool
	saysHome bool
}

func (s *Scale) matchLink(link links.Link) (matchedLink, bool) {
	if link.Kind != links.Page && link.Kind != links.Refresh && !link.Kind.Embedded() {
		return matchedLink{}, false
	}
	root, rest, ok := splitWebURL(link.URL)
	if !ok {
		return matchedLink{}, false
	}
	original, _ := FromOoCities(root + rest)
	s.linked[addressKey(original)] = true
	folderURL, file, ok := s.matchPath(root, rest)
	if !ok && path.Ext(rest) == "" {
		folderURL, file, ok = s.matchPath(root, rest+"/") // Links to a home page often lack their last slash.
	}
	if !ok {
		return matchedLink{}, false
	}
	return matchedLink{tally: &s.candidate(folderURL).links, file: file, kind: link.Kind, isHome: s.isHome(file)}, true
}

// countFor enters the link as one of a page's.
func (l *matchedLink) countFor(page string) {
	tally := l.tally
	if tally.files == nil {
		*tally = linkTally{files: map[string]links.Kind{}, from: map[string]bool{}, linkHome: map[string]bool{}, callHome: map[string]bool{}}
	}
	if l.saysHome {
		tally.callHome[page] = true
	}
	if l.isHome {
		tally.linkHome[page] = true // Every site has a home page, so that match is worth nothing alone.
		return
	}
	tally.files[l.file] = l.kind
	tally.from[page] = true
}

func (s *Scale) isHome(file string) bool {
	home, found := s.files.Find("")
	return found && file == home
}

// linkSign weighs a candidate's links.
func (s *Scale) linkSign(c *candidate) sign {
	tally := &c.links
	var parts, pages, commonPages int
	for file, kind := range tally.files {
		switch {
		case kind.Embedded():
			parts++
		case hasCommonName(file):
			commonPages++
		default:
			pages++
		}
	}
	points := 2*parts + 2*pages + min(commonPages, hint)
	linksToPages := pages+commonPages > 0
	switch {
	case s.mostlyMisses(c):
		points = min(points, hint) // It is another site, with a few names in common.
	case !linksToPages && len(tally.linkHome) == 0 && parts == 1:
		points = 1 // One borrowed picture is not worth offering.
	case !linksToPages && len(tally.linkHome) == 0:
		points = min(points, hint) // It may be a CDN, or the place that pictures were taken from.
	case parts == 0 && s.isOneInnerPage(tally.from):
		points = min(points, hint) // It may be a page of links to a friend, or one that was copied.
	case parts > 0 && linksToPages:
		points += 2 // Few sites both show another's files and link to its pages.
	}
	return sign{points, "absolute links to " + counted(len(tally.files), "file") + " that it has"}
}

// mostlyMisses reports whether over two thirds of the links beneath an address lead to no file.
func (s *Scale) mostlyMisses(c *candidate) bool {
	if len(c.links.files) == 0 {
		return false
	}
	beneath := 0
	for target := range s.linked {
		if strings.HasPrefix(target, c.key) && target != c.key {
			beneath++
		}
	}
	return 3*len(c.links.files) < beneath
}

func (s *Scale) isOneInnerPage(pages map[string]bool) bool {
	home, hasHome := s.files.Find("")
	return len(pages) == 1 && hasHome && !pages[home]
}

// hasCommonName reports whether a page is called as many are. An index page goes by its folder's name.
func hasCommonName(file string) bool {
	name := strings.ToLower(strings.TrimSuffix(file, path.Ext(file)))
	return slices.Contains(commonNames, strings.TrimSuffix(name, "/index"))
}
