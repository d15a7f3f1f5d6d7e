package folder

import (
	"bytes"
	"io/fs"
	"path"
	"strings"
)

// maxSniffs is how many of a folder's files are opened to learn whether it is one of archives.
const maxSniffs = 64

// A folderSummary is what the names in one folder suggest about it.
type folderSummary struct {
	dir      string
	pages    int
	webFiles int  // webFiles counts the files of any type that a site serves.
	index    bool // The folder has an index page.
	archives bool // Some file is named as a WARC, ARC or WACZ.
	cdx      bool // Some file is named as a CDX index.
	folders  int
	stamps   int  // stamps counts the subfolders that are named with 14 digits.
	assets   bool // There is a subfolder such as images or css.
	httrack  bool // The folder is an HTTrack project, or holds several.
	pywb     bool // The folder is the top of a pywb tree, or its static or templates folder.
	warrick  bool // Warrick 2 left its working files here.

	saveFile    string          // saveFile is the name of Warrick 2's .save file.
	warrickLogs []string        // warrickLogs are the names of the logs of either version of Warrick.
	firstFiles  []fs.DirEntry   // firstFiles may be opened to see whether they are archives under another name.
	markers     map[string]bool // markers has those of markerNames that the folder has.

	strongRoot bool     // There is a subfolder such as public_html.
	weakRoots  []string // weakRoots are the subfolders such as www.
	signs      int      // signs counts the signs of a backup, such as mail and etc.
	home       bool     // cPanel's homedir is here, as a folder or as a tar.
	hostList   bool     // There is a subfolder such as domains.
}

// markerNames are the files and folders that show which tool made a folder.
var markerNames = map[string]bool{
	"hts-cache": true, "hts-log.txt": true, "backblue.gif": true, "fade.gif": true,
	"bagit.txt": true, "datapackage.json": true, "webarchive.yaml": true, "archive": true, "warcs": true,
	"config.yaml": true, "collections": true,
}

var assetFolders = map[string]bool{
	"images": true, "image": true, "img": true, "css": true, "js": true, "styles": true, "scripts": true,
	"assets": true, "graphics": true, "cgi-bin": true, "wp-content": true,
}

// summarise lists a folder and sums up its names. It opens no files.
func (s *surveyor) summarise(dir string) *folderSummary {
	summary := &folderSummary{dir: dir, markers: map[string]bool{}}
	for entry := range s.tree.entries(dir) {
		if s.ctx.Err() != nil {
			break
		}
		name := entry.Name()
		if markerNames[name] {
			summary.markers[name] = true
		}
		summary.addBackupSign(name, entry.IsDir())
		if entry.IsDir() {
			summary.addFolder(name)
		} else {
			summary.addFile(entry)
		}
	}
	hasHTTrackPictures := summary.markers["backblue.gif"] && summary.markers["fade.gif"]
	summary.httrack = summary.markers["hts-cache"] || summary.markers["hts-log.txt"] || hasHTTrackPictures
	return summary
}

func (summary *folderSummary) addFolder(name string) {
	if isDebrisFolder(name) {
		return
	}
	summary.folders++
	if _, ok := stampTime(name); ok {
		summary.stamps++
	}
	summary.assets = summary.assets || assetFolders[strings.ToLower(name)]
}

func (summary *folderSummary) addFile(entry fs.DirEntry) {
	name := entry.Name()
	switch {
	case isWarrickLog(name):
		summary.warrickLogs = append(summary.warrickLogs, name)
	case isSaveFile(name):
		summary.warrick = true
		summary.saveFile = name
	case name == "logfile.o" || name == "TESTHEADERS.out":
		summary.warrick = true
	case isDebris(name):
	default:
		mime := typeByName(name)
		if mime == htmlType || isScriptPage(name) {
			summary.pages++
			summary.index = summary.index || isIndexName(name)
		}
		if mime != "" {
			summary.webFiles++
		} else {
			// Old sites offer downloads in another format that ends in .arc.
			isArchive := namedAsContainer(name) && !strings.EqualFold(path.Ext(name), ".arc")
			summary.archives = summary.archives || isArchive
			summary.cdx = summary.cdx || isCDXName(name)
		}
		if entry.Type().IsRegular() && len(summary.firstFiles) < maxSniffs {
			summary.firstFiles = append(summary.firstFiles, entry)
		}
	}
}

// isPackage reports whether a folder is a mailbag or an unpacked WACZ, whose loose files are
// no site.
func (s *surveyor) isPackage(summary *folderSummary) bool {
	described := summary.markers["datapackage.json"] || summary.markers["webarchive.yaml"]
	wacz := described && (summary.markers["archive"] || summary.markers["warcs"]) && !summary.index
	return wacz || (summary.markers["bagit.txt"] && s.isMailbag(summary.dir))
}

// isMailbag reports whether a folder is a BagIt bag that does not describe itself as some other sort than
// mail.
func (s *surveyor) isMailbag(dir string) bool {
	if !s.tree.isFile(path.Join(dir, "bagit.txt")) {
		return false
	}
	about := bytes.ToLower(s.tree.head(path.Join(dir, "bag-info.txt"), 64<<10))
	return len(about) == 0 || bytes.Contains(about, []byte("mailbag")) || s.tree.isFile(path.Join(dir, "mailbag.csv"))
}

// holdsContainers reports whether WARCs lie directly in a folder, whatever they are called.
func (s *surveyor) holdsContainers(summary *folderSummary) bool {
	for _, entry := range summary.firstFiles {
		if s.isContainer(path.Join(summary.dir, entry.Name()), entry) {
			return true
		}
	}
	return false
}

// isContainer reports whether a file is a WARC, an ARC or a WACZ.
func (s *surveyor) isContainer(name string, entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil {
		return false
	}
	kind, ok, _ := s.sniff(name, info) // Whoever reads the file reports a failure.
	isWACZ := kind == Bundle && namedAsContainer(name)
	return ok && (kind == Container || isWACZ)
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
		case depth < maxDepth && !isDebrisFolder(name):
			if s.holds(path.Join(dir, name), depth+1, test) {
				return true
			}
		}
	}
	return false
}
