package folder

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"revenant/index/urlkey"
	"revenant/internal/charset"
)

// hostFolder matches a folder's name that is a host, with or without a port in any of the tools' spellings.
var hostFolder = regexp.MustCompile(`^((?:[\pL\pN_-]+\.)*[\pL\pN-]+?)(?:(?:[:+_]|%3a)([0-9]{2,5}))?$`)

var (
	// plainEndings are top-level domains, besides the countries', that seldom end another name.
	plainEndings = strings.Fields(`com org net edu gov mil int info biz name mobi museum aero coop asia xyz
		example invalid localhost onion`)
	// fileEndings are countries' domains that more often end a file's or a project's name.
	fileEndings = strings.Fields("md sh py so ps bz gz mo")
)

// hostOf returns the host, with any port, that a folder is named after. Many ordinary names end
// in a top-level domain (my.site, photos.zip), so those need a second sign.
func (s *surveyor) hostOf(dir string) (string, bool) {
	name := strings.ToLower(s.tree.nameOf(dir))
	if !strings.Contains(name, ".") && !strings.HasPrefix(name, "localhost") {
		return "", false
	}
	parts := hostFolder.FindStringSubmatch(name)
	if parts == nil {
		return "", false
	}
	host, port := parts[1], parts[2]
	if punycode, err := idna.Punycode.ToASCII(host); err == nil {
		host = punycode
	}
	if !s.isHost(dir, host, port != "") {
		return "", false
	}
	if port != "" && port != "80" {
		host += ":" + port
	}
	return host, true
}

// isHost decides whether a folder's name, which has the form of a host, really is one.
func (s *surveyor) isHost(dir, host string, hasPort bool) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	ending := host[strings.LastIndexByte(host, '.')+1:]
	if slices.Contains(plainEndings, ending) || ending == "test" {
		return ending != host || hasPort
	}
	if _, listed := publicsuffix.PublicSuffix("a." + ending); !listed {
		return false
	}
	above := path.Base(path.Dir(dir))
	_, stamped := stampTime(above)
	isCountry := len(ending) == 2 && !slices.Contains(fileEndings, ending)
	isInternational := strings.HasPrefix(ending, "xn--")
	looksLikeHost := hasPort || strings.HasPrefix(host, "www.") || strings.Count(host, ".") > 1
	isDownloaded := stamped || above == downloaderFolder
	if isCountry || isInternational || looksLikeHost || isDownloaded || s.isInHTTrackProject(dir) {
		return true
	}
	index := bytes.ToLower(s.tree.head(path.Join(dir, indexName), 64<<10))
	return bytes.Contains(index, []byte("//"+host)) || bytes.Contains(index, []byte("//www."+host))
}

func (s *surveyor) isInHTTrackProject(dir string) bool {
	project := path.Dir(dir)
	return s.tree.isFile(path.Join(project, "hts-log.txt")) || s.tree.isDir(path.Join(project, "hts-cache"))
}

// testHost makes a host in the reserved .test domain from a folder's name.
func testHost(name string) string {
	var labels []string
	for label := range strings.SplitSeq(strings.ToLower(charset.DecodeName(name)), ".") {
		label = strings.Trim(notInHost.ReplaceAllString(label, "-"), "-")
		punycode, err := idna.Lookup.ToASCII(label)
		switch {
		case label == "":
		case err != nil || len(punycode) > 63:
			labels = append(labels, fmt.Sprintf("site-%08x", crc32.ChecksumIEEE([]byte(label))))
		default:
			labels = append(labels, punycode)
		}
	}
	if len(labels) == 0 {
		return "site.test"
	}
	return strings.Join(labels, ".") + ".test"
}

var notInHost = regexp.MustCompile(`[^\pL\pN\pM]+`)

// folderURL checks a base URL and ends it with a slash.
func folderURL(typed string) (string, error) {
	address := urlkey.Normalize(typed)
	u, err := url.Parse(address)
	isWeb := err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || strings.ContainsAny(address, "?#") {
		return "", fmt.Errorf("the base URL %q is not the address of a folder, such as http://example.org/~kim/", typed)
	}
	dir := u.EscapedPath()
	if isIndexName(path.Base(dir)) {
		dir, _ = path.Split(dir)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimSuffix(dir, "/") + "/", nil
}

func isURL(text string) bool {
	return urlkey.Split(text).HasServer()
}

// loggedHost returns a URL's host in lower case. Any port stays as it was written, since tools name folders after it.
func loggedHost(address string) string {
	return strings.ToLower(urlkey.Split(address).Authority)
}

// afterHost returns all that follows a URL's host, without the first slash.
func afterHost(address string) string {
	parts := urlkey.Split(address)
	return strings.TrimPrefix(parts.Path, "/") + parts.Query + parts.Fragment
}

// rootOf returns the URL of the top of a URL's host.
func rootOf(address string) string {
	return urlkey.Split(address).Scheme + "://" + loggedHost(address) + "/"
}
