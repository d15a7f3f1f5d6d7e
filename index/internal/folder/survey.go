package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"strings"

	"revenant/index/internal/bundle"
	"revenant/index/internal/letter"
	"revenant/index/internal/records"
)

// Survey yields what lies at or under an absolute path, in a stable order. An error names one
// unreadable place, and the survey goes on.
func Survey(ctx context.Context, name string, o Options) iter.Seq2[Find, error] {
	name = filepath.Clean(name)
	volume := filepath.VolumeName(name) + string(filepath.Separator)
	t := &tree{FS: disk(volume), volume: volume, label: "disk", skip: o.Skip}
	return survey(ctx, t, path.Clean(filepath.ToSlash(name[min(len(name), len(volume)):])), o)
}

// SurveyTree is Survey for the inside of a bundle whose file is called name. Paths, and the
// names of a site's files, start at the bundle's root.
func SurveyTree(ctx context.Context, fsys fs.FS, name string, o Options) iter.Seq2[Find, error] {
	label := filepath.Base(name)
	for _, suffix := range []string{".gz", ".tar", ".tgz", ".zip", ".wacz"} {
		label, _ = cutSuffixFold(label, suffix)
	}
	o.Known = nil
	return survey(ctx, &tree{FS: fsys, label: label}, ".", o)
}

func survey(ctx context.Context, t *tree, root string, o Options) iter.Seq2[Find, error] {
	return func(yield func(Find, error) bool) {
		s := &surveyor{ctx: ctx, tree: t, options: o, root: root, yield: yield, ruleFiles: map[string]bool{}}
		s.run()
	}
}

// A surveyor walks a tree once.
type surveyor struct {
	ctx     context.Context
	tree    *tree
	options Options
	root    string
	yield   func(Find, error) bool

	base      string // Options.BaseURL, as a folder's URL
	based     string // the folder that base stands for
	logs      logCache
	ruleFiles map[string]bool // those already read
	stopped   bool
}

// A scope is what a folder inherits from those above it.
type scope struct {
	depth       int
	collection  string
	collections *pywbTree
	onlyPacked  bool        // loose files here are a package's own, never a site
	bag         *letter.Bag // the mailbag that the survey has entered
}

func (s *surveyor) emit(find Find) {
	s.stopped = s.stopped || !s.yield(find, nil)
}

func (s *surveyor) fail(err error) {
	s.stopped = s.stopped || !s.yield(Find{}, err)
}

func (s *surveyor) skipped(name, message string) {
	s.emit(Find{Kind: Skipped, Path: s.tree.show(name), Message: message})
}

// done reports whether the survey must end, and tells the caller once if ctx is why.
func (s *surveyor) done() bool {
	if err := s.ctx.Err(); err != nil && !s.stopped {
		s.fail(err)
		s.stopped = true
	}
	return s.stopped
}

func (s *surveyor) run() {
	info, err := fs.Stat(s.tree.FS, s.root)
	if err == nil && s.options.BaseURL != "" {
		s.base, err = folderURL(s.options.BaseURL)
	}
	switch {
	case err != nil:
		s.fail(err)
	case info.IsDir():
		s.namedFolder()
	case !info.Mode().IsRegular():
		s.fail(fmt.Errorf("%s is a pipe or a device: save it to a file and add that", s.tree.show(s.root)))
	case !s.packed(s.root, info, s.inherited()) && !s.looseRules(s.root):
		s.fail(fmt.Errorf("%s is not an archive (WARC, ARC, WACZ, zip or tar) or mail (EML or mbox), or is damaged throughout: if it is one of a site's files, name its folder",
			s.tree.show(s.root)))
	}
}

// inherited returns the scope that the root would have had in a survey from above.
func (s *surveyor) inherited() scope {
	sc := s.pywbAbove()
	for dir := range lineage(path.Dir(s.root)) {
		sc.onlyPacked = sc.onlyPacked || s.isMailbag(dir)
	}
	return sc
}

func (s *surveyor) namedFolder() {
	if s.tree.skips(s.root) {
		s.fail(fmt.Errorf("%s is an archive folder, not a source", s.tree.show(s.root)))
		return
	}
	sc := s.inherited()
	if bag := path.Dir(s.root); path.Base(s.root) == "data" && s.isMailbag(bag) {
		sc.bag = s.enterMailbag(bag)
	}
	if s.base != "" && !sc.onlyPacked {
		s.chooseBased()
	}
	s.folder(s.root, sc)
}

// folder surveys a folder that is not inside a site.
func (s *surveyor) folder(dir string, sc scope) {
	if sc.depth > maxDepth {
		s.fail(fmt.Errorf("%s: %w", s.tree.show(dir), errTooDeep))
		return
	}
	g := s.glance(dir)
	sc = s.enterPywb(g, sc)
	if !sc.onlyPacked && s.isPackage(g) {
		sc.onlyPacked = true
		if g.markers["bagit.txt"] {
			sc.bag = s.enterMailbag(dir)
		}
	}
	if !sc.onlyPacked && !g.pywb {
		if site := s.recognise(g); site != nil {
			s.site(site, sc)
			return
		}
	}
	s.parent(g, sc)
}

// parent surveys each thing in a folder that is not a site.
func (s *surveyor) parent(g *glance, sc scope) {
	var loose, links tally
	pages := false
	for b, err := range s.tree.batches(g.dir) {
		if err != nil {
			s.fail(err)
		}
		for _, entry := range b.entries {
			name := path.Join(g.dir, entry.Name())
			switch {
			case s.done():
				return
			case entry.IsDir():
				s.subfolder(name, sc)
			case isDebris(entry.Name()) || g.httrack && httrackOwns(entry.Name()):
			case entry.Type()&fs.ModeSymlink != 0:
				links.add(entry.Name())
			case entry.Type().IsRegular() && (s.packedEntry(name, entry, sc) || s.looseRules(name)):
			case !sc.onlyPacked && !g.pywb && !IsPaperwork(entry.Name()):
				pages = pages || isPageName(entry.Name())
				loose.add(entry.Name())
			}
		}
	}
	if loose.count > 0 {
		message := loose.describe("file", "left out, being neither an archive nor part of a site")
		if pages {
			message += "; if this folder is a site, add it with --base-url"
		}
		s.skipped(g.dir, message)
	}
	if links.count > 0 {
		s.skipped(g.dir, links.describe("symbolic link", "not followed (name one to add its target)"))
	}
}

func (s *surveyor) subfolder(dir string, sc scope) {
	switch {
	case isDebrisFolder(path.Base(dir)) || s.tree.skips(dir) || letter.IsMaildirSpool(s.tree.FS, dir):
	case s.isSystemFolder(dir):
		s.skipped(dir, "a folder of programs or devices was not searched")
	default:
		sc.depth++
		s.folder(dir, sc)
	}
}

func (s *surveyor) isSystemFolder(dir string) bool {
	return path.Base(dir) == "node_modules" || s.tree.volume == "/" && (dir == "proc" || dir == "sys" || dir == "dev")
}

// site yields a site, after the archives and other sites that lie inside its folder.
func (s *surveyor) site(site *Site, sc scope) {
	for name, entry := range s.strangers(site.dir, site.guest) {
		if site.guest != onlyContainers && (entry.IsDir() || !s.isContainer(name, entry)) {
			site.carved[name] = true
		}
		if entry.IsDir() {
			s.subfolder(name, sc)
		} else {
			s.packedEntry(name, entry, sc)
		}
	}
	if s.done() {
		return
	}
	find := Find{Kind: SiteFolder, Path: s.tree.show(site.dir), Site: site, Collection: sc.collection}
	if site.dir == s.based {
		find.BaseURL = s.options.BaseURL
	}
	s.emit(find)
}

func (s *surveyor) packedEntry(name string, entry fs.DirEntry, sc scope) bool {
	info, err := entry.Info()
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.fail(err)
		}
		return true
	}
	return s.packed(name, info, sc)
}

// packed yields a file that is a container or a bundle, and reports whether it dealt with it.
func (s *surveyor) packed(name string, info fs.FileInfo, sc scope) bool {
	find := Find{Path: s.tree.show(name), Info: info, Collection: sc.collection}
	kind, ok, err := s.sniff(name, info)
	switch find.Kind = kind; {
	case err != nil:
		s.fail(err)
		return true
	case kind == Mail:
		return s.mail(find, name, sc)
	case kind == Bundle && sc.onlyPacked && sc.collection == "":
		return false // an attachment
	case kind == Skipped && ok:
		find.Lost = true
		find.Message = "only zip, tar and tar.gz are read in place: unpack this one and add the folder"
		ok = !sc.onlyPacked || sc.collection != "" || namedAsContainer(name)
	case !ok && namedAsContainer(name) && name != s.root:
		find.Kind, find.Lost, ok = Skipped, true, true
		find.Message = FalseArchive(name, info.Size())
	}
	if ok {
		s.emit(find)
	}
	return ok
}

// sniff tells a file by its content. A bundle that cannot be read in place is Skipped.
func (s *surveyor) sniff(name string, info fs.FileInfo) (Kind, bool, error) {
	if s.options.Known != nil {
		if kind, ok := s.options.Known(s.tree.show(name), info); ok {
			return kind, true, nil
		}
	}
	if info.Size() == 0 {
		return Skipped, false, nil
	}
	f, err := s.tree.Open(name)
	if err != nil {
		return Skipped, false, err
	}
	defer f.Close()
	content := &peeker{file: f}
	packing := bundle.Sniff(content, info.Size())
	switch {
	case packing != bundle.None && packing != bundle.Other:
		return Bundle, true, nil
	case records.Sniff(content, info.Size()):
		return Container, true, nil
	case letter.Sniff(content, name) != letter.NotMail && content.fault == nil:
		return Mail, true, nil
	case content.fault != nil:
		return Skipped, false, fmt.Errorf("reading %s: %w", s.tree.show(name), content.fault)
	}
	return Skipped, packing == bundle.Other, nil
}

func cutSuffixFold(s, suffix string) (string, bool) {
	if at := len(s) - len(suffix); at >= 0 && strings.EqualFold(s[at:], suffix) {
		return s[:at], true
	}
	return s, false
}
