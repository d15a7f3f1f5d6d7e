package urlkey

import (
	"regexp"
	"slices"
	"strings"
)

// This file holds all that is known about particular hosts. Hosts are written as keys see them:
// in lower case and without www.

// hostAliases are groups of hosts that served the same files, the likeliest first. The hosts of
// GeoCities Japan are not among them: each had its own users.
var hostAliases = [][]string{{
	"geocities.com", "us.geocities.com", "uk.geocities.com", "de.geocities.com", "br.geocities.com",
	"es.geocities.com", "ar.geocities.com", "mx.geocities.com", "ca.geocities.com", "cf.geocities.com",
	"au.geocities.com", "it.geocities.com", "fr.geocities.com", "hk.geocities.com", "in.geocities.com",
	"kr.geocities.com", "sg.geocities.com", "tw.geocities.com", "asia.geocities.com", "espanol.geocities.com",
}}

// siteShapes say where one site ends on a host that held many. The first rule whose domain holds
// the host and whose pattern matches the path gives the site's home directory.
var siteShapes = []struct {
	domain string // empty for any host
	home   *regexp.Regexp
}{
	{"geocities.com", homeDirectory(`(?i:` + neighbourhoods + `)(?:/[A-Za-z]+)?/\d{4}`)},
	{"geocities.com", homeDirectory(userName)},
	{"geocities.co.jp", homeDirectory(`[A-Za-z][A-Za-z0-9-]*/\d{4}`)},
	{"geocities.co.jp", homeDirectory(userName)},
	{"geocities.jp", homeDirectory(userName)},
	{"", homeDirectory(`(?:~|%7[Ee])[^/]+`)},
}

func homeDirectory(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^/` + pattern + `(?:/|$)`)
}

const userName = `[^/]+`

// neighbourhoods were the top directories of geocities.com that held numbered homesteads. Under
// any other name, four digits are a folder of one user's site.
const neighbourhoods = `Area51|Athens|Augusta|Baja|BourbonStreet|Broadway|CapeCanaveral|CapitolHill|` +
	`CollegePark|Colosseum|EnchantedForest|Eureka|FashionAvenue|Heartland|Hollywood|HotSprings|` +
	`MadisonAvenue|MotorCity|NapaValley|Nashville|Paris|Pentagon|Petsburgh|PicketFence|Pipeline|` +
	`RainForest|ResearchTriangle|RodeoDrive|SiliconValley|SoHo|SouthBeach|SunsetStrip|TelevisionCity|` +
	`TheTropics|TimesSquare|Tokyo|Vienna|WallStreet|Wellesley|WestHollywood|Yosemite`

// indexNames are the files that servers gave for a directory, the likeliest first.
var indexNames = []string{"index.html", "index.htm", "index.shtml", "index.php", "default.htm", "default.asp"}

// Site returns the home URL of the site that holds url: the root of its host or, where a host
// held many sites, one member's directory.
func Site(url string) string {
	p := split(Normalize(url))
	p.query, p.fragment = "", ""
	if !p.hasAuthority {
		p.path, _ = cutBefore(p.path, '/')
		return p.String()
	}
	p.authority = lowerASCII(p.authority[strings.LastIndexByte(p.authority, '@')+1:])
	p.authority = strings.TrimSuffix(p.authority, ":"+defaultPort(p.scheme))
	host, _ := p.hostPort()
	p.path = sitePath(host, p.path)
	return p.String()
}

func sitePath(host, path string) string {
	tilde := strings.HasPrefix(path, "/~") || strings.HasPrefix(path, "/%7")
	for _, shape := range siteShapes {
		applies := tilde
		if shape.domain != "" {
			rest, ok := strings.CutSuffix(host, shape.domain)
			applies = ok && (rest == "" || strings.HasSuffix(rest, "."))
		}
		if !applies {
			continue
		}
		home := shape.home.FindString(path)
		if strings.HasSuffix(home, "/") {
			return home
		}
		if home != "" && (tilde || !strings.Contains(home, ".")) {
			return home + "/"
		}
	}
	return "/"
}

// onEveryAlias returns p, followed by the same URL on each alias of its host.
func onEveryAlias(p parts) []parts {
	all := []parts{p}
	host, _ := p.hostPort()
	host = canonicalHost(host)
	for _, group := range hostAliases {
		if !slices.Contains(group, host) {
			continue
		}
		for _, alias := range group {
			if alias != host {
				p.authority = alias
				all = append(all, p)
			}
		}
	}
	return all
}
