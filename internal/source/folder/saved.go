package folder

import (
	"path"
	"strings"

	"revenant/internal/source/evidence"
)

// maxSavedPages is how many pages of one folder are opened for a browser's comment.
const maxSavedPages = 10_000

// savedPages are the pages that a browser saved into a site's own folder.
type savedPages struct {
	byName  map[string]*evidence.SavedPage
	byParts map[string]*evidence.SavedPage // byParts is keyed by the folder of a page's pictures.
	urls    map[string]bool
}

func (s *Site) savedPages() *savedPages {
	if s.saved != nil {
		return s.saved
	}
	s.saved = &savedPages{byName: map[string]*evidence.SavedPage{}, byParts: map[string]*evidence.SavedPage{}, urls: map[string]bool{}}
	opened := 0
	for entry := range s.tree.entries(s.dir) {
		name := entry.Name()
		if !isPageName(name) || opened == maxSavedPages {
			continue
		}
		opened++
		page, ok := evidence.ReadSavedPage(name, s.tree.head(path.Join(s.dir, name), sampledBytes))
		if !ok {
			continue
		}
		s.saved.byName[name] = &page
		s.saved.urls[page.URL] = true
		s.saved.byParts[page.Parts] = &page
		s.saved.byParts[strings.TrimSuffix(name, path.Ext(name))+"_files"] = &page
	}
	return s.saved
}

// place gives a saved page its URL and time, and puts its parts where its links lead. name is the file's path in
// the site, and literal is the URL that a link to that path leads to.
func (p *savedPages) place(f *File, name, literal string) {
	folder, _, isInFolder := strings.Cut(name, "/")
	page := p.byName[name]
	switch {
	case page != nil:
		f.URL = page.URL
	case isInFolder && p.byParts[folder] != nil:
		page = p.byParts[folder]
		f.URL = page.Folder() + escapeName(name)
	case p.urls[f.URL]:
		f.URL = literal // It is an index page that was put beside the one that was saved.
		return
	default:
		return
	}
	f.Aliases = []string{literal}
	f.Time = page.Time
	f.byName = false
}
