package folder

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"revenant/index/internal/letter"
)

// enterMailbag reads which of a bag's messages have no WARC, and must be read from their originals.
func (s *surveyor) enterMailbag(dir string) *letter.Bag {
	bag, err := letter.OpenBag(s.tree.FS, dir)
	switch {
	case err != nil:
		s.emit(Find{Kind: Skipped, Path: s.tree.show(dir), Lost: true,
			Message: fmt.Sprintf("only the WARCs of this mailbag are read, since mailbag.csv does not say which messages have none: %v", err)})
		bag.Originals = ""
	case bag.Originals == "" && bag.Unconverted > 0:
		s.emit(Find{Kind: Skipped, Path: s.tree.show(dir), Lost: true,
			Message: fmt.Sprintf("this mailbag has neither a WARC nor an EML or mbox for %d of its messages: make it again with mailbagit -d warc eml", bag.Unconverted)})
	}
	return bag
}

// mail yields a file that holds mail, unless its bag has those messages as WARCs, and reports
// whether it dealt with it.
func (s *surveyor) mail(find Find, name string, sc scope) bool {
	if sc.bag != nil {
		if find.InBag = true; sc.bag.Originals == "" || !strings.HasPrefix(name, sc.bag.Originals+"/") || !sc.bag.Needs(name) {
			return false
		}
	}
	if advice := s.mailFormat(name).Advice(); advice != "" {
		find.Kind, find.Lost, find.Message = Skipped, true, "it "+advice
	}
	s.emit(find)
	return true
}

// mailFormat tells a file that cannot be converted. Its content is opened only if its name is odd.
func (s *surveyor) mailFormat(name string) letter.Format {
	if folder := path.Base(path.Dir(name)); strings.EqualFold(path.Ext(name), ".eml") || folder == "cur" || folder == "new" {
		return letter.Single
	}
	return letter.Sniff(strings.NewReader(string(s.tree.head(name, 16))), name)
}

// isMail reports whether a file is mail that is read where it is found, and not a site's file.
func (s *surveyor) isMail(name string, entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || typeByName(entry.Name()) != "" {
		return false
	}
	kind, ok, _ := s.sniff(name, info) // whoever reads the file reports a failure
	return ok && kind == Mail
}

// holdsMail reports whether mail lies directly in a folder that has no index page.
func (s *surveyor) holdsMail(g *glance) bool {
	for _, entry := range g.unknown {
		if !g.index && s.isMail(path.Join(g.dir, entry.Name()), entry) {
			return true
		}
	}
	return false
}
