// Package evidence weighs what a folder says about the address at which it was served. It opens no
// files: its caller gives it a sample of the folder's pages, and its logs.
//
// Each sign gives points to a candidate address, and a candidate needs a certain number to be
// chosen. Signs that are often about another site have a ceiling below that number, so they count
// only together with others.
package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Points, on the one scale that all signs share.
const (
	enough = 6 // A candidate with this many points is chosen.
	hint   = 3 // Two hints of different kinds are enough.
)

const (
	maxCandidates = 3
	maxOthers     = 4
)

// An Address is the place that a site was given.
type Address struct {
	URL      string   // URL is that of the site's folder, and ends in a slash.
	Others   []string // Others are further URLs of that folder, on the site's other hosts.
	Evidence string   // Evidence completes the words "going by".
	// SavedPages is set if the pages that a browser saved lie at the URLs in their comments.
	SavedPages bool
	// Candidates are addresses that were not taken, the likeliest first.
	Candidates []Candidate
}

// A Candidate is an address that some evidence points to.
type Candidate struct {
	URL      string
	Evidence string
	// Sure is set if the evidence would have been enough for a new site in an empty archive.
	Sure bool
}

// A Verdict is the result of weighing.
type Verdict struct {
	Address         // Its URL is empty if no candidate was chosen.
	Conflict string // Conflict describes strong evidence that disagrees.
	Dated    bool   // The folder gives dates of its own, with which its files could outrank a crawl's.
}

// Files tells which files a folder has.
type Files interface {
	// Find returns the name of the file that a server would have sent for a path from the folder. The path
	// has no escapes and no leading slash.
	Find(path string) (name string, found bool)
}

// A Scale gathers the evidence about one folder.
type Scale struct {
	files      Files
	candidates map[string]*candidate // candidates is keyed by addressKey.
	linked     map[string]bool       // linked has the addressKey of each absolute link's target.
	pages      int
	saved      []SavedPage
	dated      bool

	excerpts map[string]*excerpt // excerpts is keyed by their text.
	uploads  []upload
}

// NewScale returns a Scale without any evidence.
func NewScale(files Files) *Scale {
	return &Scale{
		files: files, candidates: map[string]*candidate{}, linked: map[string]bool{},
		excerpts: map[string]*excerpt{},
	}
}

// A sign is one kind of evidence for a candidate.
type sign struct {
	points int
	text   string
}

// A candidate gathers the signs for one address.
type candidate struct {
	key       string
	spellings map[string]int // spellings counts the ways in which the URL was written.
	copies    []string       // copies are the folder's URLs at OoCities.
	links     linkTally
	named     map[statement]map[string]bool // named has, for each kind of statement, the files that it fits.
	stated    []sign                        // stated has the signs that need no further weighing.
	isListed  bool                          // A downloader's list gives this address.

	// These are set by total.
	points     int
	isDeclared bool // One sign other than links is enough by itself.
	evidence   string
}

// candidate returns the candidate for a folder's URL. For a URL that cannot be a site's, it returns one
// that is never weighed.
func (s *Scale) candidate(folderURL string) *candidate {
	original, isCopy := FromOoCities(folderURL)
	key := addressKey(original)
	c := s.candidates[key]
	if c == nil {
		c = &candidate{key: key, spellings: map[string]int{}, named: map[statement]map[string]bool{}}
	}
	if isPossibleHome(original) {
		s.candidates[key] = c
	}
	c.spellings[original]++
	if isCopy && !slices.Contains(c.copies, folderURL) {
		c.copies = append(c.copies, folderURL)
	}
	return c
}

// url returns the commonest spelling of the address.
func (c *candidate) url() string {
	spellings := slices.Sorted(maps.Keys(c.spellings))
	return slices.MaxFunc(spellings, func(a, b string) int { return c.spellings[a] - c.spellings[b] })
}

func (s *Scale) total(c *candidate) {
	signs := slices.Concat(c.stated, s.statementSigns(c))
	c.isDeclared = slices.ContainsFunc(signs, func(one sign) bool { return one.points >= enough })
	signs = append(signs, s.linkSign(c))
	var texts []string
	for _, one := range signs {
		if one.points > 0 {
			c.points += one.points
			texts = append(texts, one.text)
		}
	}
	if pages := len(c.links.callHome); pages > 0 {
		texts = append(texts, "a link home in "+counted(pages, "page"))
	}
	c.evidence = strings.Join(texts, ", and ")
}

// likelihood orders the candidates that are only offered. Links that are labelled as leading home count here
// alone, since they may lead to a larger site of which the folder was a part.
func (c *candidate) likelihood() int {
	return c.points + min(len(c.links.callHome), enough)
}

// rank orders the candidates that are strong enough: a downloader's record of each file comes first,
// then what the folder declares, and then what its links suggest.
func (c *candidate) rank() int {
	switch {
	case c.isListed:
		return 0
	case c.isDeclared:
		return 1
	default:
		return 2
	}
}

// Weigh returns the verdict. Call it once, after all evidence has been given.
func (s *Scale) Weigh() Verdict {
	s.weighUploads()
	savedApart := s.weighSavedPages()
	all := slices.Collect(maps.Values(s.candidates))
	for _, c := range all {
		s.total(c)
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c.likelihood() < 2 })
	slices.SortFunc(all, func(a, b *candidate) int {
		return cmp.Or(a.rank()-b.rank(), b.points-a.points, strings.Compare(a.key, b.key))
	})

	v := Verdict{Dated: s.dated}
	if len(all) > 0 && all[0].points >= enough {
		v.Conflict = conflictAmong(all)
		if v.Conflict == "" || all[0].isListed {
			all = v.choose(all)
		}
	}
	if v.URL == "" && v.Conflict == "" {
		slices.SortStableFunc(all, func(a, b *candidate) int { return b.likelihood() - a.likelihood() })
	}
	v.SavedPages = s.isMostlySaved() && (savedApart || v.URL != "")
	for _, c := range all[:min(len(all), maxCandidates)] {
		v.Candidates = append(v.Candidates, Candidate{URL: c.url(), Evidence: c.evidence})
	}
	return v
}

// conflictAmong describes two declared addresses that the site's links do not show to be one site's.
func conflictAmong(ranked []*candidate) string {
	first := ranked[0]
	for _, c := range ranked[1:] {
		isSameSite := len(first.links.files) > 1 && len(c.links.files) > 1
		if c.isDeclared && !isSameSite {
			return fmt.Sprintf("the evidence conflicts: %s by %s, but %s by %s", first.url(), first.evidence, c.url(), c.evidence)
		}
	}
	return ""
}

// choose takes the first candidate, and the site's other hosts. It returns those of the rest that are as strong.
func (v *Verdict) choose(ranked []*candidate) (rest []*candidate) {
	chosen := ranked[0]
	v.URL = chosen.url()
	v.Evidence = chosen.evidence
	v.Others = chosen.copies
	for _, c := range ranked[1:] {
		isOtherHost := c.points >= enough && len(c.links.files) > 1 && !overlap(c.key, chosen.key)
		if isOtherHost && len(v.Others) < maxOthers {
			v.Others = append(v.Others, c.url())
		} else if c.points >= enough {
			rest = append(rest, c)
		}
	}
	return rest
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
