package folder

import (
	"path"
	"strings"
)

const (
	wgetLayout  = "wget"
	plainLayout = "plain folder"

	// backupEnding ends the copy that wget -K keeps of a file whose links it converts.
	backupEnding = "orig"
)

// habits are what the names seen so far say about wget -E, which adds .html and .css to
// names that lack them.
type habits struct{ adjusts, leavesAlone bool }

func (h *habits) learn(name string) {
	file, query := splitQuery(name)
	stem, isPage := strings.CutSuffix(name, ".html")
	switch {
	case query != "" && (isPage || strings.HasSuffix(query, ".css")), isPage && scriptEndings[path.Ext(stem)]:
		h.adjusts = true
	case query != "" && (file == indexName || strings.HasSuffix(file, ".css")) && !strings.HasSuffix(name, backupEnding):
		h.leavesAlone = true
	}
}

// unadjust takes off an ending that -E added, where the name or its backup shows that it did.
func (s *shelf) unadjust(name, file, query string, backup bool) (string, string) {
	stem, isPage := strings.CutSuffix(name, ".html")
	switch {
	case s.habits.leavesAlone && !backup:
	case query != "" && isPage:
		query = strings.TrimSuffix(query, ".html")
	case query != "":
		query = strings.TrimSuffix(query, ".css")
	case isPage && backup && !s.backups[name+".orig"], isPage && s.mirror && scriptEndings[path.Ext(stem)]:
		file = stem
	}
	return file, query
}

// mayBeAdjusted returns the end of the URL that a file had if -E added its ending. Nothing on disk tells
// about.html from a page that was served as /about.
func (s *shelf) mayBeAdjusted(name string) (string, bool) {
	stem, ok := strings.CutSuffix(name, ".html")
	if strings.Contains(name, "?") && !ok {
		stem, ok = strings.CutSuffix(name, ".css")
	}
	likely := s.habits.adjusts || s.wget && !s.habits.leavesAlone
	if !ok || !likely || name == indexName || stem == "" {
		return "", false
	}
	return joinQuery(splitQuery(stem)), !s.batch.has(stem)
}

// backupNames returns what -K may have called its copy of a file: index.html.orig, or, in
// place of an ending that -E added, about.orig and style.css?v=3orig.
func backupNames(name string) [2]string {
	names := [2]string{name + ".orig"}
	if strings.HasSuffix(name, ".html") || strings.HasSuffix(name, ".css") {
		names[1] = name[:len(name)-len(backupEnding)] + backupEnding
	}
	return names
}

// hasBackup reports whether a file's original bytes lie beside it, and are read in its place.
func (s *shelf) hasBackup(name string) bool {
	if s.backups == nil {
		return false
	}
	for _, backup := range backupNames(name) {
		if s.backups[backup] && s.savedAs(backup) == name {
			return true
		}
	}
	return false
}

// savedAs returns the name of the file that a backup is the original of, or else name itself.
// Outside a mirror, .orig is more likely an editor's or patch's older version.
func (s *shelf) savedAs(name string) string {
	if !s.backups[name] || !s.mirror && !s.habits.adjusts {
		return name
	}
	stem := strings.TrimSuffix(name, backupEnding)
	for _, converted := range []string{strings.TrimSuffix(stem, "."), stem + "html", stem + ".css"} {
		if backups := backupNames(converted); backups[0] != name && (backups[1] != name || s.backups[backups[0]]) {
			continue
		}
		if s.has(converted) && s.tree.isFile(path.Join(s.dir, converted)) {
			return converted
		}
	}
	return name
}
