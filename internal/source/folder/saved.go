package folder

import (
	"path"
	"strings"

	"revenant/internal/source/evidence"
)

// maxSavedPages is how many pages of one site are opened for a browser's comment.
const maxSavedPages = 10_000

// savedPages are the pages that a browser saved into a site's folders. Their names are paths in the site.
type savedPages struct {
	byName  map[string]*evidence.SavedPage
	byParts map[string]*evidence.SavedPage // byParts is keyed by the folder of a page's pictures.
	urls    map[string]bool
	opened  int
}

func (s *Site) savedPages() *savedPages {
	if s.saved != nil {
		return s.saved
	}
	s.saved = &savedPages{byName: map[string]*evidence.SavedPage{}, byParts: map[string]*evidence.SavedPage{}, urls: map[string]bool{}}
	s.saved.read(s, "", 0)
	return s.saved
}

// read takes in the saved pages at and beneath one of the site's folders. A page among another's parts is one of
// its frames, and stays a part.
func (p *savedPages) read(s *Site, dir string, depth int) {
	var folders []string
	for entry := range s.tree.entries(path.Join(s.dir, dir)) {
		name := path.Join(dir, entry.Name())
		switch {
		case p.opened == maxSavedPages:
			return
		case s.excluded[path.Join(s.dir, name)]:
		case entry.IsDir() && !isDebrisFolder(entry.Name()):
			folders = append(folders, name)
		case entry.Type().IsRegular() && isPageName(entry.Name()):
			p.opened++
			p.add(name, s.tree.head(path.Join(s.dir, name), sampledBytes))
		}
	}
	for _, folder := range folders {
		if p.byParts[folder] == nil && depth < maxDepth {
			p.read(s, folder, depth+1)
		}
	}
}

func (p *savedPages) add(name string, head []byte) {
	page, ok := evidence.ReadSavedPage(name, head)
	if !ok {
		return
	}
	p.byName[name] = &page
	p.urls[page.URL] = true
	p.byParts[strings.TrimSuffix(name, path.Ext(name))+"_files"] = &page
	if page.Parts != "" {
		p.byParts[path.Join(path.Dir(name), page.Parts)] = &page
	}
}

// ownerOf returns the page among whose parts a file lies, or nil.
func (p *savedPages) ownerOf(name string) *evidence.SavedPage {
	for folder := range selfAndParents(path.Dir(name)) {
		if page := p.byParts[folder]; page != nil {
			return page
		}
	}
	return nil
}

// place gives a saved page its URL and time, and puts its parts where its links lead. name is the file's path in
// the site, and literal is the URL that a link to that path leads to.
func (p *savedPages) place(f *File, name, literal string) {
	page := p.byName[name]
	owner := p.ownerOf(name)
	switch {
	case page != nil:
		f.URL = page.URL
	case owner != nil:
		page = owner
		f.URL = page.Folder() + escapeName(under(path.Dir(page.Name), name))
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
