package engine

import (
	"hash/crc32"
	"strings"

	"revenant/index/internal/text/extract"
	"revenant/index/urlkey"
	"revenant/internal/trap"
)

// Attributes are what an engine keeps with a document, so that a search can filter, order and count its
// matches without looking up their captures.
type Attributes struct {
	First, Last int64 // the Unix times of its first and last capture
	Years       []int // those with captures, in order
	Kind        extract.Kind
	Site        string // as people would type it after site:, and empty for mail
	Family      uint32 // the hash of its URL's shape, or 0; see package trap
	// OriginalKey is set for a revisit that has its text from another URL. It is that URL's key.
	OriginalKey string
}

// AttributesOf returns the attributes that follow from a document's URL and its key.
func AttributesOf(url, key string) Attributes {
	a := Attributes{Site: SiteName(urlkey.Site(url))}
	if shape := trap.Of(key); shape.Pattern != "" {
		a.Family = crc32.ChecksumIEEE([]byte(shape.Pattern)) | 1
	}
	return a
}

// SiteName shortens a URL to what people would type after site:.
func SiteName(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if strings.Count(url, "/") == 1 {
		url = strings.TrimSuffix(url, "/")
	}
	return strings.ReplaceAll(strings.TrimPrefix(url, "www."), " ", "%20")
}

// Prominence returns a factor for the scores of the document with a URL key, from 0.4 to 1.5. It favours
// pages with text over files that have only a name, and a site's home page and short URLs over deep ones.
func (a *Attributes) Prominence(key string) float32 {
	weight := float32(1)
	if !a.Kind.HasText() {
		weight = 0.4
	}
	if a.isHomePage(key) {
		weight *= 1.25
	}
	depth := strings.Count(strings.TrimSuffix(key, "/"), "/") + strings.Count(key, "?")
	return weight * (1 + 0.15/float32(1+depth))
}

func (a *Attributes) isHomePage(key string) bool {
	folder := strings.TrimSuffix(strings.TrimSuffix(key, "/index.html"), "/index.htm")
	folder = strings.TrimSuffix(folder, "/")
	if strings.Count(folder, "/") > strings.Count(strings.TrimSuffix(a.Site, "/"), "/") {
		return false // Most pages are ruled out here, which saves making the site's key.
	}
	return folder == strings.TrimSuffix(urlkey.Key(a.Site), "/")
}

// KeyOf returns the URL key in a document's id.
func KeyOf(id string) string {
	key, _, _ := strings.Cut(id, "\x00")
	return key
}
