package recovery

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"revenant/index/recovery/internal/repo"
	"revenant/index/urlkey"
	"revenant/internal/mediatype"
)

// A grade says how good a copy is. The date decides only between copies of one grade.
type grade int

const (
	genuine    grade = iota
	conversion       // HTML in place of a document
	fragment
	impostor // HTML in place of a picture or the like: nearly always an error page
	redirect
	useless // an error
)

var (
	documentExtensions = strings.Fields("pdf ps eps doc docx rtf ppt pptx pps xls xlsx odt ods odp wpd txt")
	documentTypes      = strings.Fields("pdf postscript msword rtf ms-powerpoint ms-excel officedocument opendocument")
	assetExtensions    = strings.Fields("gif jpg jpeg png bmp ico webp svg css js swf class jar mid midi wav au mp3 mpg mov avi zip lzh gz exe")
)

// A candidate is a copy, with the grade that it is expected to have.
type candidate struct {
	repo.Copy
	grade grade
	// sample is the copy with the status and type of the capture that it revisits.
	sample repo.Copy
}

// A shortlist is the best copies of a URL, best first.
type shortlist struct {
	candidates []candidate
	isDocument bool   // some copy has a document's type
	whyNone    string // to be said if there are no candidates
}

// mostTried is how many of a repository's copies of one URL are fetched at most.
const mostTried = 20

func (r *run) gradeOf(c *repo.Copy, isDocument bool) grade {
	switch {
	case c.Status >= 400, c.Status == http.StatusNotModified, c.Status > 0 && c.Status < 200:
		return useless
	case c.Status >= 300:
		return redirect
	case c.Status == http.StatusPartialContent:
		return fragment
	case !mediatype.IsPage(c.MIME):
		return genuine
	case slices.Contains(assetExtensions, extension(c.URL)):
		return impostor
	case !r.PreferNewest && (isDocument || slices.Contains(documentExtensions, extension(c.URL))):
		return conversion
	}
	return genuine
}

// compare orders two copies of a target, the better first.
func (t *target) compare(a, b candidate) int {
	if t.Near.IsZero() {
		return cmp.Or(cmp.Compare(a.grade, b.grade), b.Time.Compare(a.Time))
	}
	return cmp.Or(cmp.Compare(a.grade, b.grade), cmp.Compare(a.Time.Sub(t.Near).Abs(), b.Time.Sub(t.Near).Abs()))
}

// shortlist ranks the listed copies of a target.
func (r *run) shortlist(t *target) (shortlist, error) {
	s := shortlist{whyNone: "no repository has it"}
	if !r.Dates.IsZero() {
		s.whyNone += " from those dates"
	}
	id, originals := r.identity(t.URL), map[string]repo.Copy{}
	for c, err := range r.catalog.within(urlkey.Spans(t.URL, urlkey.Exact)) {
		if err != nil {
			return s, err
		}
		if r.client(c.Repository) == nil {
			continue
		}
		if c.URL != t.URL && r.identity(c.URL) != id {
			s.whyNone = "it is archived only as " + c.URL + ", which --ignore-case would take"
			continue
		}
		next := candidate{Copy: c, sample: c}
		if original, found := originals[c.Digest]; found && c.Status == 0 {
			next.sample = original
		} else if c.Digest != "" && c.Status != 0 {
			originals[c.Digest] = c
		}
		s.isDocument = s.isDocument || slices.ContainsFunc(documentTypes, func(kind string) bool { return strings.Contains(c.MIME, kind) })
		if s.candidates = append(s.candidates, next); len(s.candidates) >= 5000 {
			clear(originals)
			if err := r.rank(t, &s); err != nil {
				return s, err
			}
		}
	}
	err := r.rank(t, &s)
	return s, err
}

// rank sorts the candidates, and drops those that will never be tried.
func (r *run) rank(t *target, s *shortlist) error {
	for i := range s.candidates {
		c := &s.candidates[i]
		v, _, err := r.catalog.verdicts.Get(copyKey(&c.Copy))
		if err != nil {
			return err
		}
		if c.grade = max(v.Grade, r.gradeOf(&c.sample, s.isDocument)); c.grade == useless {
			s.whyNone = cmp.Or(v.Useless, onlyErrors)
		}
	}
	order := func(c candidate) int { return slices.Index(r.clients, r.client(c.Repository)) }
	slices.SortStableFunc(s.candidates, func(a, b candidate) int { return cmp.Or(t.compare(a, b), order(a)-order(b)) })
	listed := map[string]int{}
	s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool {
		listed[c.Repository]++
		return c.grade == useless || listed[c.Repository] > mostTried
	})
	return nil
}

const onlyErrors = "only an error page was archived"

// others names the best copy in each repository but one, as Warrick's summary does.
func (s *shortlist) others(chosen string) string {
	named, list := []string{chosen}, []string(nil)
	for _, c := range s.candidates {
		if !slices.Contains(named, c.Repository) {
			named, list = append(named, c.Repository), append(list, c.Repository+":"+c.Day())
		}
	}
	return strings.Join(list, ",")
}
