package index

import (
	"context"
	"iter"

	"revenant/index/internal/sources"
	"revenant/internal/rows"
	"revenant/internal/source/evidence"
)

// The sites that were added as loose files.
type (
	// SiteFolder is a folder of loose files, on disk or in a bundle, with the address that it was given.
	SiteFolder = sources.SiteFolder
	// Candidate is an address that some evidence points to.
	Candidate = evidence.Candidate
	// Precision says how much of a date is known.
	Precision = rows.Precision
)

// The precisions of a date.
const (
	ToTheDay  = rows.ToTheDay
	OnlyMonth = rows.OnlyMonth
	OnlyYear  = rows.OnlyYear
)

// PrecisionOf returns how much of a date is known if it is given as a period.
func PrecisionOf(p Period) Precision {
	return rows.PrecisionOf(p.End.Sub(p.Start))
}

// SiteFolders yields the sites that were added as loose files, in order of path. It is for the archive's owner.
func (a *Archive) SiteFolders(ctx context.Context) iter.Seq[SiteFolder] {
	return func(yield func(SiteFolder) bool) {
		for _, source := range sources.List(a.store) {
			for _, site := range a.SitesOf(ctx, &source) {
				if !yield(site) {
					return
				}
			}
		}
	}
}

// SitesOf returns the sites of a source. Unlike Source.Sites, it includes a folder that an archive of format 1
// holds and that has not been read since, for which it weighs the evidence now.
func (a *Archive) SitesOf(ctx context.Context, source *Source) []SiteFolder {
	if len(source.Sites) > 0 {
		return source.Sites
	}
	return a.ingester.UnlistedSites(ctx, source.Path)
}

// CorrectSite reads a site again with the BaseURL, or the Captured and Precision, of the options. What they leave
// empty stays as it is. Blocks and shares follow the site to its new address.
func (a *Archive) CorrectSite(ctx context.Context, site *SiteFolder, o AddOptions) (AddReport, error) {
	o.Member = site.Member
	return a.Add(ctx, []string{site.Path}, o)
}
