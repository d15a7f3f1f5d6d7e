package folder

import (
	"io/fs"
	"iter"
	"path"
)

// maxSample is how many of a folder's files are counted to learn what most of them are.
const maxSample = 1024

// contentFiles yields the regular files beneath a folder, apart from debris and paperwork.
func (s *surveyor) contentFiles(dir string) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		for name, entry := range s.tree.walk(s.ctx, dir) {
			own := entry.Name()
			if entry.Type().IsRegular() && !isDebris(own) && !IsPaperwork(own) && !yield(name, entry) {
				return
			}
		}
	}
}

// isMailFolder reports whether a folder holds mailboxes, whatever they are called, and no true page.
func (s *surveyor) isMailFolder(dir string) bool {
	files := 0
	mail := 0
	for name, entry := range s.contentFiles(dir) {
		isPage := isPageName(entry.Name())
		if files >= maxSniffs && !isPage {
			continue
		}
		files++
		switch {
		case s.holdsMessages(name, entry):
			mail++
		case isPage:
			return false
		}
		if files >= maxSniffs && 2*mail < files {
			return false
		}
	}
	return mail > 0 && 2*mail >= files
}

// isDataFolder reports whether at least half of a folder's files are JSON.
func (s *surveyor) isDataFolder(dir string) bool {
	files := 0
	data := 0
	for name := range s.contentFiles(dir) {
		files++
		if isJSONName(path.Base(name)) {
			data++
		}
		if files == maxSample {
			break
		}
	}
	return data > 0 && 2*data >= files
}

func isJSONName(name string) bool {
	return typeByName(name) == "application/json"
}
