package folder

import (
	"bytes"
	"io/fs"
	"iter"
	"path"
	"strings"

	"revenant/index/internal/letter"
)

// maxSniffs is how many of a folder's files are opened to learn whether it is one of archives.
const maxSniffs = 64

// A glance is what the names in one folder suggest.
type glance struct {
	dir      string
	pages    int
	webFiles int // of any type that a site serves
	index    bool
	archives bool // a file named as a WARC, ARC or WACZ
	cdx      bool
	folders  int
	stamps   int  // folders named with 14 digits
	assets   bool // a folder such as images or css
	httrack  bool // an HTTrack project, or the folder of several
	pywb     bool // the top of a pywb tree
	warrick  bool // Warrick 2's debris
	saved    string
	logs     []string      // Warrick's
	unknown  []fs.DirEntry // the first files, which may be archives under any name
	markers  map[string]bool
}

// markerNames are the files and folders that show whose folder this is.
var markerNames = map[string]bool{
	"hts-cache": true, "hts-log.txt": true, "backblue.gif": true, "fade.gif": true,
	"bagit.txt": true, "datapackage.json": true, "webarchive.yaml": true, "archive": true, "warcs": true,
	"config.yaml": true, "collections": true,
}

var assetFolders = map[string]bool{
	"images": true, "image": true, "img": true, "css": true, "js": true, "styles": true, "scripts": true,
	"assets": true, "graphics": true, "cgi-bin": true, "wp-content": true,
}

func (s *surveyor) glance(dir string) *glance {
	g := &glance{dir: dir, markers: map[string]bool{}}
	for entry := range s.tree.entries(dir) {
		if s.ctx.Err() != nil {
			break
		}
		name := entry.Name()
		if markerNames[name] {
			g.markers[name] = true
		}
		if entry.IsDir() {
			g.noteFolder(name)
		} else {
			g.noteFile(entry)
		}
	}
	g.httrack = g.markers["hts-cache"] || g.markers["hts-log.txt"] || g.markers["backblue.gif"] && g.markers["fade.gif"]
	return g
}

func (g *glance) noteFolder(name string) {
	if isDebrisFolder(name) {
		return
	}
	g.folders++
	if _, ok := stampTime(name); ok {
		g.stamps++
	}
	g.assets = g.assets || assetFolders[strings.ToLower(name)]
}

func (g *glance) noteFile(entry fs.DirEntry) {
	name := entry.Name()
	switch {
	case isWarrickLog(name):
		g.logs = append(g.logs, name)
	case isSaveFile(name):
		g.warrick, g.saved = true, name
	case name == "logfile.o" || name == "TESTHEADERS.out":
		g.warrick = true
	case isDebris(name):
	default:
		mime := typeByName(name)
		if mime == htmlType || isScriptPage(name) {
			g.pages++
			g.index = g.index || isIndexName(name)
		}
		if mime != "" {
			g.webFiles++
		} else {
			// Old sites offer downloads in another format that ends in .arc.
			g.archives = g.archives || namedAsContainer(name) && !strings.EqualFold(path.Ext(name), ".arc")
			g.cdx = g.cdx || isCDXName(name)
		}
		if entry.Type().IsRegular() && len(g.unknown) < maxSniffs {
			g.unknown = append(g.unknown, entry)
		}
	}
}

// isPackage reports whether a folder is a mailbag or an unpacked WACZ, whose loose files are
// no site.
func (s *surveyor) isPackage(g *glance) bool {
	described := g.markers["datapackage.json"] || g.markers["webarchive.yaml"]
	wacz := described && (g.markers["archive"] || g.markers["warcs"]) && !g.index
	return wacz || g.markers["bagit.txt"] && s.isMailbag(g.dir)
}

// isMailbag is true for a BagIt bag, unless the bag describes itself as some other sort.
func (s *surveyor) isMailbag(dir string) bool {
	if !s.tree.isFile(path.Join(dir, "bagit.txt")) {
		return false
	}
	about := bytes.ToLower(s.tree.head(path.Join(dir, "bag-info.txt"), 64<<10))
	return len(about) == 0 || bytes.Contains(about, []byte("mailbag")) || s.tree.isFile(path.Join(dir, "mailbag.csv"))
}

// holdsContainers reports whether WARCs lie directly in a folder, whatever they are called.
func (s *surveyor) holdsContainers(g *glance) bool {
	for _, entry := range g.unknown {
		if s.isContainer(path.Join(g.dir, entry.Name()), entry) {
			return true
		}
	}
	return false
}

func (s *surveyor) isContainer(name string, entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil {
		return false
	}
	kind, ok, _ := s.sniff(name, info) // whoever reads the file reports a failure
	return ok && (kind == Container || kind == Bundle && namedAsContainer(name))
}

// guests says which things inside a site's folder are surveyed in their own right.
type guests int

const (
	onlyContainers guests = iota // WARCs, which also stay files of the site
	toolFolders                  // those, and what tools made, which does not
	hostFolders                  // those, and any folder named as a host
)

// strangers yields the things beneath dir that are not simply its files. It reads names, and
// opens only files that may well be archives.
func (s *surveyor) strangers(dir string, which guests) iter.Seq2[string, fs.DirEntry] {
	return func(yield func(string, fs.DirEntry) bool) {
		s.walkStrangers(dir, 0, which, yield)
	}
}

func (s *surveyor) walkStrangers(dir string, depth int, which guests, yield func(string, fs.DirEntry) bool) bool {
	sniffs := 0
	for entry := range s.tree.entries(dir) {
		if s.done() {
			return false
		}
		own, strange := entry.Name(), false
		switch {
		case entry.IsDir():
			name := path.Join(dir, own)
			if depth >= maxDepth || isDebrisFolder(own) || s.tree.skips(name) {
				continue
			}
			strange = which != onlyContainers && s.isStrangeFolder(name, which)
			if !strange && !s.walkStrangers(name, depth+1, which, yield) {
				return false
			}
		case !entry.Type().IsRegular():
		case namedAsContainer(own) || strings.Contains(own, ".arc"):
			strange = s.isContainer(path.Join(dir, own), entry)
		case which != onlyContainers && isMailName(own):
			strange = s.isMail(path.Join(dir, own), entry)
		case depth <= 1 && which != onlyContainers && sniffs < maxSniffs && typeByName(own) == "" && !isScriptPage(own):
			sniffs++
			strange = s.isContainer(path.Join(dir, own), entry) || s.isMail(path.Join(dir, own), entry)
		}
		if strange && !yield(path.Join(dir, own), entry) {
			return false
		}
	}
	return true
}

func (s *surveyor) isStrangeFolder(dir string, which guests) bool {
	name := path.Base(dir)
	if _, ok := s.hostOf(dir); ok && which == hostFolders || name == yahooIDs || s.isSystemFolder(dir) && name != "node_modules" {
		return true
	}
	return s.tree.isFile(dir+warrick2Suffix) || s.tree.isDir(path.Join(dir, "hts-cache")) ||
		s.isMailbag(dir) || s.isPywbRoot(dir) || letter.IsMaildir(s.tree.FS, dir)
}

func (s *surveyor) holdsStrangers(dir string, which guests) bool {
	for range s.strangers(dir, which) {
		return true
	}
	return false
}

// holds reports whether any file beneath dir has a name that passes the test.
func (s *surveyor) holds(dir string, depth int, test func(name string) bool) bool {
	for entry := range s.tree.entries(dir) {
		name := entry.Name()
		switch {
		case s.done():
			return false
		case !entry.IsDir():
			if !isDebris(name) && test(name) {
				return true
			}
		case depth < maxDepth && !isDebrisFolder(name) && !s.tree.skips(path.Join(dir, name)):
			if s.holds(path.Join(dir, name), depth+1, test) {
				return true
			}
		}
	}
	return false
}
