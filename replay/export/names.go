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

// endings lists the endings that suit a type, the usual one first. A browser that reads a disk,
// like a static host, knows a file's type by nothing else.
var endings = map[string][]string{
	htmlType: {".html", ".htm"}, xhtmlType: {".xhtml"}, cssType: {".css"}, svgType: {".svg"}, scriptType: {".js", ".mjs"},
	"text/plain": {".txt"}, "text/xml": {".xml"}, "application/xml": {".xml"}, "application/json": {".json"},
	"application/rss+xml": {".xml"}, "application/atom+xml": {".xml"}, "application/pdf": {".pdf"}, "application/zip": {".zip"},
	"image/gif": {".gif"}, "image/jpeg": {".jpg", ".jpeg"}, "image/png": {".png"}, "image/webp": {".webp"},
	"audio/midi": {".mid"}, "audio/mpeg": {".mp3"}, "video/mp4": {".mp4"}, "application/x-shockwave-flash": {".swf"},
}

// pageEndings say nothing of a file that is not a page, and some would make a host run it.
var pageEndings = strings.Fields(".html .htm .shtml .php .php3 .php4 .phtml .asp .aspx .jsp .cgi .pl .cfm .do")

var devices = strings.Fields(`CON PRN AUX NUL CONIN$ CONOUT$ COM0 COM1 COM2 COM3 COM4 COM5 COM6 COM7 COM8 COM9 COM¹ COM² COM³
	LPT0 LPT1 LPT2 LPT3 LPT4 LPT5 LPT6 LPT7 LPT8 LPT9 LPT¹ LPT² LPT³`)

// rules say what names may be. The zero value gives names that suit every disk.
type rules struct {
	keep          bool // add no endings, and change only what the disk refuses
	anyCharacter  bool // the disk takes what Windows does not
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

// missingEnding returns what must be added to a name whose URL had the given ending.
func missingEnding(name, had, mime string, hasQuery bool) string {
	suited, has := endings[mime], strings.ToLower(path.Ext(name))
	telling := had != "" && !slices.Contains(pageEndings, strings.ToLower(had))
	switch {
	case slices.Contains(suited, has):
		return ""
	case walks[mime] != nil:
		return suited[0]
	case telling && hasQuery:
		return had
	case telling:
		return ""
	case suited != nil:
		return suited[0]
	case slices.Contains(pageEndings, has):
		return ".bin"
	}
	return ""
}

// safe makes text one name, which cannot lead to another folder.
func (r rules) safe(text string) string {
	name := strings.Map(func(c rune) rune {
		if c == '/' || unicode.IsControl(c) || c == utf8.RuneError || !r.anyCharacter && strings.ContainsRune(`\<>:"|?*`, c) {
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
		return r.marked(name, text)
	}
	return name
}

// marked sets a name apart by a digest of seed, and cuts it to fit.
func (r rules) marked(name, seed string) string {
	const longestEnding = 12
	ending := path.Ext(name)
	if len(ending) > longestEnding {
		ending = ""
	}
	sum := sha1.Sum([]byte(seed))
	stem, mark := strings.TrimSuffix(name, ending), fmt.Sprintf("-%x%s", sum[:4], ending)
	limit, _ := r.limits()
	return strings.ToValidUTF8(stem[:min(len(stem), limit-len(mark))], "") + mark
}

// fold gives one text for the names that a disk may take for the same.
func (r rules) fold(name string) string {
	if r.caseSensitive {
		return name
	}
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
}

// A namer gives out the names in a site's folder, each once. They have slashes.
type namer struct {
	rules
	tables *scratch.Sorter
}

const isFolder = "/" // in place of a digest

// take claims a name for a folder, or for a file with a digest. Folders whose names fold together
// are one, as are files with the same name and content.
func (n *namer) take(folder, wanted, digest, seed string) (name string, shared bool, err error) {
	for name = folder + wanted; ; name, seed = folder+n.marked(wanted, seed), seed+"+" {
		holder, holderDigest, err := n.holder(name)
		switch {
		case err != nil:
			return "", false, err
		case holder == "":
			return name, false, n.tables.Put(nameTable+n.fold(name), []byte(name+"\x00"+digest))
		case digest != "" && holderDigest == digest && (digest == isFolder || holder == name):
			return holder, true, nil
		}
	}
}

// holder returns the name that was given out in place of any that folds like it, or "".
func (n *namer) holder(name string) (holder, digest string, err error) {
	value, _, err := n.tables.Get(nameTable + n.fold(name))
	holder, digest, _ = strings.Cut(value, "\x00")
	return holder, digest, err
}

// folder returns the folder of a place: empty, or ending in a slash. Those that would make a path
// too long become one.
func (n *namer) folder(p place) (folder string, err error) {
	_, limit := n.limits()
	for i, step := range p.folders {
		name := n.safe(readable(step))
		tooLong := len(folder)+len(name) > limit
		if tooLong {
			name = n.marked("more", strings.Join(p.folders[i:], "/"))
		}
		if folder, _, err = n.take(folder, name, isFolder, name); err != nil || tooLong {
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

// PathEscape leaves these, which would read as a scheme and as a character reference.
var linkEscapes = strings.NewReplacer(":", "%3A", "&", "%26", "%2F", "/")

// asLink escapes a name.
func asLink(name string) string { return linkEscapes.Replace(url.PathEscape(name)) }

// relative returns the way from one file to another, both escaped and named from the top.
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
