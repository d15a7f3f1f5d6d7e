package folder

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"revenant/internal/source/evidence"
)

// repositoryHost matches the hosts after which repositories are named. Rescued sites are often put up there again.
var repositoryHost = regexp.MustCompile(`^http://[^/]+\.(?:github\.io|gitlab\.io|bitbucket\.io|codeberg\.page)/`)

// settleByLayout settles a site whose layout gives it an address. Evidence can add other hosts to that, and
// replaces it only if it is the address of a copy.
func (s *Site) settleByLayout(ctx context.Context, p Placement) {
	own := s.URL()
	s.address = evidence.Address{URL: own, Evidence: cmp.Or(s.reason, "its layout ("+s.layout+")")}
	better := s.bestByLayout(ctx, s.address, p, s.isNamed && p.Kept.URL == "")

	switch {
	case p.Kept.URL != "":
		s.address = p.Kept
		s.address.Candidates = nil
	case !p.ByName:
		s.address = better
	}
	isImprovement := better.URL != own || isMadeUp(s.address.URL)
	if isImprovement && better.URL != s.address.URL {
		s.address.Candidates = []evidence.Candidate{{URL: better.URL, Evidence: better.Evidence, Sure: true}}
	}
	if s.address.URL != own {
		s.own = own
		s.moved = s.address.URL
	}
}

// bestByLayout improves on the address that a site's layout gives. Unless the site is a copy, its evidence is
// weighed only if seeksHosts is set.
func (s *Site) bestByLayout(ctx context.Context, own evidence.Address, p Placement, seeksHosts bool) evidence.Address {
	original, isOoCities := evidence.FromOoCities(own.URL)
	isCopy := repositoryHost.MatchString(own.URL)
	switch {
	case isOoCities:
		return evidence.Address{URL: original, Others: []string{own.URL}, Evidence: "its being a copy from OoCities"}
	case s.layout == wgetLayout && (isCopy || seeksHosts):
		return s.withOtherHosts(ctx, own, p, isCopy)
	}
	return own
}

// withOtherHosts returns the site's address together with the free ones that the evidence gives. If the
// site is a copy, the first of those takes the lead.
func (s *Site) withOtherHosts(ctx context.Context, address evidence.Address, p Placement, isCopy bool) evidence.Address {
	m := s.takeSample(ctx)
	verdict := m.weigh()
	if verdict.URL == "" {
		return address
	}
	address.Others = slices.DeleteFunc(slices.Concat([]string{verdict.URL}, verdict.Others), func(url string) bool {
		return isSameFolder(rootOf(url), rootOf(address.URL)) || p.occupant(m.claim(url, &verdict)) != ""
	})
	if isCopy && len(address.Others) > 0 && address.Others[0] == verdict.URL {
		return evidence.Address{URL: verdict.URL, Others: append(address.Others[1:], address.URL), Evidence: verdict.Evidence}
	}
	return address
}

func isMadeUp(url string) bool { return strings.HasSuffix(loggedHost(url), ".test") }

func isSameFolder(a, b string) bool {
	rest, isBeneath := cutBase(a, b)
	return isBeneath && rest == ""
}

// OtherURLs returns the URLs of a settled site's folder on its other hosts.
func (s *Site) OtherURLs() []string { return s.address.Others }

// onOtherHosts returns the URLs that a file has on the site's other hosts.
func (s *Site) onOtherHosts(urls []string) []string {
	var others []string
	for _, host := range s.address.Others {
		for _, url := range urls {
			if rest, ok := cutBase(url, s.address.URL); ok {
				others = append(others, host+rest)
			}
		}
	}
	return others
}
