package ui

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/replay/internal/address"
)

const (
	suggestions = 8
	// keysWeighed is how many URLs on each side of a missing one are candidates.
	keysWeighed = 30
)

// A Miss is a request for a URL that the archive does not have.
type Miss struct {
	URL, Date, Collection string
	// Home is the UI's base address, such as "http://revenant"; empty on the UI's own host.
	Home string
	// Href returns where the browser must go for an archived URL. If nil, links are wayback paths.
	Href func(url string) string
}

type missView struct {
	frame
	Home, URL       string
	Entries, Nearby []suggestion
	Site            string // the address of the site's tree, if anything of the site is here
	Trouble         string
}

type suggestion struct{ Name, Title, Href string }

// Miss answers 404 with what is here instead. Archived scripts can read that page, so it shows
// nothing private and nothing of other sites.
func (u *UI) Miss(w http.ResponseWriter, r *http.Request, m Miss) {
	v := &missView{
		frame: frame{links: links{m.Collection}, Title: "Not in the archive", Query: wordsOf(m.URL)},
		Home:  strings.TrimSuffix(m.Home, "/"), URL: m.URL,
	}
	if m.Href == nil {
		m.Href = func(url string) string {
			return v.Home + address.Wayback{Collection: m.Collection, Date: m.Date, URL: url}.Path()
		}
	}
	if isShown(r) {
		if err := u.suggest(r.Context(), v, m); err != nil {
			v.Trouble = "The index could not be read to look for pages nearby."
		}
	}
	u.renderAlone(w, http.StatusNotFound, "miss", v)
}

// isShown reports whether a person may see the answer, as nobody does that of an image or a script.
// Browsers send Sec-Fetch-Dest only to secure origins.
func isShown(r *http.Request) bool {
	accept := r.Header.Get("Accept")
	return slices.Contains([]string{"", "document", "frame", "iframe"}, r.Header.Get("Sec-Fetch-Dest")) &&
		!strings.HasPrefix(accept, "image/avif") && !strings.HasPrefix(accept, "image/webp") && !strings.HasPrefix(accept, "text/css")
}

func (u *UI) suggest(ctx context.Context, v *missView, m Miss) error {
	site := urlkey.Site(m.URL)
	describe := func(captures []index.Capture) (list []suggestion) {
		for _, c := range captures {
			if urlkey.Key(urlkey.Site(c.URL)) == urlkey.Key(site) {
				list = append(list, suggestion{Name: "/" + strings.TrimPrefix(c.URL, urlkey.Site(c.URL)), Title: u.title(ctx, c), Href: m.Href(c.URL)})
			}
		}
		return list
	}
	directory := directoryOf(m.URL)
	if strings.HasPrefix(path.Base(directory), "index.") {
		directory = urlkey.Resolve(m.URL, "./")
	}
	home, err := u.indexPage(ctx, index.Query{Collection: m.Collection}, urlkey.Key(directory))
	var entries []index.Capture
	if err == nil && home.Count == 0 {
		entries, err = u.archive.Entries(ctx, directory, m.Collection)
	}
	if err != nil {
		return err
	}
	if v.Entries = describe(entries); len(v.Entries) == 0 {
		nearby, err := u.nearby(ctx, m.Collection, site, urlkey.Key(m.URL))
		if err != nil {
			return err
		}
		v.Nearby = describe(nearby)
	}
	if len(v.Entries)+len(v.Nearby) > 0 {
		v.Site = v.Home + v.Tree(site)
	}
	return nil
}

// nearby returns the site's files that are most like the one with the given key.
func (u *UI) nearby(ctx context.Context, collection, site, key string) ([]index.Capture, error) {
	var found []index.Capture
	for _, reverse := range []bool{true, false} {
		edge := key
		for range keysWeighed {
			c, ok, err := u.first(ctx, index.Query{Spans: beyond(urlkey.Spans(site, urlkey.Prefix), edge, reverse), Collection: collection, Reverse: reverse})
			if err != nil {
				return nil, err
			}
			if !ok {
				break
			}
			if edge = c.Key; isGood(c) && !c.NotGET {
				found = append(found, c)
			}
		}
	}
	slices.SortFunc(found, func(a, b index.Capture) int {
		return cmp.Or(cmp.Compare(likeness(b, key), likeness(a, key)), cmp.Compare(a.Key, b.Key))
	})
	return found[:min(len(found), suggestions)], nil
}

// beyond returns the parts of spans that lie after key, or before it. It is never nil.
func beyond(spans []urlkey.Span, key string, before bool) []urlkey.Span {
	parts := []urlkey.Span{}
	for _, span := range spans {
		if before {
			span.To = min(span.To, key)
		} else {
			span.From = max(span.From, pastKey(key))
		}
		if span.From < span.To {
			parts = append(parts, span)
		}
	}
	return parts
}

// likeness is the length of the start that two keys share, and a bonus for a page or a file of the same kind.
func likeness(c index.Capture, key string) int {
	shared := 0
	for shared < min(len(key), len(c.Key)) && key[shared] == c.Key[shared] {
		shared++
	}
	if isHTML(c) || path.Ext(key) == path.Ext(c.Key) {
		shared += 4
	}
	return shared
}

// wordsOf returns the words in the last segment of a URL, to search for.
func wordsOf(url string) string {
	name := path.Base(readable(directoryOf(url)))
	name = strings.TrimPrefix(strings.TrimSuffix(name, path.Ext(name)), "www.")
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}

type problemView struct {
	frame
	Home, Detail string
	Status       int
}

// Problem answers with a status and its explanation, on any origin. Home is as in Miss.
func (u *UI) Problem(w http.ResponseWriter, _ *http.Request, status int, title, detail, home string) {
	u.renderAlone(w, status, "problem", &problemView{frame: frame{Title: title}, Home: strings.TrimSuffix(home, "/"), Detail: detail, Status: status})
}

// renderAlone sends a page that loads nothing. It may be framed, since it can stand in for one
// frame of an archived page.
func (u *UI) renderAlone(w http.ResponseWriter, status int, page string, data view) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+assets["base.css"].hash+"'; base-uri 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	u.renderPart(w, status, page, "alone", data)
}
