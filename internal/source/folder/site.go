package folder

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"revenant/internal/rows"
	"revenant/internal/source/evidence"
)

// A Site is a folder of files that were once served together. It is not safe for concurrent use.
type Site struct {
	tree      *tree
	dir       string // dir is the folder that is read.
	top       string // top is the folder that base stands for. It is dir, or a folder above it.
	layout    string
	base      string // base is a URL that ends in a slash.
	own       string // If the user chose another address, own is the URL that dir would have had,
	moved     string // and moved is the URL that replaces it.
	guessed   bool   // base was made up from the folder's name, and Settle may replace it.
	isNamed   bool   // dir is the folder that the user named.
	isRoot    bool   // dir is a document root.
	reason    string // reason is what base was taken from, if that is not the layout.
	captured  time.Time
	precision rows.Precision // precision is that of captured.
	stamp     time.Time      // stamp is when the whole site was captured, if its path says so.

	// relocate, if set, takes out of an address the folders that were not part of the URL.
	relocate func(folderAddress) folderAddress
	log      func() *folderLog // log returns what the tool's log says, which may be nothing.
	nested   nestedKinds       // nested says which things inside dir are sources of their own.
	excluded map[string]bool   // excluded has the things inside dir that are not the site's.

	address evidence.Address // address is set by Settle.
	listed  *captureList     // listed and saved are read when they are first needed.
	saved   *savedPages

	surveyProblems []Problem // These were found by the survey.
	notes          []Problem // These were found by the last reading of the files.
}

// A folderAddress is the URL of one folder of a site, and the capture time that its path gives, if any.
type folderAddress struct {
	base string // base is a URL that ends in a slash.
	rest string // rest has the folders that follow base, as they are named on disk. It is empty, or ends in a slash.
	time time.Time
}

func (p folderAddress) url() string { return p.base + escapeName(p.rest) }

func (s *surveyor) newSite(dir, layout, base string) *Site {
	return &Site{
		tree: s.tree, dir: dir, top: dir, layout: layout, base: base,
		captured: s.options.Captured, precision: s.options.Precision,
		log: sync.OnceValue(newFolderLog), excluded: map[string]bool{},
	}
}

// Layout names the tool whose layout the folder has.
func (s *Site) Layout() string { return s.layout }

// Problems tells what was guessed or left out. It is complete once Files has run to its end.
func (s *Site) Problems() []Problem {
	return slices.Concat(s.surveyProblems, s.log().problems, s.captureList().problems, s.notes)
}

// Missing returns the URLs that the site's log gives as not recovered.
func (s *Site) Missing() []string {
	missing := s.log().stillMissing()
	for i, address := range missing {
		missing[i] = s.move(address)
	}
	return missing
}

// Files yields the site's captures. It costs one stat a file, and opens only logs, access
// rules and the pages that its URLs depend on. An error names one unreadable place, and the remaining files follow it.
func (s *Site) Files(ctx context.Context) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		s.Settle(ctx, Placement{})
		w := s.newWalker(ctx, yield)
		if w.folder(s.dir, descent{routes: []route{w.routeTo(s.dir)}}) {
			s.notes = w.notes()
		}
	}
}

// Measure estimates how many files the site has, and their size. Past the first files it asks for the size of
// one in sixteen only, since a stat for each would cost a tenth as much as reading them.
func (s *Site) Measure(ctx context.Context) (files, size int64) {
	const exactFiles, step = 256, 16
	for name, entry := range s.tree.walk(ctx, s.dir) {
		if entry.IsDir() || (len(s.excluded) > 0 && s.LeavesOut(under(s.dir, name))) {
			continue
		}
		files++
		weight := int64(1)
		if files > exactFiles {
			weight = step
		}
		if files%weight != 0 {
			continue
		}
		if info, err := entry.Info(); err == nil {
			size += weight * info.Size()
		}
	}
	return files, size
}

// LeavesOut reports whether a folder, named with slashes from the site's own, lies in something
// that the survey found in its own right, so that Files does not yield what it holds.
func (s *Site) LeavesOut(dir string) bool {
	for above := range selfAndParents(path.Join(s.dir, dir)) {
		if s.excluded[above] {
			return true
		}
	}
	return false
}

func (s *Site) addNote(message string) {
	s.surveyProblems = append(s.surveyProblems, Problem{Message: message})
}

// locate returns the address of a folder, whose path is given from the site's top.
func (s *Site) locate(dir string) folderAddress {
	p := folderAddress{base: s.base, rest: dir, time: s.stamp}
	if dir != "" {
		p.rest += "/"
	}
	if s.relocate != nil {
		p = s.relocate(p)
	}
	return p
}

// moveTo makes the site's folder stand for another URL. If that URL names a subfolder of the site, as the
// address that a crawl started from may, only its scheme and its spelling of the host are taken.
func (s *Site) moveTo(base string) {
	s.own = s.locate(under(s.top, s.dir)).url()
	s.moved = base
	if rest, ok := cutBase(base, s.own); ok && rest != "" && s.tree.isDir(path.Join(s.dir, unescape(rest))) {
		s.moved = strings.TrimSuffix(base, rest)
	}
}

// move applies the user's base URL to an address under the site's own.
func (s *Site) move(address string) string {
	if s.moved == "" {
		return address
	}
	if rest, ok := cutBase(address, s.own); ok {
		return s.moved + rest
	}
	return address
}

// cutBase returns what follows a folder's URL in an address. Logs spell one folder in several
// ways: either scheme, with and without www or :80, ~ or %7E.
func cutBase(address, base string) (string, bool) {
	bare := func(host string) string { return strings.TrimSuffix(strings.TrimPrefix(host, "www."), ":80") }
	rest := afterHost(address)
	for folder := range strings.FieldsFuncSeq(afterHost(base), func(c rune) bool { return c == '/' }) {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		if !strings.EqualFold(unescape(step), unescape(folder)) {
			return "", false
		}
	}
	return rest, bare(loggedHost(address)) == bare(loggedHost(base))
}

// IsMirrorLayout reports whether a Layout is one that only a crawler or a downloader leaves, so
// that the site's files were all given to an anonymous visitor.
func IsMirrorLayout(layout string) bool {
	switch layout {
	case warrick1Layout, warrick2Layout, httrackLayout, packLayout, torrentLayout, exportedLayout:
		return true
	}
	return false
}
