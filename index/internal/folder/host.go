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

	"revenant/index/charset"
	"revenant/index/urlkey"
)

// hostFolder is a host with a port in any of the tools' spellings.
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
	country := len(ending) == 2 && !slices.Contains(fileEndings, ending) || strings.HasPrefix(ending, "xn--")
	if country || hasPort || strings.HasPrefix(host, "www.") || strings.Count(host, ".") > 1 || stamped || above == downloaderFolder {
		return true
	}
	index := bytes.ToLower(s.tree.head(path.Join(dir, indexName), 64<<10))
	return bytes.Contains(index, []byte("//"+host)) || bytes.Contains(index, []byte("//www."+host))
}

// testHost makes a host in the reserved .test domain from a folder's name.
func testHost(name string) string {
	var labels []string
	for label := range strings.SplitSeq(strings.ToLower(charset.Name(name)), ".") {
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
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || strings.ContainsAny(address, "?#") {
		return "", fmt.Errorf("the base URL %q is not the address of a folder, such as http://example.org/~kim/", typed)
	}
	dir := u.EscapedPath()
	if isIndexName(path.Base(dir)) {
		dir, _ = path.Split(dir)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimSuffix(dir, "/") + "/", nil
}

// splitURL cuts an absolute URL, as a log spells it, after its host.
func splitURL(address string) (scheme, host, rest string) {
	scheme, after, _ := strings.Cut(address, "://")
	end := strings.IndexAny(after, "/?#")
	if end < 0 {
		end = len(after)
	}
	return strings.ToLower(scheme), strings.ToLower(after[:end]), strings.TrimPrefix(after[end:], "/")
}

func isURL(text string) bool {
	scheme, host, _ := splitURL(text)
	return host != "" && (scheme == "http" || scheme == "https" || scheme == "ftp")
}

// rootOf returns the URL of the top of a URL's host.
func rootOf(address string) string {
	scheme, host, _ := splitURL(address)
	return scheme + "://" + host + "/"
}
