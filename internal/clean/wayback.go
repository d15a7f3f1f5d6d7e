package clean

import (
	"strings"

	"revenant/internal/ascii"
)

// Each rule here returns the length of the addition at the start of the window, or 0.

const (
	toolbarStart = "<!-- begin wayback toolbar insert -->"
	toolbarEnd   = "<!-- end wayback toolbar insert -->"
	includeStart = "<!-- start wayback rewrite js include -->"
	includeEnd   = "<!-- end wayback rewrite js include -->"
	wrapperName  = "_____wb$wombat$assign$function_____"
)

var (
	// injected lists the texts that mark a script or style sheet as added by the Wayback Machine,
	// wherever it stands.
	injected = []string{
		"//archive.org/includes/", "//web-static.archive.org/", "//web.archive.org/_static/", "//staticweb.archive.org/",
		"archive_analytics.values", "__wm.init(", "__wm.wombat(", "__wm.rw(", "var sWayBackCGI",
		"/_static/js/bundle-playback.js", "/_static/js/wombat.js", "/_static/css/banner-styles.css", "/_static/css/iconochive.css",
	}
	// suspect lists the texts that mark one as added only if the comment that ends the injected
	// block follows.
	suspect = []string{`"/_static/`, `"/static/js/analytics.js`, `"/static/js/wbhack.js`, `"/static/js/ait-client-rewrite.js`}

	archiveHosts = []string{
		"web.archive.org", "wayback.archive.org", "replay.web.archive.org", "classic-web.archive.org",
		"api.wayback.archive.org", "replay.waybackmachine.org",
	}
)

func waybackMarkup(in *window) int {
	if in.has(0, "<!--") {
		return waybackComment(in)
	}
	end := max(in.element(0, "script"), in.tag(0, "link"))
	if end == 0 {
		return 0
	}
	certain := in.holds(0, end, injected)
	if !certain && !in.holds(0, end, suspect) {
		return 0
	}
	if block := in.through(0, maxElement, includeEnd); block > 0 || !certain {
		return block
	}
	return end
}

func waybackComment(in *window) int {
	switch {
	case in.has(0, toolbarStart):
		return in.through(0, maxBlock, toolbarEnd)
	case in.has(0, includeStart):
		return in.through(0, maxElement, includeEnd)
	case in.has(0, includeEnd):
		return len(includeEnd)
	}
	return footer(in, 0, "<!--", "-->")
}

// footer returns the offset after a comment that starts at offset and gives the capture's date or
// the archive's timings. It returns 0 for any other comment.
func footer(in *window, offset int, opening, closing string) int {
	words := in.pastSpace(offset + len(opening))
	dated := in.has(words, "file archived on ") && ascii.IsDigit(in.at(words+len("file archived on ")))
	if !dated && !in.has(words, "playback timings (ms)") {
		return 0
	}
	return in.through(offset, offset+maxElement, closing)
}

// opensURL reports whether a URL can start after c: in an attribute, a srcset, a string or url().
func opensURL(c byte) bool { return strings.IndexByte("\"'(=, \t\r\n;", c) >= 0 }

// waybackPrefix matches [[scheme:]//host]/web/<14 digits>[flag]/ where an absolute URL follows.
// In a script its slashes may be escaped.
func waybackPrefix(in *window) int {
	at := in.past(0, "https:", "http:")
	if host := in.past(at, "//", `\/\/`); host > at {
		at = in.past(host, archiveHosts...)
		if at == host {
			return 0
		}
		at = in.past(at, ":80", ":443")
	} else if at > 0 {
		return 0
	}
	date := in.past(at, "/web/", `\/web\/`, "/memento/")
	if date == at && at > 0 {
		date = in.past(at, "/")
	}
	if date == at {
		return 0
	}
	for at = date; at < date+14; at++ {
		if !ascii.IsDigit(in.at(at)) {
			return 0
		}
	}
	at = in.past(at, "im_", "js_", "cs_", "if_", "fw_", "oe_", "id_", "mp_", "fr_")
	original := in.past(at, "/", `\/`)
	if original == at || in.past(original, "http:", "https:", "ftp:", "mailto:", "//") == original {
		return 0
	}
	return original - restoreSlash(in, original)
}

// restoreSlash repairs a URL such as http:/host at offset, where a server or a tool merged two
// slashes into one. It makes room by moving the scheme back over the prefix that is about to be
// dropped, and returns how far it moved.
func restoreSlash(in *window, offset int) int {
	slash := in.past(offset, "http:", "https:", "ftp:")
	host := in.past(slash, "/", `\/`)
	if slash == offset || host == slash || in.past(host, "/", `\/`) > host {
		return 0
	}
	copy(in.ahead[offset-(host-slash):], in.ahead[offset:host])
	return host - slash
}

// stubSuffix matches what the archive of about 2007 added to the host in a page's base URL.
func stubSuffix(in *window) int { return in.past(0, ".wstub.archive.org") }

// strayHeader matches the Content-Type line that Warrick can leave at the top of a file,
// with the blank lines after it.
func strayHeader(in *window) int {
	name := in.pastSpace(0)
	at := in.past(name, "content-type: text/", "content-type: application/")
	if at == name {
		return 0
	}
	for limit := at + 100; in.at(at) != '\n' && in.at(at) != '\r'; at++ {
		if c := in.at(at); at == limit || c == 0 || c == '<' || c == '{' {
			return 0
		}
	}
	for limit := at + maxSpace; at < limit && (in.at(at) == '\n' || in.at(at) == '\r'); {
		at++
	}
	return at
}

// wrapperOpening matches the declarations that the archive puts before a script, which open
// a block around it.
func wrapperOpening(in *window) int {
	if !in.has(in.pastSpace(0), "var "+wrapperName) {
		return 0
	}
	end := in.through(0, maxElement, wrapperName+`("opener");`)
	if end == 0 {
		return 0
	}
	for range 2 {
		end = in.past(end, "\r\n", "\n")
	}
	return end
}

// closesWrapper reports whether the brace at the start is the last thing in the script.
func closesWrapper(in *window) bool {
	next := in.pastSpace(1)
	atEnd := !in.fill(next + 1)
	return atEnd || in.has(next, "/*") && footer(in, next, "/*", "*/") > 0
}
