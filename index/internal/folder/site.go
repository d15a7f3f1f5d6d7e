package folder

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Site is a folder of files that were once served together. It is not safe for concurrent use.
type Site struct {
	tree     *tree
	dir      string // the folder that is read
	top      string // the folder that base stands for: dir, or one above it
	layout   string
	base     string // ends in a slash
	own      string // the URL of dir, once it has been moved
	moved    string // replaces own, if the user chose another
	guessed  bool   // base was made up from the folder's name
	captured time.Time
	stamp    time.Time // when the whole site was captured, if its path says

	// relocate, if set, deals with folders that were not part of the URLs.
	relocate func(place) place
	log      func() *ledger // read on first use
	guest    guests
	carved   map[string]bool // things inside dir that are not the site's

	remarks []Note // from the survey
	notes   []Note // from the last reading of the files
}

// A place is a folder of a site.
type place struct {
	base string // a URL that ends in a slash
	rest string // the folders that follow it, as they are named on disk; empty, or ends in a slash
	time time.Time
}

func (p place) url() string { return p.base + escapeName(p.rest) }

func (s *surveyor) newSite(dir, layout, base string) *Site {
	return &Site{
		tree: s.tree, dir: dir, top: dir, layout: layout, base: base, captured: s.options.Captured,
		log: sync.OnceValue(newLedger), carved: map[string]bool{},
	}
}

// Layout names the tool whose layout the folder has.
func (s *Site) Layout() string { return s.layout }

// Notes tells what was guessed or left out. It is complete once Files has run to its end.
func (s *Site) Notes() []Note { return slices.Concat(s.remarks, s.log().notes, s.notes) }

// Missing returns the URLs that the site's log gives as not recovered.
func (s *Site) Missing() []string {
	missing := s.log().stillMissing()
	for i, address := range missing {
		missing[i] = s.move(address)
	}
	return missing
}

// Files yields the site's captures. It costs one stat a file, and opens none but logs. An error
// names one unreadable place, and the rest follow.
func (s *Site) Files(ctx context.Context) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		w := &walker{ctx: ctx, site: s, log: s.log(), yield: yield, seen: map[*logRow]bool{}}
		if w.folder(s.dir, descent{}) {
			s.notes = w.notes()
		}
	}
}

// LeavesOut reports whether a folder, named with slashes from the site's own, lies in something
// that the survey found in its own right, so that Files does not yield what it holds.
func (s *Site) LeavesOut(dir string) bool {
	for above := range lineage(path.Join(s.dir, dir)) {
		if s.carved[above] {
			return true
		}
	}
	return false
}

func (s *Site) remark(message string) { s.remarks = append(s.remarks, Note{Message: message}) }

// locate returns the place of a folder, named from the top.
func (s *Site) locate(dir string) place {
	p := place{base: s.base, rest: dir, time: s.stamp}
	if dir != "" {
		p.rest += "/"
	}
	if s.relocate != nil {
		p = s.relocate(p)
	}
	return p
}

// moveTo makes the site's folder stand for another URL. One that only points further into the
// site, as the address that a crawl started from does, can change no more than the scheme.
func (s *Site) moveTo(base string) {
	s.own, s.moved = s.locate(under(s.top, s.dir)).url(), base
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
	_, host, rest := splitURL(address)
	_, baseHost, folders := splitURL(base)
	for folder := range strings.FieldsFuncSeq(folders, func(c rune) bool { return c == '/' }) {
		var step string
		if step, rest, _ = strings.Cut(rest, "/"); !strings.EqualFold(unescape(step), unescape(folder)) {
			return "", false
		}
	}
	return rest, bare(host) == bare(baseHost)
}
