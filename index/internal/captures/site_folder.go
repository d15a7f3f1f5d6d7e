package captures

import (
	"slices"
	"time"

	"revenant/internal/codec"
	"revenant/internal/rows"
	"revenant/internal/source/evidence"
)

// A SiteFolder is the stored address of a site: the source's own folder, or one in a bundle.
type SiteFolder struct {
	Member string // the folder's path in the bundle; empty for the source itself
	evidence.Address
	Correction
}

// A Correction is what the user has said of one site in a bundle. Any field may be empty.
type Correction struct {
	BaseURL   string
	Captured  time.Time
	Precision rows.Precision
}

// Equal reports whether two corrections say the same.
func (c Correction) Equal(other Correction) bool {
	return c.BaseURL == other.BaseURL && c.Captured.Equal(other.Captured) && c.Precision == other.Precision
}

// SiteFolders are the sites of one source. The store's cache shares them, so they are never changed in place.
type SiteFolders []SiteFolder

// At returns the site at a member, and whether there is one.
func (s SiteFolders) At(member string) (SiteFolder, bool) {
	for i := range s {
		if s[i].Member == member {
			return s[i], true
		}
	}
	return SiteFolder{Member: member}, false
}

// With returns a copy that has a site in the place of any other at its member.
func (s SiteFolders) With(site SiteFolder) SiteFolders {
	others := slices.DeleteFunc(slices.Clone(s), func(other SiteFolder) bool { return other.Member == site.Member })
	return append(others, site)
}

func (s SiteFolders) appendTo(e codec.Encoder) codec.Encoder {
	e = e.Uint(uint64(len(s)))
	for _, site := range s {
		e = e.Text(site.Member).Text(site.URL).Text(site.Evidence).Bool(site.SavedPages).
			Text(site.BaseURL).Time(site.Captured).Uint(uint64(site.Precision)).Uint(uint64(len(site.Others)))
		for _, other := range site.Others {
			e = e.Text(other)
		}
		e = e.Uint(uint64(len(site.Candidates)))
		for _, c := range site.Candidates {
			e = e.Text(c.URL).Text(c.Evidence).Bool(c.Sure)
		}
	}
	return e
}

func decodeSiteFolders(d *codec.Decoder) (all SiteFolders) {
	for count := d.Uint(); count > 0 && d.More(); count-- {
		site := SiteFolder{
			Member:     d.Text(),
			Address:    evidence.Address{URL: d.Text(), Evidence: d.Text(), SavedPages: d.Bool()},
			Correction: Correction{BaseURL: d.Text(), Captured: d.Time(), Precision: rows.Precision(d.Uint())},
		}
		for others := d.Uint(); others > 0 && d.More(); others-- {
			site.Others = append(site.Others, d.Text())
		}
		for candidates := d.Uint(); candidates > 0 && d.More(); candidates-- {
			site.Candidates = append(site.Candidates, evidence.Candidate{URL: d.Text(), Evidence: d.Text(), Sure: d.Bool()})
		}
		all = append(all, site)
	}
	return all
}
