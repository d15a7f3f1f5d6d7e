package folder

import (
	"net/http"
	"path"
	"regexp"
	"strings"

	"revenant/internal/source/bundle"
	"revenant/internal/wayback"
)

const (
	warrick2Layout = "Warrick 2"
	warrick2Suffix = "_recoveryLog.out"
)

var (
	// saveFile is <pid>_<machine>.save, where Warrick keeps the URLs that it has yet to fetch.
	saveFile = regexp.MustCompile(`^\d+_[\w.-]+\.save$`)
	startURL = regexp.MustCompile(`<startUrl>\s*([^<\s]+)`)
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
func (s *surveyor) warrick2(summary *folderSummary) *Site {
	log := newFolderLog()
	start := ""
	name, folder := s.warrick2Log(summary)
	if name != "" {
		start = readWarrick2(s.tree, name, folder, log)
	}
	if start == "" && summary.saveFile != "" {
		parts := startURL.FindSubmatch(s.tree.head(path.Join(summary.dir, summary.saveFile), 64<<10))
		if parts != nil && isURL(string(parts[1])) {
			start = string(parts[1])
		}
	}
	if start == "" && name == "" {
		return nil
	}
	site := s.newSite(summary.dir, warrick2Layout, rootOf(start))
	if start == "" {
		site.base = MadeUpURL(folder)
		site.guessed = true
		site.addNote("the log names no host, so this folder became " + site.base +
			"; to choose another address, add it again with --base-url")
	} else if name == "" {
		site.addNote("no " + s.tree.nameOf(summary.dir) + warrick2Suffix +
			" lies beside this folder, so URLs come from names, and most dates from file times")
	}
	site.log = func() *folderLog { return log }
	site.relocate = func(p folderAddress) folderAddress {
		if first, rest, ok := strings.Cut(p.rest, "/"); ok {
			if host, ok := s.hostOf(path.Join(summary.dir, first)); ok {
				p.base = "http://" + host + "/"
				p.rest = rest
			}
		}
		return p
	}
	return site
}

// warrick2Log finds a folder's log, and the name that the folder had when it was written.
func (s *surveyor) warrick2Log(summary *folderSummary) (name, folder string) {
	own := s.tree.nameOf(summary.dir)
	if summary.dir != "." && s.tree.isFile(summary.dir+warrick2Suffix) {
		return summary.dir + warrick2Suffix, own
	}
	for _, inside := range summary.warrickLogs {
		stem, ok := cutSuffixFold(inside, warrick2Suffix)
		isOwnLog := ok && (stem == own || summary.warrick)
		if isOwnLog && !s.tree.isDir(path.Join(summary.dir, stem)) {
			return path.Join(summary.dir, inside), stem
		}
	}
	if !summary.warrick || summary.dir == "." {
		return "", own
	}
	// The folder or the log was renamed. One log that no folder claims is this one's.
	var orphans []string
	for entry := range s.tree.entries(path.Dir(summary.dir)) {
		stem, ok := cutSuffixFold(entry.Name(), warrick2Suffix)
		if !ok || isAppleDouble(stem) {
			continue
		}
		if strings.EqualFold(stem, own) || !s.tree.isDir(path.Join(path.Dir(summary.dir), stem)) {
			orphans = append(orphans, entry.Name())
			folder = stem
		}
	}
	if len(orphans) != 1 {
		return "", own
	}
	return path.Join(path.Dir(summary.dir), orphans[0]), folder
}

// readWarrick2 reads a log of Warrick 2 into log, and returns the URL that the recovery started from.
func readWarrick2(t *tree, name, folder string, log *folderLog) (start string) {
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
		file, ok := afterFolder(bundle.ToSlashes(logged), folder, row.url)
		if !ok {
			file = warrick2Name(row.url, start)
		}
		log.add(file, row)
		return true
	})
	log.problems = r.problemsOrEmpty(start == "")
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
	if memento, ok := wayback.ParseMemento(strings.TrimSuffix(strings.TrimSpace(rest[:last]), address)); ok {
		if stamp, ok := stampTime(memento.Date); ok {
			row.time = stamp
		}
	}
	return row, strings.TrimSpace(rest[last+len("=>"):]), isURL(address)
}

// warrick2Name returns the name that Warrick gives a URL's file.
func warrick2Name(address, start string) string {
	host := loggedHost(address)
	rest := afterHost(address)
	if strings.TrimPrefix(host, "www.") != strings.TrimPrefix(loggedHost(start), "www.") {
		rest = host + "/" + rest
	}
	if _, file := path.Split(rest); !strings.Contains(file, ".") {
		return path.Join(rest, indexName)
	}
	return rest
}
