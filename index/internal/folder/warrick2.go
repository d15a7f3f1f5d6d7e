package folder

import (
	"net/http"
	"path"
	"regexp"
	"strings"

	"revenant/index/internal/bundle"
)

const (
	warrick2Layout = "Warrick 2"
	warrick2Suffix = "_recoveryLog.out"
)

var (
	// saveFile is <pid>_<machine>.save, where Warrick keeps its frontier.
	saveFile   = regexp.MustCompile(`^\d+_[\w.-]+\.save$`)
	startURL   = regexp.MustCompile(`<startUrl>\s*([^<\s]+)`)
	mementoURL = regexp.MustCompile(`/(\d{14})(?:[a-z]{2}_)?/`)
)

func isSaveFile(name string) bool {
	return strings.HasSuffix(name, ".save") && saveFile.MatchString(name)
}

func isWarrickLog(name string) bool {
	_, first := cutSuffixFold(name, warrick1Suffix)
	_, second := cutSuffixFold(name, warrick2Suffix)
	return (first || second) && !isAppleDouble(name)
}

// warrick2 recognises an output folder by the log beside it, or by the debris in it. The start
// host's files lie directly in the folder, and other hosts' in subfolders.
func (s *surveyor) warrick2(g *glance) *Site {
	log, start := newLedger(), ""
	name, folder := s.warrick2Log(g)
	if name != "" {
		start = readWarrick2(s.tree, name, folder, log)
	}
	if start == "" && g.saved != "" {
		if parts := startURL.FindSubmatch(s.tree.head(path.Join(g.dir, g.saved), 64<<10)); parts != nil && isURL(string(parts[1])) {
			start = string(parts[1])
		}
	}
	if start == "" && name == "" {
		return nil
	}
	site := s.newSite(g.dir, warrick2Layout, rootOf(start))
	if start == "" {
		site.base, site.guessed = guessedBase(folder), true
		site.remark("the log names no host, so this folder became " + site.base + "; to choose another address, add it again with --base-url")
	} else if name == "" {
		site.remark("no " + s.tree.nameOf(g.dir) + warrick2Suffix + " lies beside this folder, so URLs come from names, and most dates from file times")
	}
	site.log = func() *ledger { return log }
	site.relocate = func(p place) place {
		if first, rest, ok := strings.Cut(p.rest, "/"); ok {
			if host, ok := s.hostOf(path.Join(g.dir, first)); ok {
				p.base, p.rest = "http://"+host+"/", rest
			}
		}
		return p
	}
	return site
}

// warrick2Log finds a folder's log, and the name that the folder had when it was written.
func (s *surveyor) warrick2Log(g *glance) (name, folder string) {
	own := s.tree.nameOf(g.dir)
	if g.dir != "." && s.tree.isFile(g.dir+warrick2Suffix) {
		return g.dir + warrick2Suffix, own
	}
	for _, inside := range g.logs {
		if stem, ok := cutSuffixFold(inside, warrick2Suffix); ok && !s.tree.isDir(path.Join(g.dir, stem)) && (stem == own || g.warrick) {
			return path.Join(g.dir, inside), stem
		}
	}
	if !g.warrick || g.dir == "." {
		return "", own
	}
	// The folder or the log was renamed. One log that no folder claims is this one's.
	var orphans []string
	for entry := range s.tree.entries(path.Dir(g.dir)) {
		stem, ok := cutSuffixFold(entry.Name(), warrick2Suffix)
		if ok && !isAppleDouble(stem) && (strings.EqualFold(stem, own) || !s.tree.isDir(path.Join(path.Dir(g.dir), stem))) {
			orphans, folder = append(orphans, entry.Name()), stem
		}
	}
	if len(orphans) != 1 {
		return "", own
	}
	return path.Join(path.Dir(g.dir), orphans[0]), folder
}

// readWarrick2 fills a ledger, and returns the URL that the recovery started from.
func readWarrick2(t *tree, name, folder string, log *ledger) (start string) {
	r := logReader{form: "URL => memento => file"}
	r.readFile(t, name, func(line string) bool {
		row, logged, ok := parseWarrick2(line)
		if !ok || row == nil {
			return ok
		}
		if start == "" {
			start = row.url
		}
		if row.failed {
			log.missing = append(log.missing, row.url)
		}
		file, ok := afterFolder(bundle.Slashes(logged), folder, row.url)
		if !ok {
			file = warrick2Name(row.url, start)
		}
		log.add(file, row)
		return true
	})
	log.notes = r.findings(start == "")
	return start
}

// parseWarrick2 reads "<url> => <where from> => <path>". A row that only repeats the one before
// it gives nil.
func parseWarrick2(line string) (row *logRow, file string, ok bool) {
	line = strings.Trim(line, " \t\"")
	first, rest, _ := strings.Cut(line, "=>")
	last := strings.LastIndex(rest, "=>")
	if last < 0 {
		return nil, "", false
	}
	if strings.HasPrefix(first, "Special:") {
		return nil, "", true
	}
	address, failed := strings.CutPrefix(first, "FAILED::")
	address = strings.TrimSpace(strings.TrimPrefix(address, "FROM CACHE!"))
	row = &logRow{url: address, failed: failed, status: http.StatusOK}
	if parts := mementoURL.FindStringSubmatch(strings.TrimSuffix(strings.TrimSpace(rest[:last]), address)); parts != nil {
		if stamp, ok := stampTime(parts[1]); ok {
			row.time = stamp
		}
	}
	return row, strings.TrimSpace(rest[last+len("=>"):]), isURL(address)
}

// warrick2Name returns the name that Warrick gives a URL's file.
func warrick2Name(address, start string) string {
	_, host, rest := splitURL(address)
	if _, startHost, _ := splitURL(start); strings.TrimPrefix(host, "www.") != strings.TrimPrefix(startHost, "www.") {
		rest = host + "/" + rest
	}
	if _, file := path.Split(rest); !strings.Contains(file, ".") {
		return path.Join(rest, indexName)
	}
	return rest
}
