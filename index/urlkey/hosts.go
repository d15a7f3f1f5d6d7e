package urlkey

import (
	"regexp"
	"slices"
	"strings"
)

// This file holds all that is known about particular hosts. Hosts are written as keys see them:
// in lower case and without www.

// hostAliases are groups of hosts that served the same files, with the likeliest host first. The
// hosts of GeoCities Japan are not aliases, because each had its own users.
var hostAliases = [][]string{{
	"geocities.com", "us.geocities.com", "uk.geocities.com", "de.geocities.com", "br.geocities.com",
	"es.geocities.com", "ar.geocities.com", "mx.geocities.com", "ca.geocities.com", "cf.geocities.com",
	"au.geocities.com", "it.geocities.com", "fr.geocities.com", "hk.geocities.com", "in.geocities.com",
	"kr.geocities.com", "sg.geocities.com", "tw.geocities.com", "asia.geocities.com", "espanol.geocities.com",
}}

// fileHosts maps the first host of a group of aliases to the hosts that the group redirected
// pictures and downloads to. Few links name those hosts directly.
var fileHosts = map[string][]string{"geocities.com": shareHosts(hostAliases[0])}

// shareHosts turns geocities.com into share.geocities.com, and us.geocities.com into
// us.share.geocities.com.
func shareHosts(hosts []string) []string {
	shares := make([]string, len(hosts))
	for i, host := range hosts {
		shares[i] = strings.TrimSuffix(host, "geocities.com") + "share.geocities.com"
	}
	return shares
}

// siteRules say where one site ends on a host that held many. The first rule whose domain holds
// the host and whose pattern matches the path gives the site's home directory.
var siteRules = []struct {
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

// neighbourhoods are the top directories of geocities.com under which each site had a four-digit
// number. Under any other name, four digits are just a folder within one user's site.
const neighbourhoods = `Area51|Athens|Augusta|Baja|BourbonStreet|Broadway|CapeCanaveral|CapitolHill|` +
	`CollegePark|Colosseum|EnchantedForest|Eureka|FashionAvenue|Heartland|Hollywood|HotSprings|` +
	`MadisonAvenue|MotorCity|NapaValley|Nashville|Paris|Pentagon|Petsburgh|PicketFence|Pipeline|` +
	`RainForest|ResearchTriangle|RodeoDrive|SiliconValley|SoHo|SouthBeach|SunsetStrip|TelevisionCity|` +
	`TheTropics|TimesSquare|Tokyo|Vienna|WallStreet|Wellesley|WestHollywood|Yosemite`

// Site returns the home URL of the site that url belongs to. That is the root of its host or, on a
// host that held many sites, one user's directory.
func Site(url string) string {
	p := Split(Normalize(url))
	p.Query = ""
	p.Fragment = ""
	if !p.HasAuthority {
		p.Path, _ = cutBefore(p.Path, '/')
		return p.String()
	}
	p.Authority = lowerASCII(p.Authority[strings.LastIndexByte(p.Authority, '@')+1:])
	p.Authority = strings.TrimSuffix(p.Authority, ":"+defaultPort(p.Scheme))
	host, _ := p.hostPort()
	p.Path = sitePath(host, p.Path)
	return p.String()
}

// sitePath returns the home directory of the site that a path on a host belongs to.
func sitePath(host, path string) string {
	tilde := strings.HasPrefix(path, "/~") || strings.HasPrefix(path, "/%7")
	for _, rule := range siteRules {
		applies := tilde
		if rule.domain != "" {
			rest, ok := strings.CutSuffix(host, rule.domain)
			applies = ok && (rest == "" || strings.HasSuffix(rest, "."))
		}
		if !applies {
			continue
		}
		home := rule.home.FindString(path)
		if strings.HasSuffix(home, "/") {
			return home
		}
		if home != "" && (tilde || !strings.Contains(home, ".")) {
			return home + "/"
		}
	}
	return "/"
}

// onEveryAlias returns p, followed by the same URL on every host that may have a copy of it.
func onEveryAlias(p Parts) []Parts {
	return append(onLikelyAliases(p), onHosts(p, fileHostsOf(p))...)
}

// onLikelyAliases is like onEveryAlias, but leaves out the fileHosts, which are seldom worth a
// lookup.
func onLikelyAliases(p Parts) []Parts {
	return append([]Parts{p}, onHosts(p, aliasesOf(p))...)
}

// aliasesOf returns the group of p's host, or the group whose files that host served.
func aliasesOf(p Parts) []string {
	host, _ := p.hostPort()
	host = canonicalHost(host)
	for _, group := range hostAliases {
		if slices.Contains(group, host) || slices.Contains(fileHosts[group[0]], host) {
			return group
		}
	}
	return nil
}

func fileHostsOf(p Parts) []string {
	group := aliasesOf(p)
	if group == nil {
		return nil
	}
	return fileHosts[group[0]]
}

// onHosts returns p moved to each of the hosts, except the one that it is already on.
func onHosts(p Parts, hosts []string) []Parts {
	own, _ := p.hostPort()
	own = canonicalHost(own)
	var others []Parts
	for _, host := range hosts {
		if host != own {
			p.Authority = host
			others = append(others, p)
		}
	}
	return others
}
