package evidence

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"revenant/index/urlkey"
	"revenant/internal/wayback"
)

var (
	hostName = regexp.MustCompile(`^(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]+$`)
	// placeholder matches the hosts that templates ask their users to replace, and those that exist on
	// one machine only.
	placeholder = regexp.MustCompile(`^(?:(?:your|my)-?(?:domain|site|website|company|url)(?:-?name)?|domain|website)\.[a-z.]+$|` +
		`\.(?:local|localhost|invalid|test|e-mail)$`)
	// copyHosts show other people's files, so a link to one says nothing about where those were served.
	copyHosts = strings.Fields(`web.archive.org archive.org github.com gitlab.com bitbucket.org
		raw.githubusercontent.com cdn.jsdelivr.net webcache.googleusercontent.com`)
	ooCities = regexp.MustCompile(`(?i)^https?://(?:www\.)?oocities\.(?:org|com)/`)
)

// FromOoCities returns the GeoCities URL of which a URL at OoCities is a copy. It returns any other URL
// as it is.
func FromOoCities(url string) (original string, isCopy bool) {
	host := ooCities.FindString(url)
	if host == "" {
		return url, false
	}
	return "http://www.geocities.com/" + url[len(host):], true
}

// splitWebURL cuts a URL, which may be wrapped in a web archive's, into the URL of its host's top and
// the path that follows that.
func splitWebURL(url string) (root, path string, ok bool) {
	if memento, wrapped := wayback.ParsePasted(url); wrapped {
		url = urlkey.Normalize(memento.URL)
	}
	parts := urlkey.Split(url)
	if !parts.HasServer() || (parts.Scheme != "http" && parts.Scheme != "https") {
		return "", "", false
	}
	host, port := parts.Server()
	host = strings.ToLower(host)
	if port != "" && port != "80" && port != "443" {
		host += ":" + port
	}
	return parts.Scheme + "://" + host + "/", strings.TrimPrefix(parts.Path, "/"), true
}

// addressKey folds the spellings of one URL: either scheme, www, letter case and escapes.
func addressKey(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	return strings.TrimPrefix(strings.ToLower(urlkey.Unescape(rest)), "www.")
}

// overlap reports whether one of two folders lies in the other. They are given by their addressKey.
func overlap(a, b string) bool {
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// isPossibleHome reports whether a site can have been published at a URL.
func isPossibleHome(url string) bool {
	host, _ := urlkey.Split(url).Server()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	}
	host = strings.TrimPrefix(host, "www.")
	return hostName.MatchString(host) && !placeholder.MatchString(host) && !slices.Contains(copyHosts, host)
}

// maxSteps bounds the work for one URL.
const maxSteps = 16

// match finds the longest end of a URL's path that names one of the files. It returns the URL that the
// folder would then have had.
func (s *Scale) match(url string) (folderURL, file string, ok bool) {
	root, path, ok := splitWebURL(url)
	if !ok {
		return "", "", false
	}
	return s.matchPath(root, path)
}

// matchPath is match for a URL that splitWebURL has cut.
func (s *Scale) matchPath(root, path string) (folderURL, file string, ok bool) {
	if strings.Count(path, "/") > maxSteps {
		return "", "", false
	}
	for rest, more := path, true; more; _, rest, more = strings.Cut(rest, "/") {
		if file, found := s.files.Find(urlkey.Unescape(rest)); found {
			return root + urlkey.Escape(strings.TrimSuffix(path, rest)), file, true
		}
	}
	return "", "", false
}

// folderAround returns the URL of the site's folder, given a URL in the folder that holds a page.
func folderAround(url, page string) (string, bool) {
	root, path, ok := splitWebURL(url)
	steps := strings.Split(path, "/")
	steps = steps[:len(steps)-1]
	folders := strings.Split(page, "/")
	folders = folders[:len(folders)-1]
	above := len(steps) - len(folders)
	isSame := func(step, folder string) bool { return strings.EqualFold(urlkey.Unescape(step), folder) }
	if !ok || above < 0 || !slices.EqualFunc(steps[above:], folders, isSame) {
		return "", false
	}
	for _, step := range steps[:above] {
		root += urlkey.Escape(step) + "/"
	}
	return root, true
}
