package urlkey

import (
	"path"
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

// Variants returns the addresses to try when url was not captured, best first. Each has a key of
// its own, and none has url's.
func Variants(url string) []Variant {
	asked := split(Normalize(url))
	if !asked.hasAuthority {
		return nil
	}
	asked.fragment = ""
	all := []Variant{{URL: asked.String()}}
	seen := map[string]bool{Key(url): true}
	for _, step := range []struct {
		reason string
		others func(parts) []parts
	}{
		{"charset", inOtherCharsets},
		{"index", withOtherIndexNames},
		{"query", withoutCacheBuster},
		{"alias", onEveryAlias},
	} {
		for _, from := range all {
			for _, p := range step.others(split(from.URL)) {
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

// inOtherCharsets spells a UTF-8 URL in each legacy charset that can hold it, and any other URL
// in UTF-8. A browser sends the path in UTF-8 and the query in the page's charset, so each may
// need the change without the other.
func inOtherCharsets(p parts) []parts {
	rawPath, rawQuery := Unescape(p.path), Unescape(p.query)
	if ascii.Valid(rawPath) && ascii.Valid(rawQuery) {
		return nil
	}
	var others []parts
	for _, charset := range legacyCharsets {
		for _, otherPath := range spellings(rawPath, charset) {
			for _, otherQuery := range spellings(rawQuery, charset) {
				if otherPath != rawPath || otherQuery != rawQuery {
					p.path, p.query = strings.ReplaceAll(escape(otherPath), "?", "%3f"), escape(otherQuery)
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

func withOtherIndexNames(p parts) []parts {
	directory, name := path.Split(p.path)
	switch {
	case slices.Contains(indexNames, lowerASCII(name)):
	case !strings.Contains(name, ".") || strings.HasPrefix(name, "~"):
		directory = strings.TrimSuffix(p.path, "/") + "/"
	default:
		return nil
	}
	p.path = directory
	others := []parts{p}
	for _, name := range indexNames {
		p.path = directory + name
		others = append(others, p)
	}
	return others
}

var (
	// staticExtensions are those of files that are the same whatever their query says.
	staticExtensions = strings.Fields(".css .js .mjs .gif .jpg .jpeg .png .webp .svg .ico .swf .woff .woff2 .ttf .otf .eot .mid .wav .mp3 .mp4")
	// versionArguments name a static file's version. On a page they may choose what it shows.
	versionArguments = strings.Fields("v ver version rev t ts time timestamp r build hash")
	// noiseArguments never choose what a page shows.
	noiseArguments = strings.Fields("_ cb cachebust cachebuster nocache rand random rnd fbclid gclid")
)

// WithoutCacheBuster returns url without the arguments that only defeat caches or track visitors.
func WithoutCacheBuster(url string) string {
	return withoutCacheBuster(split(url))[0].String()
}

func withoutCacheBuster(p parts) []parts {
	if p.query == "" {
		return []parts{p}
	}
	static := slices.Contains(staticExtensions, lowerASCII(path.Ext(p.path)))
	kept := slices.DeleteFunc(strings.Split(p.query[1:], "&"), func(argument string) bool {
		name, _, hasValue := strings.Cut(lowerASCII(argument), "=")
		return slices.Contains(noiseArguments, name) || strings.HasPrefix(name, "utm_") ||
			static && (!hasValue || slices.Contains(versionArguments, name)) ||
			!hasValue && isClockOrRandom(name)
	})
	p.query = ""
	if len(kept) > 0 {
		p.query = "?" + strings.Join(kept, "&")
	}
	return []parts{p}
}

// isClockOrRandom tells what scripts append from Date.now or Math.random.
func isClockOrRandom(argument string) bool {
	return len(argument) >= 10 && allOf(strings.TrimPrefix(argument, "0."), ascii.IsDigit)
}
