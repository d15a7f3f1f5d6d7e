package folder

import (
	"path"
	"slices"
	"strings"
)

// A logbook is what the logs in one folder say of the host folders beside them.
type logbook struct {
	dir     string
	layout  string
	folders map[string]*ledger // by the folder's name in lower case
	notes   []Note             // of logs that name no folder
}

func (b *logbook) ledger(folder string) *ledger {
	folder = strings.ToLower(folder)
	if b.folders[folder] == nil {
		b.folders[folder] = newLedger()
	}
	return b.folders[folder]
}

// A logCache holds the logbooks of the folders that a survey is in.
type logCache []*logbook

// logsIn reads the logs of Warrick 1 or HTTrack in a folder, once for all the sites there.
func (s *surveyor) logsIn(dir string) *logbook {
	if i := slices.IndexFunc(s.logs, func(b *logbook) bool { return b.dir == dir }); i >= 0 {
		return s.logs[i]
	}
	s.logs = slices.DeleteFunc(s.logs, func(b *logbook) bool { return b.dir != "." && !strings.HasPrefix(dir, b.dir+"/") })
	book := &logbook{dir: dir, folders: map[string]*ledger{}}
	s.logs = append(s.logs, book)
	if s.tree.isDir(path.Join(dir, "hts-cache")) {
		book.layout = httrackLayout
		readHTTrack(s.tree, book)
		return book
	}
	for entry := range s.tree.entries(dir) {
		if _, ok := cutSuffixFold(entry.Name(), warrick1Suffix); ok && !isAppleDouble(entry.Name()) {
			book.layout = warrick1Layout
			readWarrick1(s.tree, path.Join(dir, entry.Name()), book)
		}
	}
	return book
}

func (s *surveyor) isLogged(dir string) bool {
	return dir != "." && s.logsIn(path.Dir(dir)).folders[strings.ToLower(path.Base(dir))] != nil
}

// loggedSite recognises a host's folder from a log beside it, or one that was moved into it.
func (s *surveyor) loggedSite(g *glance) *Site {
	name := strings.ToLower(s.tree.nameOf(g.dir))
	book := &logbook{}
	if g.dir != "." {
		book = s.logsIn(path.Dir(g.dir))
	}
	if book.folders[name] == nil && len(g.logs) > 0 && !s.tree.isDir(path.Join(g.dir, name)) {
		if inside := s.logsIn(g.dir); inside.folders[name] != nil {
			book = inside
		}
	}
	log := book.folders[name]
	host, isHost := s.hostOf(g.dir)
	base := "http://" + host + "/"
	switch {
	case log != nil && len(log.order) > 0:
		base = rootOf(log.rows[log.order[0]].url)
	case !isHost || log == nil && book.layout != httrackLayout && len(book.notes) == 0:
		return nil
	case log == nil:
		log = newLedger()
	}
	site := s.newSite(g.dir, book.layout, base)
	site.log = func() *ledger { return log }
	site.remarks = slices.Clone(book.notes)
	return site
}

func isAppleDouble(name string) bool { return strings.HasPrefix(name, "._") }
