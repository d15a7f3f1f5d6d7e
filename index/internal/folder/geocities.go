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
	site.relocate = func(p place) place {
		p.rest = pastInitials(p.rest)
		return p
	}
	return site
}

// geocities sees through the torrent's copies of one host's folder inside another's.
func (s *surveyor) geocities(site *Site, host string) {
	if !isGeoCities(host) || site.layout != wgetLayout {
		return
	}
	site.layout = torrentLayout
	site.relocate = func(p place) place {
		for {
			first, rest, _ := strings.Cut(p.rest, "/")
			switch {
			case first == yahooIDs:
				p.rest = pastInitials(rest)
			case isGeoCities(first):
				p.base, p.rest = "http://"+strings.ToLower(first)+"/", rest
			default:
				return p
			}
		}
	}
}

func pastInitials(rest string) string {
	for range 2 {
		if len(rest) >= 2 && rest[1] == '/' {
			rest = rest[2:]
		}
	}
	return rest
}
