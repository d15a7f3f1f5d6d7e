package evidence

import (
	"bytes"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"revenant/index/urlkey"
	"revenant/internal/wayback"
)

var (
	mirroredFrom = regexp.MustCompile(`^<!-- Mirrored from (.+?) by HTTrack Website Copier[^>]*?` +
		`(?:, (\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT))? -->`)
	savedFrom = regexp.MustCompile(`^<!-- saved from url=\(\d+\)(\S+?)\s*-->`)
	// partsFolder matches a link into the folder in which a browser keeps a page's parts, in its commoner languages.
	partsFolder = regexp.MustCompile(`["'(](?:\./)?([^"'<>/\n]+` +
		`(?:[_.]files|-Dateien|_fichiers|_archivos|_arquivos|_file|_bestanden|_pliki|-filer))/`)
)

// findComment matches a pattern at the first comment that starts with some words.
func findComment(page []byte, words string, pattern *regexp.Regexp) [][]byte {
	// The search for a letter is much faster in a page than one for a bracket.
	if !bytes.Contains(page, []byte(words)) {
		return nil
	}
	at := bytes.Index(page, []byte("<!-- "+words))
	if at < 0 {
		return nil
	}
	return pattern.FindSubmatch(page[at:])
}

// MirroredFrom returns the URL and the time that HTTrack wrote into a page. The time may be zero.
func MirroredFrom(page []byte) (url string, mirrored time.Time, ok bool) {
	parts := findComment(page, "Mirrored from ", mirroredFrom)
	if parts == nil {
		return "", time.Time{}, false
	}
	mirrored, _ = http.ParseTime(string(parts[2]))
	url = urlkey.Normalize(string(parts[1]))
	return url, mirrored, urlkey.Split(url).HasServer()
}

// A SavedPage is a page that a browser saved with "Save page as".
type SavedPage struct {
	Name string
	URL  string
	// Time is that of the capture, for a page that was saved from a web archive.
	Time time.Time
	// Parts is the name of the folder, beside the page, that its pictures are in. It may be empty.
	Parts string
}

// ReadSavedPage reads the comment that a browser puts at the start of a page.
func ReadSavedPage(name string, content []byte) (SavedPage, bool) {
	parts := findComment(content, "saved from url=", savedFrom)
	if parts == nil {
		return SavedPage{}, false
	}
	page := SavedPage{Name: name, URL: string(parts[1])}
	if memento, ok := wayback.ParsePasted(page.URL); ok {
		page.URL = memento.URL
		page.Time, _ = time.Parse("20060102150405", memento.Date)
	} else if !strings.Contains(page.URL, "://") {
		return SavedPage{}, false // It is a mark such as about:internet.
	}
	page.URL = urlkey.Normalize(page.URL)
	root, rest, ok := splitWebURL(page.URL)
	page.URL, _ = FromOoCities(urlkey.Escape(root + rest + urlkey.Split(page.URL).Query))
	if folder := partsFolder.FindSubmatch(content); folder != nil {
		page.Parts = urlkey.Unescape(string(folder[1]))
	}
	return page, ok && isPossibleHome(root)
}

// Folder returns the URL against which the page's relative links are resolved.
func (p *SavedPage) Folder() string {
	return urlkey.Resolve(p.URL, "./")
}

// isMostlySaved reports whether the folder is one of saved pages. Authors often began a page by saving
// someone else's, so a minority says nothing, and half count only if they came from a web archive.
func (s *Scale) isMostlySaved() bool {
	isArchived := func(page SavedPage) bool { return !page.Time.IsZero() }
	isHalf := 2*len(s.saved) == s.pages && slices.ContainsFunc(s.saved, isArchived)
	return isHalf || 2*len(s.saved) > s.pages
}

// weighSavedPages gives points to the folder that saved pages came from. It reports whether they came from
// several, in which case each belongs at its own URL and the folder at none.
func (s *Scale) weighSavedPages() (apart bool) {
	counts := map[*candidate]int{}
	for _, page := range s.saved {
		folderURL, ok := folderAround(page.URL, page.Name)
		if !ok {
			folderURL, _ = folderAround(page.URL, path.Base(page.Name))
		}
		counts[s.candidate(folderURL)]++
		s.dated = s.dated || !page.Time.IsZero()
	}
	points := hint
	if s.isMostlySaved() && len(counts) == 1 {
		points = enough
	}
	for c, count := range counts {
		c.stated = append(c.stated, sign{points, `the "saved from" comment in ` + counted(count, "page")})
	}
	return len(counts) > 1
}
