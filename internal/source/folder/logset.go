package folder

import (
	"path"
	"slices"
	"strings"
)

// A logSet is what the logs in one folder say of the host folders beside them.
type logSet struct {
	dir      string
	layout   string
	folders  map[string]*folderLog // folders is keyed by the folder's name in lower case.
	problems []Problem             // These are the problems of logs that name no folder.
}

// logFor returns the log of a folder, and creates it if there is none.
func (b *logSet) logFor(folder string) *folderLog {
	folder = strings.ToLower(folder)
	if b.folders[folder] == nil {
		b.folders[folder] = newFolderLog()
	}
	return b.folders[folder]
}

// A logCache holds the logs of the folder that a survey is in, and of those above it.
type logCache []*logSet

// logsIn reads the logs of Warrick 1 or HTTrack in a folder, once for all the sites there.
func (s *surveyor) logsIn(dir string) *logSet {
	if i := slices.IndexFunc(s.logs, func(b *logSet) bool { return b.dir == dir }); i >= 0 {
		return s.logs[i]
	}
	s.logs = slices.DeleteFunc(s.logs, func(b *logSet) bool { return !isWithin(dir, b.dir) })
	logs := &logSet{dir: dir, folders: map[string]*folderLog{}}
	s.logs = append(s.logs, logs)
	if s.tree.isDir(path.Join(dir, "hts-cache")) {
		logs.layout = httrackLayout
		readHTTrack(s.tree, logs)
		return logs
	}
	for entry := range s.tree.entries(dir) {
		if _, ok := cutSuffixFold(entry.Name(), warrick1Suffix); ok && !isAppleDouble(entry.Name()) {
			logs.layout = warrick1Layout
			readWarrick1(s.tree, path.Join(dir, entry.Name()), logs)
		}
	}
	return logs
}

// isLogged reports whether a log beside a folder names that folder.
func (s *surveyor) isLogged(dir string) bool {
	return dir != "." && s.logsIn(path.Dir(dir)).folders[strings.ToLower(path.Base(dir))] != nil
}

// loggedSite recognises a host's folder from a log beside it, or one that was moved into it.
func (s *surveyor) loggedSite(summary *folderSummary) *Site {
	name := strings.ToLower(s.tree.nameOf(summary.dir))
	logs := &logSet{}
	if summary.dir != "." {
		logs = s.logsIn(path.Dir(summary.dir))
	}
	if logs.folders[name] == nil && len(summary.warrickLogs) > 0 && !s.tree.isDir(path.Join(summary.dir, name)) {
		if inside := s.logsIn(summary.dir); inside.folders[name] != nil {
			logs = inside
		}
	}
	log := logs.folders[name]
	host, isHost := s.hostOf(summary.dir)
	base := "http://" + host + "/"
	switch {
	case log != nil && len(log.order) > 0:
		base = rootOf(log.rows[log.order[0]].url)
	case !isHost:
		return nil
	case log == nil && logs.layout != httrackLayout && len(logs.problems) == 0:
		return nil
	case log == nil:
		log = newFolderLog()
	}
	site := s.newSite(summary.dir, logs.layout, base)
	site.log = func() *folderLog { return log }
	site.surveyProblems = slices.Clone(logs.problems)
	return site
}

// isAppleDouble reports whether a name is that of the file in which macOS keeps another file's metadata.
func isAppleDouble(name string) bool { return strings.HasPrefix(name, "._") }
