package folder

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	pywbConfigName = "config.yaml"
	maxConfigSize  = 4 << 20
)

// A pywbTree is a folder that pywb serves: config.yaml, and collections/<name>/archive.
type pywbTree struct {
	root   string
	auto   string            // the folder whose subfolders are collections
	named  map[string]string // the collection of each folder that config.yaml lists
	config pywbConfig
}

// pywbConfig is config.yaml, or one collection in it.
type pywbConfig struct {
	Root          string               `yaml:"collections_root"`
	Collections   map[string]yaml.Node `yaml:"collections"`
	ArchivePaths  pathList             `yaml:"archive_paths"`
	Archive       pathList             `yaml:"archive"`
	Resource      pathList             `yaml:"resource"`
	RulePaths     pathList             `yaml:"acl_paths"`
	DefaultAccess string               `yaml:"default_access"`
	Embargo       yaml.Node            `yaml:"embargo"`
}

// A pathList is one path or several.
type pathList []string

func (l *pathList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = pathList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// isPywbCollection reports whether dir is laid out as wb-manager lays out a collection.
func (s *surveyor) isPywbCollection(dir string) bool {
	return s.tree.isDir(path.Join(dir, "archive")) &&
		(s.tree.isDir(path.Join(dir, "indexes")) || s.tree.isDir(path.Join(dir, "acl")) || s.holds(path.Join(dir, "archive"), 0, isBundleName)) ||
		s.tree.isDir(path.Join(dir, "acl")) && s.tree.isDir(path.Join(dir, "indexes"))
}

func (s *surveyor) isPywbRoot(dir string) bool {
	tree, _ := s.readPywb(dir)
	return tree != nil
}

// readPywb returns the tree that starts at dir, if one does, and any fault of its config.yaml.
func (s *surveyor) readPywb(dir string) (*pywbTree, error) {
	tree := &pywbTree{root: dir, auto: path.Join(dir, "collections"), named: map[string]string{}}
	config := path.Join(dir, pywbConfigName)
	text := s.tree.head(config, maxConfigSize)
	fault := yaml.Unmarshal(text, &tree.config)
	if info, err := fs.Lstat(s.tree.FS, config); err == nil && (info.Size() != int64(len(text)) || !info.Mode().IsRegular()) {
		fault = fmt.Errorf("it must be an ordinary, readable file of at most %d MiB", maxConfigSize>>20)
	}
	if tree.config.Root != "" {
		tree.auto, _ = s.configured(dir, tree.config.Root)
	}
	listed := fault != nil && bytes.Contains(text, []byte("archive_paths"))
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(tree.config.Collections))) {
		collection, err := tree.collection(name)
		if err != nil {
			fault = err
		}
		listed = listed || len(collection.ArchivePaths)+len(collection.RulePaths) > 0
		for _, archive := range slices.Concat(collection.ArchivePaths, collection.Archive, collection.Resource) {
			if place, ok := s.configured(dir, archive); ok {
				tree.named[place] = name
			}
		}
	}
	if listed {
		return tree, fault
	}
	if tree.auto != "" && s.tree.isDir(tree.auto) {
		for entry := range s.tree.entries(tree.auto) {
			if entry.IsDir() && s.isPywbCollection(path.Join(tree.auto, entry.Name())) {
				return tree, fault
			}
		}
	}
	return nil, nil
}

// collection decodes one that config.yaml lists. One given as a string is an index elsewhere.
func (t *pywbTree) collection(name string) (collection pywbConfig, err error) {
	if node := t.config.Collections[name]; node.Kind == yaml.MappingNode || node.Kind == yaml.AliasNode {
		err = node.Decode(&collection)
	}
	return collection, err
}

// configured resolves a path in config.yaml, unless it is a URL or lies outside the tree.
func (s *surveyor) configured(root, written string) (string, bool) {
	written = strings.ReplaceAll(strings.TrimPrefix(written, "file://"), `\`, "/")
	if own := strings.ReplaceAll(s.tree.show(root), `\`, "/"); s.tree.volume != "" && strings.HasPrefix(written, own+"/") {
		written = written[len(own)+1:]
	}
	if written = path.Clean(written); path.IsAbs(written) || strings.Contains(written, ":") || strings.HasPrefix(written+"/", "../") {
		return "", false
	}
	return path.Join(root, written), true
}

// pywbAbove finds the tree that the named path lies in, and yields the rules that bear on it.
func (s *surveyor) pywbAbove() scope {
	var sc scope
	above := slices.Collect(lineage(s.root))[1:]
	for _, dir := range slices.Backward(above[:min(len(above), 6)]) {
		if sc.collections == nil {
			sc = s.enterTree(dir, sc)
		}
		sc = s.enterCollection(dir, sc)
	}
	return sc
}

// enterPywb returns the scope inside a folder, and yields the rules that start to apply there.
func (s *surveyor) enterPywb(g *glance, sc scope) scope {
	if sc.collections == nil && (g.markers[pywbConfigName] || g.markers["collections"]) {
		sc = s.enterTree(g.dir, sc)
	}
	sc = s.enterCollection(g.dir, sc)
	if tree := sc.collections; tree != nil && (g.dir == tree.root || g.dir == path.Join(tree.root, "static") || g.dir == path.Join(tree.root, "templates")) {
		g.pywb = true
		sc.onlyPacked = sc.onlyPacked || g.dir != tree.root
	}
	return sc
}

func (s *surveyor) enterTree(dir string, sc scope) scope {
	tree, fault := s.readPywb(dir)
	if tree == nil {
		return sc
	}
	sc.collections = tree
	if fault != nil {
		s.unhonoured(path.Join(dir, pywbConfigName), fmt.Sprintf("it could not be read, so its access rules are not in force: %v", fault))
	}
	s.policy(tree, "every collection", pywbConfig{DefaultAccess: tree.config.DefaultAccess, Embargo: tree.config.Embargo})
	for _, name := range slices.Sorted(maps.Keys(tree.config.Collections)) {
		collection, _ := tree.collection(name) // readPywb reported its fault
		s.policy(tree, fmt.Sprintf("the collection %q", name), collection)
	}
	return sc
}

func (s *surveyor) enterCollection(dir string, sc scope) scope {
	tree := sc.collections
	if tree == nil {
		return sc
	}
	if name, ok := tree.named[dir]; ok {
		sc.collection = name
	}
	if path.Dir(dir) != tree.auto || dir == tree.auto {
		return sc
	}
	sc.onlyPacked = true
	if sc.collection == "" {
		sc.collection = path.Base(dir)
	}
	folders := tree.config.RulePaths
	if len(folders) == 0 {
		folders = pathList{"acl"}
	}
	for _, folder := range folders {
		own, ok := s.configured(dir, folder)
		if _, exists := s.tree.kindOf(own); ok && exists {
			s.rulesAt(own)
		} else if len(tree.config.RulePaths) > 0 && !s.ruleFiles[folder] {
			s.ruleFiles[folder] = true
			s.policy(tree, "every collection", pywbConfig{RulePaths: pathList{folder}})
		}
	}
	return sc
}

// policy yields the rules that config.yaml gives for a collection.
func (s *surveyor) policy(tree *pywbTree, subject string, config pywbConfig) {
	file := path.Join(tree.root, pywbConfigName)
	if access := strings.ToLower(config.DefaultAccess); access != "" && !strings.HasPrefix(access, "allow") {
		s.unhonoured(file, fmt.Sprintf("default_access: %s for %s cannot be honoured: its captures are served unless blocked by URL", access, subject))
	}
	if len(config.Embargo.Content) > 0 {
		s.unhonoured(file, fmt.Sprintf("the embargo on %s cannot be honoured: its captures are served whatever their date", subject))
	}
	for _, written := range config.RulePaths {
		place, ok := s.configured(tree.root, written)
		if _, exists := s.tree.kindOf(place); ok && exists {
			s.rulesAt(place)
		} else {
			s.unhonoured(file, fmt.Sprintf("the rules at %q for %s are not inside this folder, so they are not in force", written, subject))
		}
	}
}

func (s *surveyor) unhonoured(file, message string) {
	s.emit(Find{Kind: Rule, Path: s.tree.show(file), Message: message, Lost: true})
}
