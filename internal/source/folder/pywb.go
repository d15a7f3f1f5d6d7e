package folder

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	pywbConfigName = "config.yaml"
	maxConfigSize  = 4 << 20
)

// pywbSetting tells pywb's config.yaml from another program's when it cannot be decoded.
var pywbSetting = regexp.MustCompile(`archive_paths|acl_paths|default_access`)

// A pywbTree is a folder that pywb serves: config.yaml, and collections/<name>/archive.
type pywbTree struct {
	root   string
	auto   string            // auto is the folder whose subfolders are collections.
	named  map[string]string // named gives the collection of each folder that config.yaml lists.
	sought map[string]bool   // sought has the acl_paths that were already looked for outside the collections.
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

func (c pywbConfig) hasEmbargo() bool {
	return len(c.Embargo.Content) > 0 || c.Embargo.Kind == yaml.AliasNode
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
	has := func(name string) bool { return s.tree.isDir(path.Join(dir, name)) }
	if !has("archive") {
		return has("acl") && has("indexes")
	}
	return has("indexes") || has("acl") || s.holds(path.Join(dir, "archive"), 0, isBundleName)
}

func (s *surveyor) isPywbRoot(dir string) bool {
	tree, _ := s.readPywb(dir)
	return tree != nil
}

// readPywb returns the pywb tree that starts at dir, or nil. If its config.yaml cannot be read in full,
// it returns both the tree and an error.
func (s *surveyor) readPywb(dir string) (*pywbTree, error) {
	tree := &pywbTree{root: dir, auto: path.Join(dir, "collections"), named: map[string]string{}, sought: map[string]bool{}}
	config := path.Join(dir, pywbConfigName)
	text := s.tree.head(config, maxConfigSize)
	configErr := yaml.Unmarshal(text, &tree.config)
	if info, err := fs.Lstat(s.tree.FS, config); err == nil && (info.Size() != int64(len(text)) || !info.Mode().IsRegular()) {
		configErr = fmt.Errorf("it must be an ordinary, readable file of at most %d MiB", maxConfigSize>>20)
	}
	if tree.config.Root != "" {
		tree.auto, _ = s.resolveConfigPath(dir, tree.config.Root)
	}
	isPywbConfig := configErr != nil && pywbSetting.Match(text)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(tree.config.Collections))) {
		collection, err := tree.collection(name)
		if err != nil {
			configErr = err
		}
		hasPaths := len(collection.ArchivePaths)+len(collection.RulePaths) > 0
		isRestricted := collection.closedByDefault() || collection.hasEmbargo() || tree.config.closedByDefault()
		isPywbConfig = isPywbConfig || hasPaths || isRestricted
		for _, archive := range collection.archivePaths() {
			if place, ok := s.resolveConfigPath(dir, archive); ok {
				tree.named[place] = name
			}
		}
	}
	if isPywbConfig || s.holdsCollections(tree.auto) {
		return tree, configErr
	}
	return nil, nil
}

// holdsCollections reports whether any subfolder of dir is laid out as a pywb collection.
func (s *surveyor) holdsCollections(dir string) bool {
	if dir == "" || !s.tree.isDir(dir) {
		return false
	}
	for entry := range s.tree.entries(dir) {
		if entry.IsDir() && s.isPywbCollection(path.Join(dir, entry.Name())) {
			return true
		}
	}
	return false
}

// collection decodes a collection that config.yaml lists. One that is given as a string names a remote index,
// and has no settings.
func (t *pywbTree) collection(name string) (collection pywbConfig, err error) {
	if node := t.config.Collections[name]; node.Kind == yaml.MappingNode || node.Kind == yaml.AliasNode {
		err = node.Decode(&collection)
	}
	return collection, err
}

// resolveConfigPath resolves a path in config.yaml, unless it is a URL or lies outside the tree.
func (s *surveyor) resolveConfigPath(root, written string) (string, bool) {
	written = strings.ReplaceAll(strings.TrimPrefix(written, "file://"), `\`, "/")
	own := strings.ReplaceAll(s.tree.show(root), `\`, "/")
	if s.tree.volume != "" && strings.HasPrefix(written, own+"/") {
		written = written[len(own)+1:]
	}
	written = path.Clean(written)
	if path.IsAbs(written) || strings.Contains(written, ":") || strings.HasPrefix(written+"/", "../") {
		return "", false
	}
	return path.Join(root, written), true
}
