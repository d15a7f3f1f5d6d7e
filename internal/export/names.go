package export

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"revenant/internal/scratch"
)

// endings lists the endings that suit a type, the usual one first. A static host, or a browser
// that opens a local file, has only the ending to tell the type by.
var endings = map[string][]string{
	htmlType: {".html", ".htm"}, xhtmlType: {".xhtml"}, cssType: {".css"}, svgType: {".svg"}, scriptType: {".js", ".mjs"},
	"text/plain": {".txt"}, "text/xml": {".xml"}, "application/xml": {".xml"}, "application/json": {".json"},
	"application/rss+xml": {".xml"}, "application/atom+xml": {".xml"}, "application/pdf": {".pdf"}, "application/zip": {".zip"},
	"image/gif": {".gif"}, "image/jpeg": {".jpg", ".jpeg"}, "image/png": {".png"}, "image/webp": {".webp"},
	"audio/midi": {".mid"}, "audio/mpeg": {".mp3"}, "video/mp4": {".mp4"}, "application/x-shockwave-flash": {".swf"},
}

// pageEndings are the endings of pages and server scripts. On another kind of file they do not
// tell its type, and some would make a host run it.
var pageEndings = strings.Fields(".html .htm .shtml .php .php3 .php4 .phtml .asp .aspx .jsp .cgi .pl .cfm .do")

// devices are the names that Windows reserves, with any ending.
var devices = strings.Fields(`CON PRN AUX NUL CONIN$ CONOUT$ COM0 COM1 COM2 COM3 COM4 COM5 COM6 COM7 COM8 COM9 COM¹ COM² COM³
	LPT0 LPT1 LPT2 LPT3 LPT4 LPT5 LPT6 LPT7 LPT8 LPT9 LPT¹ LPT² LPT³`)

// rules say what names may be. The zero value gives names that suit every disk.
type rules struct {
	keep          bool // add no endings, and change only what the disk refuses
	anyCharacter  bool // the disk accepts the names that Windows refuses
	caseSensitive bool
}

// limits returns the most bytes in one name, and in the folders of a path. Together they stay
// under Windows's 260, or with names kept under macOS's 1,024.
func (r rules) limits() (name, folders int) {
	if r.keep {
		return 255, 600
	}
	return 100, 130
}

// wanted returns the name that a place's file has if nothing else took it.
func (r rules) wanted(p place, mime string) string {
	leaf := cmp.Or(readable(p.leaf), "index.html")
	if p.leaf == "" && !r.keep && (p.query != "" || mime != htmlType) {
		leaf = "index"
	}
	name := leaf
	switch {
	case p.query == "":
	case r.keep && r.anyCharacter:
		name += "?" + readable(p.query)
	default:
		name += "-" + readable(p.query)
	}
	if !r.keep {
		name += missingEnding(name, path.Ext(leaf), mime, p.query != "")
	}
	return r.safe(name)
}

// missingEnding returns the ending that must be added to a name to show its type, or "".
// The URL's path ended in urlEnding, which a query may have pushed away from the end of the name.
func missingEnding(name, urlEnding, mime string, hasQuery bool) string {
	suited := endings[mime]
	nameEnding := strings.ToLower(path.Ext(name))
	urlTellsType := urlEnding != "" && !slices.Contains(pageEndings, strings.ToLower(urlEnding))
	switch {
	case slices.Contains(suited, nameEnding):
		return ""
	case walks[mime] != nil:
		return suited[0]
	case urlTellsType && hasQuery:
		return urlEnding
	case urlTellsType:
		return ""
	case suited != nil:
		return suited[0]
	case slices.Contains(pageEndings, nameEnding):
		return ".bin"
	}
	return ""
}

// safe turns text into a name that the disk accepts, and that cannot lead to another folder.
func (r rules) safe(text string) string {
	name := strings.Map(func(c rune) rune {
		refusedByWindows := !r.anyCharacter && strings.ContainsRune(`\<>:"|?*`, c)
		if c == '/' || unicode.IsControl(c) || c == utf8.RuneError || refusedByWindows {
			return '_'
		}
		return c
	}, text)
	if !r.anyCharacter || strings.Trim(name, ".") == "" {
		kept := strings.TrimRight(name, ". ")
		name = kept + strings.Repeat("_", len(name)-len(kept))
	}
	stem, _, _ := strings.Cut(name, ".")
	isDevice := !r.anyCharacter && slices.Contains(devices, strings.ToUpper(strings.TrimRight(stem, " ")))
	// Hosts hide names that start with a dot, or obey them. Git would run commands from a .git.
	if isDevice || name == "" || !r.keep && name[0] == '.' || strings.EqualFold(name, ".git") {
		name = "_" + name
	}
	if limit, _ := r.limits(); len(name) > limit {
		return r.withDigest(name, text)
	}
	return name
}

// withDigest makes a name distinct by adding a digest of seed, and shortens it to fit the limit.
func (r rules) withDigest(name, seed string) string {
	const longestEnding = 12
	ending := path.Ext(name)
	if len(ending) > longestEnding {
		ending = ""
	}
	sum := sha1.Sum([]byte(seed))
	stem := strings.TrimSuffix(name, ending)
	mark := fmt.Sprintf("-%x%s", sum[:4], ending)
	limit, _ := r.limits()
	return strings.ToValidUTF8(stem[:min(len(stem), limit-len(mark))], "") + mark
}

// fold returns the same text for all the names that the disk may treat as one file.
func (r rules) fold(name string) string {
	if r.caseSensitive {
		return name
	}
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
}

// A namer gives out the names in a site's folder, each only once. The names are paths with slashes.
type namer struct {
	rules
	tables *scratch.Sorter
}

// folderDigest stands in for the digest when a name belongs to a folder.
const folderDigest = "/"

// take claims a name for a folder, or for a file with a digest. If the wanted name is taken, it
// derives another from seed. Folders whose names fold to the same text share one name, and so do
// files that have the same name and content.
func (n *namer) take(folder, wanted, digest, seed string) (name string, shared bool, err error) {
	name = folder + wanted
	for {
		holder, holderDigest, err := n.holder(name)
		switch {
		case err != nil:
			return "", false, err
		case holder == "":
			return name, false, n.tables.Put(nameTable+n.fold(name), []byte(name+"\x00"+digest))
		case digest != "" && holderDigest == digest && (digest == folderDigest || holder == name):
			return holder, true, nil
		}
		name = folder + n.withDigest(wanted, seed)
		seed += "+"
	}
}

// holder returns the name that has been given out and folds to the same text as name, or "".
func (n *namer) holder(name string) (holder, digest string, err error) {
	value, _, err := n.tables.Get(nameTable + n.fold(name))
	holder, digest, _ = strings.Cut(value, "\x00")
	return holder, digest, err
}

// folder returns the folder of a place, which is empty or ends in a slash. The folders that would
// make the path too long are merged into one.
func (n *namer) folder(p place) (folder string, err error) {
	_, limit := n.limits()
	for i, step := range p.folders {
		name := n.safe(readable(step))
		tooLong := len(folder)+len(name) > limit
		if tooLong {
			name = n.withDigest("more", strings.Join(p.folders[i:], "/"))
		}
		folder, _, err = n.take(folder, name, folderDigest, name)
		if err != nil || tooLong {
			return folder + "/", err
		}
		folder += "/"
	}
	return folder, nil
}

// file names a place's file, and reports whether another place has the same one.
func (n *namer) file(p place, mime, digest string) (name string, shared bool, err error) {
	folder, err := n.folder(p)
	if err != nil {
		return "", false, err
	}
	return n.take(folder, n.wanted(p, mime), digest, p.key())
}

// linkEscapes corrects url.PathEscape. That leaves ":" and "&", which a browser would read as a scheme
// and as a character reference, and it escapes the slashes between folders.
var linkEscapes = strings.NewReplacer(":", "%3A", "&", "%26", "%2F", "/")

// asLink escapes a file's name for use in a link.
func asLink(name string) string { return linkEscapes.Replace(url.PathEscape(name)) }

// relative returns the link from one file to another. Both names are escaped, and start at the
// top of the site's folder.
func relative(from, to string) string {
	for {
		fromFolder, fromRest, deeper := strings.Cut(from, "/")
		toRest, shared := strings.CutPrefix(to, fromFolder+"/")
		if !deeper || !shared {
			return strings.Repeat("../", strings.Count(from, "/")) + to
		}
		from, to = fromRest, toRest
	}
}
