package evidence

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"revenant/index/urlkey"
)

// A Transfer is a row of WS_FTP.LOG.
type Transfer struct {
	Time   time.Time // Time is in the uploader's own zone, which the log does not give.
	Upload bool
	Host   string // Host may also be the name that the user gave to the connection.
	Folder string // Folder is the one on the server.
	Name   string // Name is that of the file beside the log.
}

// transferRow matches a date, a time, the mode, a local path, an arrow, a host, and the remote folder and name.
var transferRow = regexp.MustCompile(`^\s*(\d{2,4})[./-](\d\d?)[./-](\d\d?)[\s,;T]+(\d\d?):(\d\d)(?::\d\d)?[\s,;]+[A-Za-z][\s,;]+` +
	`(.+?)[\s,;]+(-->|<--)[\s,;]+(.*?)[\s,;]+([/\\~]\S*.*?|\S*)[\s,;]*$`)

// ParseTransfer reads a line of WS_FTP.LOG.
func ParseTransfer(line string) (Transfer, bool) {
	parts := transferRow.FindStringSubmatch(strings.ReplaceAll(line, `"`, ""))
	if parts == nil {
		return Transfer{}, false
	}
	year, _ := strconv.Atoi(parts[1])
	switch {
	case year < 70:
		year += 2000
	case year < 200:
		year += 1900 // Some versions went on from 99 to 100.
	}
	when, err := time.Parse("2006 1 2 15 04", fmt.Sprint(year, " ", strings.Join(parts[2:6], " ")))
	local := parts[6]
	t := Transfer{Time: when, Upload: parts[7] == "-->", Host: strings.ToLower(parts[8])}
	t.Name = local[strings.LastIndexAny(local, `\/:`)+1:]

	const separators = " \t,;"
	remote := parts[9]
	end := len(remote) - len(t.Name)
	if end < 0 || !strings.EqualFold(remote[end:], t.Name) {
		end = strings.LastIndexAny(remote, separators) + 1
	}
	t.Folder = strings.TrimRight(remote[:end], separators)
	return t, err == nil && year >= 1990 && year < 2100
}

// An upload is a logged transfer of a file that is in the folder.
type upload struct {
	file      string
	folderURL string // folderURL is that of the site's folder, if the log alone is believed.
}

// AddTransfers takes in the logged transfers of files that are in the folder, keyed by the subfolder of their log.
func (s *Scale) AddTransfers(byFolder map[string][]Transfer) {
	for dir, transfers := range byFolder {
		for _, t := range transfers {
			file, found := s.files.Find(path.Join(dir, t.Name))
			folderURL, fits := folderAround(t.webFolder(), path.Join(dir, t.Name))
			// A download may be from anyone's server.
			if found && fits && t.Upload {
				s.uploads = append(s.uploads, upload{file, folderURL})
				s.dated = true
			}
		}
	}
}

// weighUploads gives points to the places that files were uploaded to.
func (s *Scale) weighUploads() {
	places := map[string]*candidate{}
	files := map[*candidate]map[string]bool{}
	all := map[string]bool{}
	for _, u := range s.uploads {
		if places[u.folderURL] == nil {
			places[u.folderURL] = s.placeOf(&u)
		}
		c := places[u.folderURL]
		if files[c] == nil {
			files[c] = map[string]bool{}
		}
		files[c][u.file] = true
		all[u.file] = true
	}
	for c, uploaded := range files {
		// Only at GeoCities is the folder on the FTP server known to be the one on the web.
		member, isGeoCities := strings.CutPrefix(c.key, "geocities.com/")
		points := hint
		if isGeoCities && homestead.MatchString(member) && 2*len(uploaded) >= len(all) {
			points = enough
		}
		if (!isGeoCities || member != "") && !isStray(c, files) {
			c.stated = append(c.stated, sign{points, "WS_FTP.LOG, which has the upload of " + counted(len(uploaded), "file")})
		}
	}
}

// isStray reports whether more files went to a folder above or beneath a place, as they do when a few
// were sent to the wrong one.
func isStray(place *candidate, files map[*candidate]map[string]bool) bool {
	for other, uploaded := range files {
		if overlap(other.key, place.key) && len(uploaded) > len(files[place]) {
			return true
		}
	}
	return false
}

// placeOf returns the candidate that an upload speaks for. A provider's FTP server seldom has the paths of its web
// server, so the member's home page there is preferred, if the pages link to it.
func (s *Scale) placeOf(u *upload) *candidate {
	best := s.candidate(u.folderURL)
	if strings.HasPrefix(best.key, "geocities.com/") {
		return best
	}
	for _, key := range slices.Sorted(maps.Keys(s.candidates)) {
		c := s.candidates[key]
		if len(c.links.linkHome) > len(best.links.linkHome) && u.mayBeAt(c, s.pages) {
			best = c
		}
	}
	return best
}

// mayBeAt reports whether a candidate is a member's folder at the provider that a file was uploaded to. The log must
// name that member, or else name no folder while a quarter of the pages link there.
func (u *upload) mayBeAt(c *candidate, pages int) bool {
	provider, folder, _ := strings.Cut(addressKey(u.folderURL), "/")
	host, home, _ := strings.Cut(c.key, "/")
	if home == "" || !strings.HasSuffix("."+host, "."+provider) {
		return false
	}
	if folder == "" {
		return host != provider && 4*len(c.links.linkHome) >= pages
	}
	member := strings.TrimPrefix(path.Base(home), "~")
	return slices.Contains(strings.Split(folder, "/"), member)
}

var (
	homestead     = regexp.MustCompile(`^[a-z]\w+/(?:[a-z]\w+/)?\d{4}/`)
	documentRoots = strings.Fields("public_html htdocs httpdocs wwwroot www web html")
)

// webFolder returns the likeliest URL of the folder that a file was uploaded to.
func (t *Transfer) webFolder() string {
	host := t.Host
	if rest, isFTP := strings.CutPrefix(host, "ftp."); isFTP {
		host = "www." + rest
	}
	steps := strings.FieldsFunc(t.Folder, func(c rune) bool { return c == '/' || c == '\\' })
	if root := slices.IndexFunc(steps, func(step string) bool { return slices.Contains(documentRoots, step) }); root >= 0 {
		isUsers := root > 1 && steps[root] == "public_html"
		if isUsers {
			steps[root] = "~" + steps[root-1]
			root--
		}
		steps = steps[root+1:]
	}
	return urlkey.Escape("http://" + strings.Join(append([]string{host}, steps...), "/") + "/")
}
