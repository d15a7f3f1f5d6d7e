package folder

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// pywbAbove finds the pywb tree that the named path lies in, and yields the rules that apply to the path.
func (s *surveyor) pywbAbove() scope {
	var sc scope
	above := slices.Collect(selfAndParents(s.root))[1:]
	for _, dir := range slices.Backward(above) {
		if sc.pywbTree == nil {
			sc = s.enterTree(dir, sc)
		}
		sc = s.enterCollection(dir, sc)
	}
	return sc
}

// enterPywb returns the scope inside a folder, and yields the rules that start to apply there.
func (s *surveyor) enterPywb(summary *folderSummary, sc scope) scope {
	if sc.pywbTree == nil && (summary.markers[pywbConfigName] || summary.markers["collections"]) {
		sc = s.enterTree(summary.dir, sc)
	}
	sc = s.enterCollection(summary.dir, sc)
	if sc.pywbTree == nil {
		return sc
	}
	switch root := sc.pywbTree.root; summary.dir {
	case root:
		summary.pywb = true
	case path.Join(root, "static"), path.Join(root, "templates"):
		summary.pywb = true
		sc.onlyArchives = true
	}
	return sc
}

// enterTree starts the scope of a pywb tree if dir is the top of one, and yields the rules of its config.yaml.
func (s *surveyor) enterTree(dir string, sc scope) scope {
	tree, err := s.readPywb(dir)
	if tree == nil {
		return sc
	}
	sc.pywbTree = tree
	file := path.Join(dir, pywbConfigName)
	if err != nil {
		s.withhold(file, fmt.Sprintf("it could not be read, so its access rules are unknown (%v)", err), s.wholeTree(tree))
	}
	if tree.config.closedByDefault() {
		s.emitPolicy(tree, "the whole tree", pywbConfig{DefaultAccess: tree.config.DefaultAccess}, s.closedFolders(tree))
	}
	s.emitPolicy(tree, "the whole tree", pywbConfig{Embargo: tree.config.Embargo}, s.wholeTree(tree))
	for _, name := range slices.Sorted(maps.Keys(tree.config.Collections)) {
		collection, _ := tree.collection(name) // readPywb reported any error.
		s.emitPolicy(tree, fmt.Sprintf("the collection %q", name), collection, s.collectionFolders(tree, name))
	}
	return sc
}

// enterCollection starts the scope of a collection if dir is one, and yields the rules of its acl folder.
func (s *surveyor) enterCollection(dir string, sc scope) scope {
	tree := sc.pywbTree
	if tree == nil {
		return sc
	}
	if name, ok := tree.named[dir]; ok {
		sc.collection = name
	}
	if path.Dir(dir) != tree.auto || dir == tree.auto {
		return sc
	}
	sc.onlyArchives = true
	if sc.collection == "" {
		sc.collection = path.Base(dir)
	}
	folders := tree.config.RulePaths
	if len(folders) == 0 {
		folders = pathList{"acl"}
	}
	covered := []string{s.tree.show(dir)}
	for _, folder := range folders {
		own, ok := s.resolveConfigPath(dir, folder)
		_, exists := s.tree.kindOf(own)
		switch {
		case ok && exists:
			s.emitRulesAt(own, covered)
		case len(tree.config.RulePaths) > 0 && !tree.sought[folder]:
			tree.sought[folder] = true
			s.emitSharedRules(tree, folder)
		}
	}
	return sc
}

// emitSharedRules yields the rules at one of the tree's acl_paths that a collection does not have. If
// another collection has them, this one simply has no rules.
func (s *surveyor) emitSharedRules(tree *pywbTree, written string) {
	for entry := range s.tree.entries(tree.auto) {
		own, ok := s.resolveConfigPath(path.Join(tree.auto, entry.Name()), written)
		if _, exists := s.tree.kindOf(own); ok && exists {
			return
		}
	}
	s.emitPolicy(tree, "the whole tree", pywbConfig{RulePaths: pathList{written}}, s.wholeTree(tree))
}

// emitPolicy yields the rules that config.yaml gives for the captures in the covered folders.
func (s *surveyor) emitPolicy(tree *pywbTree, subject string, config pywbConfig, covered []string) {
	file := path.Join(tree.root, pywbConfigName)
	if config.closedByDefault() {
		access := strings.ToLower(config.DefaultAccess)
		s.withhold(file, fmt.Sprintf("default_access: %s for %s cannot be made a block", access, subject), covered)
	}
	if config.hasEmbargo() {
		s.withhold(file, fmt.Sprintf("the embargo on %s cannot be made a block", subject), covered)
	}
	for _, written := range config.RulePaths {
		place, ok := s.resolveConfigPath(tree.root, written)
		if _, exists := s.tree.kindOf(place); ok && exists {
			s.emitRulesAt(place, covered)
		} else {
			s.withhold(file, fmt.Sprintf("the file of rules %q for %s is not inside this folder", written, subject), covered)
		}
	}
}
