package folder

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/rows"
	"revenant/internal/source/evidence"
)

// A Placement is what the archive has to say about the address of a site. The zero Placement is that of a
// new site in an empty archive.
type Placement struct {
	// Kept is the address that the site was given before, if its URL is not empty.
	Kept evidence.Address
	// ByName asks for the address that archives of format 1 gave the site, if there is none to keep.
	ByName bool
	// Occupant returns the source that a claim would run into, or "". It may be nil.
	Occupant func(Claim) string
}

// A Claim is a site's bid for an address.
type Claim struct {
	URL   string   // URL is that of the folder. It is empty if the claim is only for the pages.
	Pages []string // Pages are some of the URLs that the site would have.
	Dated bool     // The site has dates that are not guesses, so it could outrank a crawl.
}

func (p *Placement) occupant(claim Claim) string {
	if p.Occupant == nil {
		return ""
	}
	return p.Occupant(claim)
}

// MadeUpURL returns the address that a folder or file of some name has if nothing says where it was.
func MadeUpURL(name string) string { return "http://" + testHost(name) + "/" }

// NeedsEvidence reports whether the site has no address of its own, so that Settle must find one.
func (s *Site) NeedsEvidence() bool {
	return s.moved == "" && s.guessed
}

// URL returns the address of the site's folder.
func (s *Site) URL() string {
	return cmp.Or(s.moved, s.locate(under(s.top, s.dir)).url())
}

// Correct gives a site the user's address or date, whichever is set. Call it before Settle.
func (s *Site) Correct(baseURL string, captured time.Time, precision rows.Precision) error {
	if !captured.IsZero() {
		s.captured = captured
		s.precision = precision
	}
	if baseURL == "" {
		return nil
	}
	base, err := folderURL(baseURL)
	if err == nil {
		s.moveTo(base)
	}
	return err
}

// Settle fixes the site's address, and adds the notes that explain it. Only the first call has any effect.
// Files settles a site that is not settled yet.
func (s *Site) Settle(ctx context.Context, p Placement) evidence.Address {
	switch {
	case s.address.URL != "":
	case s.moved != "":
		s.address = evidence.Address{URL: s.moved, Evidence: "--base-url"}
		s.followEvidenceIfAgreed(ctx, p)
	case s.guessed:
		s.settleByEvidence(ctx, p)
		s.explainAddress()
	default:
		s.settleByLayout(ctx, p)
		if s.reason != "" || len(s.address.Others)+len(s.address.Candidates) > 0 {
			s.explainAddress()
		}
	}
	return s.address
}

// followEvidenceIfAgreed gives a site its other hosts, and its saved pages their URLs, when the user only
// confirms the address that it had or that it would have found.
func (s *Site) followEvidenceIfAgreed(ctx context.Context, p Placement) {
	agreed := p.Kept
	switch {
	case agreed.URL == s.moved:
	case s.layout == plainLayout:
		m := s.takeSample(ctx)
		verdict := m.weigh()
		agreed = m.freeHosts(&verdict, p)
		agreed.SavedPages = agreed.SavedPages && p.occupant(m.savedClaim(&verdict)) == ""
	default:
		agreed = s.bestByLayout(ctx, evidence.Address{URL: s.own}, p, s.isNamed)
	}
	if agreed.URL != "" && isSameFolder(agreed.URL, s.moved) {
		s.address.Others = agreed.Others
		s.address.SavedPages = agreed.SavedPages
	}
}

func (s *Site) settleByEvidence(ctx context.Context, p Placement) {
	m := s.takeSample(ctx)
	verdict := m.weigh()
	if verdict.Conflict != "" {
		s.addNote(verdict.Conflict)
	}
	if p.Kept.URL == "" && p.ByName {
		p.Kept = s.addressByName()
	}
	s.address = p.Kept
	if p.Kept.URL == "" {
		s.address = s.newAddress(m, verdict, p)
	}

	candidates := slices.Clone(verdict.Candidates)
	if verdict.URL != "" {
		candidates = slices.Insert(candidates, 0, evidence.Candidate{URL: verdict.URL, Evidence: verdict.Evidence, Sure: true})
	}
	s.address.Candidates = slices.DeleteFunc(candidates, func(c evidence.Candidate) bool {
		return isSameFolder(c.URL, s.address.URL)
	})
	s.base = s.address.URL
}

// addressByName returns the address that archives of format 1 gave to a plain folder.
func (s *Site) addressByName() evidence.Address {
	if url, _, ok := evidence.MirroredFrom(s.tree.head(path.Join(s.dir, indexName), window)); ok {
		return evidence.Address{URL: urlkey.Resolve(escape(url, "?[]"), "./"), Evidence: "HTTrack's comment in its index page"}
	}
	return evidence.Address{URL: s.base, Evidence: "its name"}
}

// claim returns the bid of the sample's pages for an address.
func (m *sample) claim(url string, verdict *evidence.Verdict) Claim {
	c := Claim{URL: url, Dated: verdict.Dated || !m.site.captured.IsZero()}
	for _, page := range m.pages {
		dir, name := path.Split(page)
		c.Pages = append(c.Pages, url+escapeName(page))
		if isIndexName(name) {
			c.Pages = append(c.Pages, url+escapeName(dir))
		}
	}
	return c
}

// savedClaim returns the bid for the address of a verdict, with the URLs that saved pages would get.
func (m *sample) savedClaim(verdict *evidence.Verdict) Claim {
	bid := m.claim(verdict.URL, verdict)
	if verdict.URL == "" {
		bid.Pages = nil
	}
	if verdict.SavedPages {
		for _, page := range m.site.savedPages().byName {
			bid.Pages = append(bid.Pages, page.URL)
		}
	}
	return bid
}

// freeHosts returns the address of a verdict without those of its other hosts that another source has.
func (m *sample) freeHosts(verdict *evidence.Verdict, p Placement) evidence.Address {
	address := verdict.Address
	isTaken := func(url string) bool { return p.occupant(m.claim(url, verdict)) != "" }
	address.Others = slices.DeleteFunc(slices.Clone(address.Others), isTaken)
	return address
}

// newAddress takes the address of the verdict unless another source is there, and otherwise makes one up.
func (s *Site) newAddress(m *sample, verdict evidence.Verdict, p Placement) evidence.Address {
	switch occupant := p.occupant(m.savedClaim(&verdict)); {
	case occupant != "":
		const format = "the address that this folder names was not taken, since %s is there already"
		s.addNote(fmt.Sprintf(format, occupant))
		verdict.SavedPages = false
	case verdict.URL != "":
		return m.freeHosts(&verdict, p)
	}
	address := s.madeUpAddress(p)
	address.SavedPages = verdict.SavedPages
	return address
}

// madeUpAddress returns a free address in .test. If another folder has that of this one's name, it puts
// the name of the folder above in front, and then a number behind.
func (s *Site) madeUpAddress(p Placement) evidence.Address {
	first := p.occupant(Claim{URL: s.base})
	if first == "" {
		return evidence.Address{URL: s.base, Evidence: "its name, as no host is in sight"}
	}
	name := s.tree.nameOf(s.dir)
	if s.dir != "." {
		name = s.tree.nameOf(path.Dir(s.dir)) + "-" + name
	}
	url := MadeUpURL(name)
	for n := 2; p.occupant(Claim{URL: url}) != ""; n++ {
		url = MadeUpURL(fmt.Sprint(name, "-", n))
	}
	return evidence.Address{URL: url, Evidence: fmt.Sprintf("its name and place, as %s is %s", first, s.base)}
}

// explainAddress says what was chosen and why, and what else it might have been.
func (s *Site) explainAddress() {
	a := &s.address
	note := fmt.Sprintf("this folder became %s, going by %s", a.URL, a.Evidence)
	if len(a.Others) > 0 {
		note += "; it also answers at " + strings.Join(a.Others, " and ")
	}
	if a.SavedPages {
		note += "; each page that a browser saved has the URL in its comment"
	}
	for i, c := range a.Candidates {
		if i == 0 {
			note += "; it may be "
		} else {
			note += " or "
		}
		note += fmt.Sprintf("%s (%s)", c.URL, c.Evidence)
	}
	s.addNote(note + "; to choose another address, add it again with --base-url")
}
