package folder

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// withhold yields a rule that no block can express, and so makes whole folders private. The folders
// are spelled as the user knows them.
func (s *surveyor) withhold(file, reason string, folders []string) {
	const outcome = "; the captures that it may cover are kept private, and the command revenant share publishes them"
	s.emit(Find{Kind: Rule, Path: s.tree.show(file), Withholds: folders, Message: reason + outcome, Lost: true})
}

// archivePaths returns the places of a collection's WARCs, as config.yaml spells them.
func (c pywbConfig) archivePaths() []string {
	return slices.Concat(c.ArchivePaths, c.Archive, c.Resource)
}

func (c pywbConfig) closedByDefault() bool {
	return c.DefaultAccess != "" && !c.openByDefault()
}

func (c pywbConfig) openByDefault() bool {
	return strings.HasPrefix(strings.ToLower(c.DefaultAccess), "allow")
}

// ownFolders returns the folders inside the tree that hold a collection's WARCs, and whether those
// are all that it has.
func (s *surveyor) ownFolders(tree *pywbTree, name string) (folders []string, all bool) {
	collection, _ := tree.collection(name) // readPywb reported any error.
	written := collection.archivePaths()
	if len(written) == 0 {
		own := path.Join(tree.auto, name)
		if tree.auto == "" || path.Dir(own) != tree.auto || !s.tree.isDir(own) {
			return nil, false
		}
		return []string{own}, true
	}
	for _, archive := range written {
		place, ok := s.resolveConfigPath(tree.root, archive)
		if _, exists := s.tree.kindOf(place); ok && exists && !s.isLinked(tree.root, place) {
			folders = append(folders, place)
		}
	}
	return folders, len(folders) == len(written)
}

// isLinked reports whether the way from root to a place leads through a symbolic link, so that the
// survey meets its files under another path.
func (s *surveyor) isLinked(root, place string) bool {
	for step := range selfAndParents(place) {
		if step == root {
			break
		}
		if !s.tree.isDir(step) && !s.tree.isFile(step) {
			return true
		}
	}
	return false
}

// collectionFolders returns what must be private for a collection to be so. That is the whole tree
// if some of its WARCs are not where config.yaml says.
func (s *surveyor) collectionFolders(tree *pywbTree, name string) []string {
	folders, all := s.ownFolders(tree, name)
	if !all {
		folders = []string{tree.root}
	}
	return append(s.showAll(folders), s.foldersOutside(tree, name)...)
}

// foldersOutside returns the places on disk, outside the tree, in which a collection keeps WARCs.
func (s *surveyor) foldersOutside(tree *pywbTree, name string) []string {
	collection, _ := tree.collection(name) // readPywb reported any error.
	var folders []string
	for _, written := range collection.archivePaths() {
		_, inside := s.resolveConfigPath(tree.root, written)
		written = filepath.FromSlash(strings.TrimPrefix(written, "file://"))
		switch {
		case inside || strings.Contains(written, "://"):
		case !filepath.IsAbs(written):
			folders = append(folders, s.tree.show(path.Join(tree.root, filepath.ToSlash(written))))
		case s.tree.volume != "":
			folders = append(folders, filepath.Clean(written))
		}
	}
	return folders
}

// wholeTree returns what must be private for every collection to be so.
func (s *surveyor) wholeTree(tree *pywbTree) []string {
	folders := []string{s.tree.show(tree.root)}
	for _, name := range slices.Sorted(maps.Keys(tree.config.Collections)) {
		folders = append(folders, s.foldersOutside(tree, name)...)
	}
	return folders
}

// closedFolders returns what the tree's default_access closes. As in pywb, a collection's own
// default_access overrides it.
func (s *surveyor) closedFolders(tree *pywbTree) []string {
	var open, closed []string
	for _, name := range slices.Sorted(maps.Keys(tree.config.Collections)) {
		collection, _ := tree.collection(name) // readPywb reported any error.
		folders, _ := s.ownFolders(tree, name)
		if collection.openByDefault() {
			open = append(open, folders...)
		} else {
			closed = append(closed, s.showAll(folders)...)
			closed = append(closed, s.foldersOutside(tree, name)...)
		}
	}
	// A folder that takes in the automatic collections cannot open them.
	open = slices.DeleteFunc(open, func(dir string) bool { return isWithin(tree.auto, dir) })
	if len(open) == 0 {
		return s.wholeTree(tree)
	}
	closed = append(closed, s.showAll(s.allBut(tree.root, open))...)
	slices.Sort(closed)
	return slices.Compact(closed)
}

// allBut returns the fewest paths that cover all beneath name except the open places.
func (s *surveyor) allBut(name string, open []string) []string {
	if slices.Contains(open, name) {
		return nil
	}
	if !slices.ContainsFunc(open, func(place string) bool { return isWithin(place, name) }) {
		return []string{name}
	}
	var rest []string
	for b, err := range s.tree.batches(name) {
		if err != nil {
			return []string{name}
		}
		for _, entry := range b.entries {
			rest = append(rest, s.allBut(path.Join(name, entry.Name()), open)...)
		}
	}
	return rest
}

func (s *surveyor) showAll(names []string) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = s.tree.show(name)
	}
	return shown
}
