package folder

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"revenant/internal/ascii"
	"revenant/internal/charset"
	"revenant/internal/source/screen"
)

const indexName = "index.html"

// A urlNamer turns the names in one folder into URLs. What a name stands for can depend on its
// neighbours.
type urlNamer struct {
	tree    *tree
	dir     string
	folder  folderAddress
	url     string // url is the folder's URL, ending in a slash.
	linkURL string // linkURL is the folder's URL as a relative link to it spells it.
	habits  wgetHabits

	toolNamed   bool // A tool named the files, and not their author.
	wget        bool // That tool is taken to be wget.
	plusAsSpace bool // That tool turned + into a space.

	batch     batch
	index     string               // index is the file that a server would send for the folder.
	rules     []string             // rules are the names of the folder's .htaccess files.
	uploadLog string               // uploadLog is the name of the folder's WS_FTP.LOG,
	uploads   map[string]time.Time // and uploads has its times.
	backups   map[string]bool      // backups has the names that end in "orig".
	taken     map[string]bool      // taken has the URLs given so far that are not simply a file's name.
}

// newURLNamer prepares to name the files of a folder, of whose entries first is the first batch.
func (w *walker) newURLNamer(dir string, first batch, inherited wgetHabits) *urlNamer {
	site := w.site
	n := &urlNamer{
		tree: site.tree, dir: dir, folder: site.locate(under(site.top, dir)), habits: inherited,
		toolNamed:   site.layout != plainLayout && site.layout != documentRootLayout,
		wget:        site.layout == wgetLayout,
		plusAsSpace: site.layout == downloaderLayout,
	}
	n.url = n.folder.url()
	n.linkURL = n.url
	if site.layout == warrick2Layout && dir != site.top {
		n.linkURL = site.base + escapeName(under(site.top, dir)) + "/"
	}
	entries := slices.Values(first.entries)
	if !first.whole {
		entries = site.tree.entries(dir)
	}
	for entry := range entries {
		n.learn(entry)
	}
	n.uploads = w.uploadTimes(n)
	return n
}

// learn takes in what one entry shows about the folder: its index page, its rules, and wget's backups and
// habits.
func (n *urlNamer) learn(entry fs.DirEntry) {
	if entry.IsDir() {
		return
	}
	name := entry.Name()
	n.habits.learn(name)
	if isIndexName(name) && (n.index == "" || n.isBetterIndex(name)) {
		n.index = name
	}
	if strings.EqualFold(name, uploadLogName) && entry.Type().IsRegular() {
		n.uploadLog = name
	}
	if screen.IsRulesName(name) {
		n.rules = append(n.rules, name)
	}
	if strings.HasSuffix(name, backupEnding) && entry.Type().IsRegular() {
		if n.backups == nil {
			n.backups = map[string]bool{}
		}
		n.backups[name] = true
	}
}

// isBetterIndex reports whether name is a better index page than the one found so far. A page is better than a
// script, which may be source and so private.
func (n *urlNamer) isBetterIndex(name string) bool {
	if isScriptPage(name) != isScriptPage(n.index) {
		return isScriptPage(n.index)
	}
	return indexRank(name) < indexRank(n.index)
}

// startBatch moves on to the next batch of the folder's entries.
func (n *urlNamer) startBatch(b batch) {
	n.batch = b
	n.taken = nil
}

// has reports whether the folder holds a name. Only in a huge folder does that cost a stat.
func (n *urlNamer) has(name string) bool {
	if ok := n.batch.has(name); ok || n.batch.whole {
		return ok
	}
	_, ok := n.tree.kindOf(path.Join(n.dir, name))
	return ok
}

func (n *urlNamer) isDebris(name string) bool {
	return isDebris(name) || (n.toolNamed && n.index != "" && isListingCopy(name))
}

// literal returns the URL that a relative link to the file, as it is named, leads to.
func (n *urlNamer) literal(name string) string { return n.linkURL + escapeName(name) }

// address returns the URL that a file was served at, others that links may use, and its type.
// backup says that wget kept the file's original bytes.
func (n *urlNamer) address(name string, backup bool) (address string, aliases []string, mime string) {
	if strings.Contains(n.folder.rest, "?") {
		return n.addressInQuery(name)
	}
	file, query := splitQuery(name)
	mime = typeByName(name)
	saved := joinQuery(file, query)
	file, query = n.unadjust(name, file, query, backup)
	if file == indexName {
		aliases = append(aliases, n.url+joinQuery(file, query))
		file = ""
	}
	address = n.url + joinQuery(file, query)
	own := n.url + escapeName(name)
	if address != own && !n.claim(name, address, file, query) {
		address = own
		aliases = nil
	}
	if address == own && n.isShadowed(name, own) {
		address = n.url + escapeName(strings.ReplaceAll(name, "%", "%25"))
	}
	aliases = append(aliases, n.url+saved, n.literal(name))
	return address, n.otherSpellings(name, address, aliases), mime
}

// claim reserves for a file a URL that differs from its name. It fails if a neighbour is named exactly as that
// URL is, or has already taken it.
func (n *urlNamer) claim(name, address, file, query string) bool {
	rightful := file
	if query != "" {
		rightful += "?" + query
	}
	belongsToAnother := rightful != name && rightful != "" && n.has(rightful)
	return !belongsToAnother && n.take(address)
}

// take reserves a URL, and reports whether it was free.
func (n *urlNamer) take(address string) bool {
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	free := !n.taken[address]
	n.taken[address] = true
	return free
}

// isShadowed reports whether a name holds escapes that spell a neighbour's name or URL.
func (n *urlNamer) isShadowed(name, address string) bool {
	plain := unescape(name)
	if plain == name {
		return false
	}
	spellsNeighbour := !strings.Contains(plain, "/") && n.has(plain)
	return spellsNeighbour || !n.take(address)
}

// addressInQuery is address for a file whose folder is part of a query. A tool makes such folders when a query
// has slashes in it, or when it adds /index.html to one.
func (n *urlNamer) addressInQuery(name string) (address string, aliases []string, mime string) {
	file, query, _ := strings.Cut(n.folder.rest+name, "?")
	whole := n.folder.base + joinQuery(file, query)
	address = strings.TrimSuffix(whole, "/"+indexName)
	aliases = n.otherSpellings(name, address, []string{whole, address + "/", n.literal(name)})
	return address, aliases, typeByName(name)
}

// otherSpellings adds to aliases the other ways in which a link may spell the file's URL.
func (n *urlNamer) otherSpellings(name, address string, aliases []string) []string {
	if name == n.index && name != indexName {
		aliases = append(aliases, n.url)
	}
	if stem, ok := n.mayBeAdjusted(name); ok {
		aliases = append(aliases, n.url+stem)
	}
	if strings.Contains(address, "%20") && (n.plusAsSpace || strings.Contains(address, "?")) {
		aliases = append(aliases, strings.ReplaceAll(address, "%20", "+"))
	}
	// Links are mostly in UTF-8 and composed, however the disk holds the name.
	if whole := n.folder.rest + name; !ascii.Valid(whole) {
		steps := strings.Split(whole, "/")
		for i, step := range steps {
			steps[i] = norm.NFC.String(charset.DecodeName(step))
		}
		if text := strings.Join(steps, "/"); text != whole {
			aliases = append(aliases, n.folder.base+escapeName(text))
			if name == indexName {
				aliases = append(aliases, n.folder.base+escapeName(strings.TrimSuffix(text, indexName)))
			}
		}
	}
	return aliases
}
