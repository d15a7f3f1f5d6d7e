package urlkey

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"revenant/internal/ascii"
)

// A Variant is another address that may hold a page.
type Variant struct {
	URL string
	// Reason names what was changed: "charset", "index", "query" or "alias", or several of them
	// joined by "+".
	Reason string
}

// Variants returns the URLs to try when url was not captured, best first. Their keys differ from
// each other and from the key of url.
func Variants(url string) []Variant {
	asked := Split(Normalize(url))
	if !asked.HasAuthority {
		return nil
	}
	asked.Fragment = ""
	all := []Variant{{URL: asked.String()}}
	seen := map[string]bool{Key(url): true}
	for _, step := range []struct {
		reason string
		others func(Parts) []Parts
	}{
		{"charset", inOtherCharsets},
		{"index", withOtherIndexNames},
		{"query", withoutCacheBuster},
		{"alias", onLikelyAliases},
	} {
		for _, from := range all {
			for _, p := range step.others(Split(from.URL)) {
				other := p.String()
				if key := Key(other); !seen[key] {
					seen[key] = true
					all = append(all, Variant{other, strings.TrimPrefix(from.Reason+"+"+step.reason, "+")})
				}
			}
		}
	}
	return all[1:]
}

var legacyCharsets = []encoding.Encoding{
	japanese.ShiftJIS, japanese.EUCJP, charmap.Windows1252, charmap.Windows1251, charmap.ISO8859_2,
	korean.EUCKR, simplifiedchinese.GBK, traditionalchinese.Big5,
}

// inOtherCharsets returns a UTF-8 URL spelled in each legacy charset that can represent it, and any
// other URL converted from each legacy charset to UTF-8. A browser sends the path in UTF-8 and the
// query in the page's charset, so either one may need converting without the other.
func inOtherCharsets(p Parts) []Parts {
	rawPath, rawQuery := Unescape(p.Path), Unescape(p.Query)
	if ascii.Valid(rawPath) && ascii.Valid(rawQuery) {
		return nil
	}
	var others []Parts
	for _, charset := range legacyCharsets {
		for _, otherPath := range spellings(rawPath, charset) {
			for _, otherQuery := range spellings(rawQuery, charset) {
				if otherPath != rawPath || otherQuery != rawQuery {
					p.Path = strings.ReplaceAll(escape(otherPath), "?", "%3f")
					p.Query = escape(otherQuery)
					others = append(others, p)
				}
			}
		}
	}
	return others
}

// spellings returns text, and also its conversion to or from charset if that loses nothing.
func spellings(text string, charset encoding.Encoding) []string {
	convert := charset.NewDecoder().String
	if utf8.ValidString(text) {
		convert = charset.NewEncoder().String
	}
	other, err := convert(text)
	if err != nil || other == text || strings.Contains(other, string(utf8.RuneError)) {
		return []string{text}
	}
	return []string{text, other}
}

// withOtherIndexNames returns, for a directory or its index file, the directory and each usual
// index file in it.
func withOtherIndexNames(p Parts) []Parts {
	directory, name := path.Split(p.Path)
	switch {
	case isIndexName(name):
	case !strings.Contains(name, ".") || strings.HasPrefix(name, "~"):
		directory = strings.TrimSuffix(p.Path, "/") + "/"
	default:
		return nil
	}
	p.Path = directory
	others := []Parts{p}
	for _, name := range indexNames {
		p.Path = directory + name
		others = append(others, p)
	}
	return others
}

var (
	// staticExtensions are those of files that are the same whatever their query says.
	staticExtensions = strings.Fields(".css .js .mjs .gif .jpg .jpeg .png .webp .svg .ico " +
		".swf .woff .woff2 .ttf .otf .eot .mid .wav .mp3 .mp4")
	// versionArguments name a static file's version. On a page they may choose what it shows.
	versionArguments = strings.Fields("v ver version rev t ts time timestamp r build hash")
	// noiseArguments never choose what a page shows.
	noiseArguments = strings.Fields("_ cachebust cachebuster nocache fbclid gclid")
	// randomArguments mostly hold a random number. With a word, they name a function or a choice.
	randomArguments = strings.Fields("cb rand random rnd")
	word            = regexp.MustCompile(`^[a-z_$][a-z_$.]*\d{0,3}$`)
)

// IsWord reports whether a value in lower case reads as a name, such as "show_cart" or "reply2".
func IsWord(value string) bool { return word.MatchString(value) }

// IsCacheBuster reports whether an argument in the query of a path is one of those that only defeat
// caches or track visitors.
func IsCacheBuster(urlPath, argument string) bool {
	name, value, hasValue := strings.Cut(lowerASCII(argument), "=")
	if slices.Contains(noiseArguments, name) || strings.HasPrefix(name, "utm_") {
		return true
	}
	isRandom := slices.Contains(randomArguments, name)
	if isRandom && !IsWord(value) {
		return true
	}
	mayBeVersion := !hasValue || isRandom || slices.Contains(versionArguments, name)
	return mayBeVersion && slices.Contains(staticExtensions, lowerASCII(path.Ext(urlPath)))
}

func withoutCacheBuster(p Parts) []Parts {
	if p.Query == "" {
		return []Parts{p}
	}
	kept := slices.DeleteFunc(strings.Split(p.Query[1:], "&"), func(argument string) bool { return IsCacheBuster(p.Path, argument) })
	p.Query = ""
	if len(kept) > 0 {
		p.Query = "?" + strings.Join(kept, "&")
	}
	return []Parts{p}
}

// indexNames are the files that servers gave for a directory, the likeliest first.
var indexNames = []string{"index.html", "index.htm", "index.shtml", "index.php", "default.htm", "default.asp"}
