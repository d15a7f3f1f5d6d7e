package folder

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"revenant/index/charset"
	"revenant/internal/ascii"
)

const indexName = "index.html"

// A shelf turns the names in one folder into URLs. What a name stands for can depend on its
// neighbours.
type shelf struct {
	tree   *tree
	dir    string
	place  place
	url    string // the folder's, ending in a slash
	spelt  string // the folder's URL as a relative link to it spells it
	habits habits
	mirror bool // a tool, not the author, named the files
	wget   bool // that tool is taken for wget
	plus   bool // that tool turned + into a space

	batch   batch
	index   string          // the file that answers for the folder
	backups map[string]bool // names that end in "orig"
	taken   map[string]bool // URLs given so far that are not simply a file's name
}

func (w *walker) newShelf(dir string, first batch, inherited habits) *shelf {
	site := w.site
	s := &shelf{
		tree: site.tree, dir: dir, place: site.locate(under(site.top, dir)), habits: inherited,
		mirror: site.layout != plainLayout, wget: site.layout == wgetLayout, plus: site.layout == downloaderLayout,
	}
	s.url = s.place.url()
	s.spelt = s.url
	if site.layout == warrick2Layout && dir != site.top {
		s.spelt = site.base + escapeName(under(site.top, dir)) + "/"
	}
	entries := slices.Values(first.entries)
	if !first.whole {
		entries = site.tree.entries(dir)
	}
	for entry := range entries {
		s.study(entry)
	}
	return s
}

func (s *shelf) study(entry fs.DirEntry) {
	if entry.IsDir() {
		return
	}
	name := entry.Name()
	s.habits.learn(name)
	if isIndexName(name) && (s.index == "" || indexRank(name) < indexRank(s.index)) {
		s.index = name
	}
	if strings.HasSuffix(name, backupEnding) && entry.Type().IsRegular() {
		if s.backups == nil {
			s.backups = map[string]bool{}
		}
		s.backups[name] = true
	}
}

func (s *shelf) turnTo(b batch) { s.batch, s.taken = b, nil }

// has reports whether the folder holds a name. Only in a huge folder does that cost a stat.
func (s *shelf) has(name string) bool {
	if ok := s.batch.has(name); ok || s.batch.whole {
		return ok
	}
	_, ok := s.tree.kindOf(path.Join(s.dir, name))
	return ok
}

func (s *shelf) isDebris(name string) bool {
	return isDebris(name) || s.mirror && s.index != "" && isListingCopy(name)
}

// literal returns the URL that a relative link to the file, as it is named, leads to.
func (s *shelf) literal(name string) string { return s.spelt + escapeName(name) }

// address returns the URL that a file was served at, others that links may use, and its type.
// backup says that wget kept the file's original bytes.
func (s *shelf) address(name string, backup bool) (address string, aliases []string, mime string) {
	if strings.Contains(s.place.rest, "?") {
		return s.addressInQuery(name)
	}
	file, query := splitQuery(name)
	mime = typeByName(name)
	saved := joinQuery(file, query)
	file, query = s.unadjust(name, file, query, backup)
	if file == indexName {
		aliases = append(aliases, s.url+joinQuery(file, query))
		file = ""
	}
	address = s.url + joinQuery(file, query)
	own := s.url + escapeName(name)
	if address != own && !s.claim(name, address, file, query) {
		address, aliases = own, nil
	}
	if address == own && s.isShadowed(name, own) {
		address = s.url + escapeName(strings.ReplaceAll(name, "%", "%25"))
	}
	aliases = append(aliases, s.url+saved, s.literal(name))
	return address, s.otherSpellings(name, address, aliases), mime
}

// claim gives a file a URL that differs from its name, unless another file has a better right.
func (s *shelf) claim(name, address, file, query string) bool {
	rightful := file
	if query != "" {
		rightful += "?" + query
	}
	return (rightful == name || rightful == "" || !s.has(rightful)) && s.take(address)
}

func (s *shelf) take(address string) bool {
	if s.taken == nil {
		s.taken = map[string]bool{}
	}
	free := !s.taken[address]
	s.taken[address] = true
	return free
}

// isShadowed reports whether a name holds escapes that spell a neighbour's name or URL.
func (s *shelf) isShadowed(name, address string) bool {
	plain := unescape(name)
	return plain != name && (!strings.Contains(plain, "/") && s.has(plain) || !s.take(address))
}

// addressInQuery deals with a query that held slashes, or gained /index.html, and so became folders.
func (s *shelf) addressInQuery(name string) (address string, aliases []string, mime string) {
	file, query, _ := strings.Cut(s.place.rest+name, "?")
	whole := s.place.base + joinQuery(file, query)
	address = strings.TrimSuffix(whole, "/"+indexName)
	aliases = s.otherSpellings(name, address, []string{whole, address + "/", s.literal(name)})
	return address, aliases, typeByName(name)
}

func (s *shelf) otherSpellings(name, address string, aliases []string) []string {
	if name == s.index && name != indexName {
		aliases = append(aliases, s.url)
	}
	if stem, ok := s.mayBeAdjusted(name); ok {
		aliases = append(aliases, s.url+stem)
	}
	if strings.Contains(address, "%20") && (s.plus || strings.Contains(address, "?")) {
		aliases = append(aliases, strings.ReplaceAll(address, "%20", "+"))
	}
	// Links are mostly in UTF-8 and composed, however the disk holds the name.
	if whole := s.place.rest + name; !ascii.Valid(whole) {
		steps := strings.Split(whole, "/")
		for i, step := range steps {
			steps[i] = norm.NFC.String(charset.Name(step))
		}
		if text := strings.Join(steps, "/"); text != whole {
			aliases = append(aliases, s.place.base+escapeName(text))
			if name == indexName {
				aliases = append(aliases, s.place.base+escapeName(strings.TrimSuffix(text, indexName)))
			}
		}
	}
	return aliases
}
