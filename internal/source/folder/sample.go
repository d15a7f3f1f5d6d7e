package folder

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"revenant/internal/source/evidence"
)

// Bounds on what is read to weigh one site.
const (
	sampledPages   = 40
	sampledFolders = 64
	sampledLogs    = 8
	sampledBytes   = 64 << 10 // of each page
	maxListings    = 256      // folders that are listed in all, also to follow links
)

// A sample is the part of a site that is looked at for evidence. It is the evidence.Files of the site.
type sample struct {
	site     *Site
	listings map[string]*listing // listings is keyed by the folder's path from the site's.
	pages    []string
	logs     []string            // logs has the paths of some WS_FTP.LOG files.
	buffer   *[sampledBytes]byte // buffer is set while the sample is weighed.
}

// A listing is the first batch of a folder's entries, keyed by their names in lower case.
type listing struct {
	files, folders map[string]string
	index          string
}

// takeSample chooses pages from the folders nearest the top, taking one from each in turn.
func (s *Site) takeSample(ctx context.Context) *sample {
	m := &sample{site: s, listings: map[string]*listing{}}
	var pagesByFolder [][]string
	queue := []string{""}
	for i := 0; i < min(len(queue), sampledFolders) && ctx.Err() == nil; i++ {
		dir := queue[i]
		list := m.list(dir)
		for _, key := range slices.Sorted(maps.Keys(list.folders)) {
			if !strings.HasSuffix(key, "_files") && !strings.HasPrefix(key, ".") {
				queue = append(queue, path.Join(dir, list.folders[key]))
			}
		}
		if name := list.files[uploadLogName]; name != "" && len(m.logs) < sampledLogs {
			m.logs = append(m.logs, path.Join(dir, name))
		}
		pagesByFolder = append(pagesByFolder, list.pages(dir))
	}
	for turn := range sampledPages {
		for _, pages := range pagesByFolder {
			if turn < len(pages) && len(m.pages) < sampledPages {
				m.pages = append(m.pages, pages[turn])
			}
		}
	}
	return m
}

// pages returns the paths of a folder's pages, the index page first.
func (l *listing) pages(dir string) []string {
	var pages []string
	for _, name := range l.files {
		if name != l.index && isPageName(name) && !isDebris(name) {
			pages = append(pages, path.Join(dir, name))
		}
	}
	slices.Sort(pages)
	if l.index != "" {
		pages = slices.Insert(pages, 0, path.Join(dir, l.index))
	}
	return pages
}

func (m *sample) list(dir string) *listing {
	if list := m.listings[dir]; list != nil {
		return list
	}
	list := &listing{files: map[string]string{}, folders: map[string]string{}}
	if len(m.listings) == maxListings {
		return list
	}
	m.listings[dir] = list
	whole := path.Join(m.site.dir, dir)
	for b := range m.site.tree.batches(whole) {
		for _, entry := range b.entries {
			switch name := entry.Name(); {
			case m.site.excluded[path.Join(whole, name)]:
			case entry.IsDir() && !isDebrisFolder(name):
				list.folders[strings.ToLower(name)] = name
			case entry.Type().IsRegular():
				list.addFile(name)
			}
		}
		break
	}
	return list
}

func (l *listing) addFile(name string) {
	l.files[strings.ToLower(name)] = name
	if isIndexName(name) && (l.index == "" || indexRank(name) < indexRank(l.index)) {
		l.index = name
	}
}

// Find implements evidence.Files. Like many servers, it forgives letter case and a missing .html.
func (m *sample) Find(asked string) (string, bool) {
	dir := ""
	steps := strings.Split(strings.ToLower(asked), "/")
	last := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		name, found := m.list(dir).folders[step]
		if !found {
			return "", false
		}
		dir = path.Join(dir, name)
	}
	list := m.list(dir)
	for _, key := range []string{last, last + ".html"} {
		if name, found := list.files[key]; found {
			return path.Join(dir, name), true
		}
	}
	if name, found := list.folders[last]; found {
		dir = path.Join(dir, name)
	} else if last != "" {
		return "", false
	}
	index := m.list(dir).index
	return path.Join(dir, index), index != ""
}

var sampleBuffers = sync.Pool{New: func() any { return new([sampledBytes]byte) }}

// read returns the start of one of the site's files, or nothing if there is no such file. The result is valid until
// the next call.
func (m *sample) read(name string) []byte {
	found, ok := m.Find(name)
	if !ok {
		return nil
	}
	f, err := m.site.tree.Open(path.Join(m.site.dir, found))
	if err != nil {
		return nil // The walk reports that.
	}
	defer f.Close()
	n, _ := io.ReadFull(f, m.buffer[:])
	return gunzipHead(m.buffer[:n], sampledBytes)
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) }

// gunzipHead returns up to limit bytes of what the start of a gzip file holds. It returns the start of any
// other file as it is.
func gunzipHead(head []byte, limit int64) []byte {
	if !isGzip(head) {
		return head
	}
	plain, err := gzip.NewReader(bytes.NewReader(head))
	if err != nil {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(plain, limit)) // The stream ends early, since head is only its start.
	return content
}

// weigh gives all the evidence in the sample to a scale.
func (m *sample) weigh() evidence.Verdict {
	m.buffer = sampleBuffers.Get().(*[sampledBytes]byte)
	defer sampleBuffers.Put(m.buffer)
	site := m.site
	scale := evidence.NewScale(m)
	for _, name := range m.pages {
		scale.AddPage(name, m.read(name))
	}
	for _, name := range []string{"sitemap.xml", "sitemap.xml.gz", "sitemap.txt"} {
		scale.AddSitemap(m.read(name))
	}
	scale.AddRobots(m.read("robots.txt"))
	if name, found := m.list("").files["cname"]; found {
		m.addCNAME(scale, name)
	}
	transfers := map[string][]evidence.Transfer{}
	for _, name := range m.logs {
		dir, _ := path.Split(name)
		transfers[dir], _ = site.readUploadLog(path.Join(site.dir, name)) // The walk reports its problems.
	}
	scale.AddTransfers(transfers)
	scale.AddListing(m.listedURLs())
	return scale.Weigh()
}

func (m *sample) addCNAME(scale *evidence.Scale, name string) {
	var lines []string
	var r logReader
	r.read(bytes.NewReader(m.read(name)), func(line string) bool {
		lines = append(lines, line)
		return true
	})
	if !scale.AddCNAME(lines) {
		m.site.addNote(name + " does not hold exactly one host name, so it did not decide the address")
	}
}
