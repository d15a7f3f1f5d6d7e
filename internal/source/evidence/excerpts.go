package evidence

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strings"

	"revenant/internal/ascii"
	"revenant/internal/charset"
	"revenant/internal/links"
)

// Only absolute URLs are evidence, and a site repeats most of its own on every page. So pages are not parsed
// whole, but only in the excerpts that hold such a URL, and each of those once.

// unplaced is the base against which relative links are resolved, so that they can be told apart.
const unplaced = "http://unplaced.invalid/"

// An excerpt is what one tag, with the text that follows it, says about the site's address.
type excerpt struct {
	links   []matchedLink
	baseURL string // baseURL is that of a base element.
	pageURL string // pageURL is the one that a page gives as its own.
}

// excerptsOf yields the tags of a page that have two slashes in them, or in the text up to the next tag.
func excerptsOf(page []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		rest := page
		for {
			at := bytes.Index(rest, []byte("//"))
			if at < 0 {
				return
			}
			start := max(0, bytes.LastIndexByte(rest[:at], '<'))
			tagEnd := indexFrom(rest, start, '>')
			end := indexFrom(rest, max(at, tagEnd), '<')
			if !yield(rest[start:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// indexFrom returns the place of the first c at or after from, or else the length of text.
func indexFrom(text []byte, from int, c byte) int {
	at := bytes.IndexByte(text[from:], c)
	if at < 0 {
		return len(text)
	}
	return from + at
}

// addExcerpts takes in the absolute URLs of a page.
func (s *Scale) addExcerpts(page string, content []byte) {
	var pageCharset *charset.Charset
	for text := range excerptsOf(content) {
		e := s.excerpts[string(text)]
		if e == nil {
			var textCharset charset.Charset
			if !ascii.Valid(string(text)) {
				if pageCharset == nil {
					pageCharset = new(charset.Detect(content, "text/html"))
				}
				textCharset = *pageCharset
			}
			e = s.parseExcerpt(text, textCharset)
			s.excerpts[string(text)] = e
		}
		for _, link := range e.links {
			link.countFor(page)
		}
		if e.baseURL != "" {
			s.stateFolder(baseLink, e.baseURL, page)
		}
		if e.pageURL != "" {
			s.statePage(e.pageURL, page)
		}
	}
}

func (s *Scale) parseExcerpt(text []byte, textCharset charset.Charset) *excerpt {
	e := &excerpt{}
	walker := links.Walker{
		Base:    unplaced,
		Charset: textCharset,
		Tag:     e.addTag,
		Visit: func(link links.Link) (string, bool) {
			if !strings.Contains(link.Raw, "//") || strings.HasPrefix(link.URL, unplaced) {
				return "", false
			}
			if matched, ok := s.matchLink(link); ok {
				matched.saysHome = matched.isHome && saysHome(text)
				e.links = append(e.links, matched)
			}
			return "", false
		},
	}
	_ = walker.HTML(io.Discard, bytes.NewReader(text)) // Neither the reader nor the writer can fail.
	return e
}

func (e *excerpt) addTag(tag *links.Tag) {
	switch {
	case tag.Name == "base":
		e.baseURL = tag.Attribute("href")
	case tag.Name == "link" && strings.EqualFold(tag.Attribute("rel"), "canonical"):
		e.pageURL = tag.Attribute("href")
	case tag.Name == "meta" && strings.EqualFold(tag.Attribute("property"), "og:url"):
		e.pageURL = tag.Attribute("content")
	}
}

var homeLabels = []string{
	"home", "home page", "main", "main page", "back home", "back to home", "return home", "back to main page",
	"accueil", "startseite", "inicio",
}

// saysHome reports whether the text of a link calls its target the site's home page.
func saysHome(anchor []byte) bool {
	label := anchor[bytes.LastIndexByte(anchor, '>')+1:]
	return slices.Contains(homeLabels, strings.ToLower(strings.Trim(string(label), " \t\r\n[]")))
}
