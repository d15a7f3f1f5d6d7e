package sources

import (
	"slices"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/internal/rows"
	"revenant/internal/source/evidence"
	"revenant/internal/source/storage"
)

// A SiteFolder is a folder of loose files, on disk or in a bundle, with the address that it was given.
type SiteFolder struct {
	Path   string // of the source
	Member string // the folder's path in a bundle, "." for the whole bundle; empty for a folder on disk

	URL        string   // of the folder
	Others     []string // its URLs on the site's other hosts
	Evidence   string   // completes the words "going by"
	Candidates []evidence.Candidate

	Captured  time.Time // as the user gave it, or zero
	Precision rows.Precision
}

// IsMadeUp reports whether the address is one in .test.
func (s *SiteFolder) IsMadeUp() bool {
	return strings.HasSuffix(s.URL, ".test/") && strings.Count(s.URL, "/") == 3
}

// Better returns an address that the evidence is sure of, if the site has only kept another.
func (s *SiteFolder) Better() (evidence.Candidate, bool) {
	if len(s.Candidates) == 0 || !s.Candidates[0].Sure {
		return evidence.Candidate{}, false
	}
	return s.Candidates[0], true
}

// DescribeSite returns what is known of one of a source's sites.
func DescribeSite(source *captures.Source, site *captures.SiteFolder) SiteFolder {
	described := SiteFolder{
		Path: storage.Redact(source.Path), Member: site.Member,
		URL: site.URL, Others: slices.Clone(site.Others), Evidence: site.Evidence, Candidates: slices.Clone(site.Candidates),
		Captured: source.Captured, Precision: source.Precision,
	}
	if !site.Captured.IsZero() {
		described.Captured = site.Captured
		described.Precision = site.Precision
	}
	return described
}

func describeSites(source *captures.Source) (all []SiteFolder) {
	for i := range source.Sites {
		all = append(all, DescribeSite(source, &source.Sites[i]))
	}
	slices.SortFunc(all, func(a, b SiteFolder) int { return strings.Compare(a.Member, b.Member) })
	return all
}
