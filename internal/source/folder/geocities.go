package folder

import "strings"

const (
	torrentLayout = "GeoCities torrent"
	// yahooIDs holds members' sites as YAHOOIDS/<first character>/<second character>/<site>/.
	yahooIDs = "YAHOOIDS"
)

func isGeoCities(host string) bool {
	return strings.HasSuffix("."+strings.ToLower(host), ".geocities.com")
}

func (s *surveyor) yahooIDsSite(dir string) *Site {
	site := s.newSite(dir, torrentLayout, "http://www.geocities.com/")
	site.relocate = func(p folderAddress) folderAddress {
		p.rest = pastInitials(p.rest)
		return p
	}
	return site
}

// geocities adjusts the site of a GeoCities host to the torrent's layout, in which one host's folder may lie
// inside another's.
func (s *surveyor) geocities(site *Site, host string) {
	if !isGeoCities(host) || site.layout != wgetLayout {
		return
	}
	site.layout = torrentLayout
	site.relocate = func(p folderAddress) folderAddress {
		for {
			first, rest, _ := strings.Cut(p.rest, "/")
			switch {
			case first == yahooIDs:
				p.rest = pastInitials(rest)
			case isGeoCities(first):
				p.base = "http://" + strings.ToLower(first) + "/"
				p.rest = rest
			default:
				return p
			}
		}
	}
}

// pastInitials removes the two one-letter folders under which the torrent sorts members' sites.
func pastInitials(rest string) string {
	for range 2 {
		if len(rest) >= 2 && rest[1] == '/' {
			rest = rest[2:]
		}
	}
	return rest
}
