package folder

import (
	"path"
	"regexp"
	"strings"
	"time"

	"revenant/internal/wayback"
)

// The layouts of the tools that fetch from the Wayback Machine without keeping a log.
const (
	downloaderLayout = "wayback-machine-downloader"
	downloaderFolder = "websites"
	packLayout       = "waybackpack"
)

// downloader adjusts a host's site if its folder is websites/<host>/, <host>/<14 digits>/, <14
// digits>/<host>/, or wget's mirror of the Wayback Machine itself.
func (s *surveyor) downloader(site *Site, summary *folderSummary) {
	above := s.tree.nameOf(path.Dir(summary.dir))
	if stamp, ok := stampTime(above); ok {
		site.layout = packLayout
		site.stamp = stamp
		return
	}
	if site.base == "http://web.archive.org/" {
		site.relocate = outOfWayback
		return
	}
	allStamps := summary.stamps > 0 && summary.stamps == summary.folders && summary.webFiles == 0
	if above == downloaderFolder || allStamps {
		site.layout = downloaderLayout
	}
	if allStamps || (above == downloaderFolder && summary.stamps > 0) {
		site.relocate = outOfStampFolder
	}
}

// stampTime reads a folder's name of 14 digits as a time.
func stampTime(name string) (time.Time, bool) {
	if len(name) != 14 {
		return time.Time{}, false
	}
	stamp, err := time.Parse("20060102150405", name)
	return stamp, err == nil && stamp.Year() >= firstYear
}

// outOfStampFolder takes a leading folder of 14 digits out of an address, and makes it the address's time.
func outOfStampFolder(p folderAddress) folderAddress {
	first, rest, _ := strings.Cut(p.rest, "/")
	if stamp, ok := stampTime(first); ok {
		p.rest = rest
		p.time = stamp
	}
	return p
}

// originFolders matches the folders that wget makes of a URL's scheme and host.
var originFolders = regexp.MustCompile(`^(https?)(?::|%3[aA])/([^/]+)/`)

// outOfWayback turns a folder in a mirror of the Wayback Machine into the original address and its time.
func outOfWayback(p folderAddress) folderAddress {
	if !strings.HasPrefix(p.rest, "web/") {
		return p
	}
	memento, ok := wayback.ParseMemento(p.rest)
	origin := originFolders.FindStringSubmatch(memento.URL)
	if !ok || memento.Archive != "web/" || origin == nil {
		return p
	}
	p.base = origin[1] + "://" + strings.TrimSuffix(unescape(origin[2]), ":80") + "/"
	p.rest = memento.URL[len(origin[0]):]
	p.time, _ = stampTime(memento.Date)
	return p
}
