package folder

import (
	"path"
	"regexp"
	"strings"
	"time"
)

// The layouts of the tools that fetch from the Wayback Machine without keeping a log.
const (
	downloaderLayout = "wayback-machine-downloader"
	downloaderFolder = "websites"
	packLayout       = "waybackpack"
)

// downloader recognises websites/<host>/, <host>/<14 digits>/, <14 digits>/<host>/, and
// wget's mirror of the Wayback Machine itself.
func (s *surveyor) downloader(site *Site, g *glance) {
	above := s.tree.nameOf(path.Dir(g.dir))
	if stamp, ok := stampTime(above); ok {
		site.layout, site.stamp = packLayout, stamp
		return
	}
	if site.base == "http://web.archive.org/" {
		site.relocate = outOfWayback
		return
	}
	allStamps := g.stamps > 0 && g.stamps == g.folders && g.webFiles == 0
	if above == downloaderFolder || allStamps {
		site.layout = downloaderLayout
	}
	if allStamps || above == downloaderFolder && g.stamps > 0 {
		site.relocate = outOfStampFolder
	}
}

func stampTime(name string) (time.Time, bool) {
	if len(name) != 14 {
		return time.Time{}, false
	}
	stamp, err := time.Parse("20060102150405", name)
	return stamp, err == nil && stamp.Year() >= firstYear
}

func outOfStampFolder(p place) place {
	first, rest, _ := strings.Cut(p.rest, "/")
	if stamp, ok := stampTime(first); ok {
		p.rest, p.time = rest, stamp
	}
	return p
}

var waybackFolders = regexp.MustCompile(`^web/(\d{14})(?:[a-z]{2}_)?/(https?)(?::|%3[aA])/([^/]+)/`)

func outOfWayback(p place) place {
	if parts := waybackFolders.FindStringSubmatch(p.rest); parts != nil {
		p.base, p.rest = parts[2]+"://"+strings.TrimSuffix(unescape(parts[3]), ":80")+"/", p.rest[len(parts[0]):]
		p.time, _ = stampTime(parts[1])
	}
	return p
}
