package ui

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

const (
	hitsPerPage   = 10
	imagesPerPage = 48
	imagesFilter  = "type:image"
)

var sorts = []struct {
	name, label string
	order       index.Sort
}{{"", "Best", index.ByRelevance}, {"newest", "Newest", index.NewestFirst}, {"oldest", "Oldest", index.OldestFirst}}

// waybackAddress finds the date and URL in an address. Only the Wayback Machine's may lack the
// inner scheme, since any site can have a folder named for a year.
var waybackAddress = regexp.MustCompile(`^(?:https?://)?(?:web\.archive\.org/web/(\S+)|[^\s?]+?/((?:\d{4,14}(?:[a-z]{2}_)?|\d*\*)/https?:/\S+))$`)

type searchView struct {
	frame
	index.SearchResults
	Status       index.Status
	Images       bool
	Kinds, Sorts []choice
	Groups       []facetGroup
	Pager        pager
	sort         string
}

// A choice is a link that changes the search, or undoes that change if it is current.
type choice struct {
	Label, Href string
	Count       int
	Current     bool
}

type facetGroup struct {
	Name    string
	Choices []choice
}

func (u *UI) search(w http.ResponseWriter, r *http.Request) error {
	text := strings.TrimSpace(strings.ToValidUTF8(r.URL.Query().Get("q"), "\uFFFD"))
	v := &searchView{frame: frame{links: linksOf(r), Title: cmp.Or(shorten(text, maxTitle), "Search"), Query: text}, sort: r.URL.Query().Get("sort")}
	if text == "" {
		u.render(w, http.StatusOK, "search", v)
		return nil
	}
	q := index.SearchQuery{Text: text, Limit: hitsPerPage, Collection: v.Collection, Private: !u.options.Public, Facets: true}
	var others string
	if others, v.Images = without(text, imagesFilter); v.Images {
		q.Limit = imagesPerPage
	}
	v.Kinds = []choice{
		{Label: "All", Href: v.href(others, ""), Current: !v.Images},
		{Label: "Images", Href: v.href(others+" "+imagesFilter, ""), Current: v.Images},
	}
	for _, s := range sorts {
		if s.name == v.sort {
			q.Sort = s.order
		}
		v.Sorts = append(v.Sorts, choice{Label: s.label, Href: v.Page("/search", "q", text, "sort", s.name), Current: s.name == v.sort})
	}
	page := pageNumber(r)
	q.Offset = (page - 1) * q.Limit

	v.Status = u.archive.Status() // first, so that results are never older than the note about them
	var err error
	if v.SearchResults, err = u.archive.Search(r.Context(), q); err != nil {
		return err
	}
	if target := v.destination(); target != "" {
		w.Header().Set("Location", address.Escape(target)) // http.Redirect would clean the URL's slashes
		w.WriteHeader(http.StatusFound)
		return nil
	}
	v.addFacets("Site", v.Facets.Sites)
	v.addFacets("Year", v.Facets.Years)
	v.addFacets("Type", v.Facets.Types)
	more := len(v.Hits) > 0 && q.Offset+q.Limit < v.Total
	v.Pager = numberedPager(page, more, func(page string) string { return v.href(text, page) })
	u.render(w, http.StatusOK, "search", v)
	return nil
}

// destination returns where a query that is an address leads. One from a web archive, this one
// included, leads to the page inside it at its date, unless that address was itself captured.
func (v *searchView) destination() string {
	if pasted := waybackAddress.FindStringSubmatch(v.Query); pasted != nil && v.Total == 0 {
		if place, ok := address.ParseWayback("/web/" + pasted[1] + pasted[2]); ok {
			place.Collection = v.Collection
			return place.Path()
		}
	}
	if v.GoTo == "" {
		return ""
	}
	return v.Open(v.GoTo)
}

func (v *searchView) href(text, page string) string {
	return v.Page("/search", "q", strings.TrimSpace(text), "sort", v.sort, "page", page)
}

// Narrowed returns the address of this search with a filter added.
func (v *searchView) Narrowed(filter string) string {
	if strings.Count(v.Query, `"`)%2 == 1 { // an open phrase would swallow it
		return v.href(filter+" "+v.Query, "")
	}
	return v.href(v.Query+" "+filter, "")
}

func (v *searchView) addFacets(name string, facets []index.Facet) {
	group := facetGroup{Name: name}
	for _, f := range facets {
		c := choice{Label: strings.TrimSuffix(readable(f.Value), "/"), Count: f.Count, Href: v.Narrowed(f.Filter)}
		if others, found := without(v.Query, f.Filter); found {
			c.Current, c.Href = true, v.href(others, "")
		}
		group.Choices = append(group.Choices, c)
	}
	if len(group.Choices) > 0 {
		v.Groups = append(v.Groups, group)
	}
}

// without returns a query less the words of a filter, and whether it had them all.
func without(query, filter string) (string, bool) {
	words := strings.Fields(query)
	for _, part := range strings.Fields(filter) {
		i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, part) })
		if i < 0 {
			return query, false
		}
		words = slices.Delete(words, i, i+1)
	}
	return strings.Join(words, " "), true
}
