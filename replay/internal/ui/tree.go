package ui

import (
	"context"
	"net/http"
	"strings"

	"revenant/index/urlkey"
)

type treeView struct {
	frame
	Directory string
	Crumbs    []crumb
	Entries   []entry
	Pager     pager
}

// A crumb is a directory on the way from a host to the one that is shown.
type crumb struct{ Name, URL string }

// An entry is a file, a folder, or all the queries of one script.
type entry struct {
	summary            // of the file, or of the folder's own page; zero if there is none
	Name, Title, Href  string
	IsFolder, IsFamily bool
}

// tree lists one directory. It seeks past whatever lies inside each entry, so a page costs the
// same over millions of URLs as over a hundred.
func (u *UI) tree(w http.ResponseWriter, r *http.Request) error {
	target, _, err := urlAndPeriod(r)
	if err != nil {
		return err
	}
	directory := directoryOf(target)
	v := &treeView{frame: frame{links: linksOf(r), Title: readable(directory)}, Directory: directory, Crumbs: crumbs(directory)}
	walk := treeWalk{ui: u, links: v.links, directory: directory, prefix: strings.TrimSuffix(urlkey.Key(directory), "/") + "/"}
	from, next := r.URL.Query().Get("from"), ""
	q := u.query(v.Collection)
	q.Spans, q.FromKey = urlkey.Spans(directory, urlkey.Prefix), from
	for {
		s, found, err := u.firstURL(r.Context(), q)
		if err != nil {
			return err
		}
		if !found {
			break
		}
		if len(v.Entries) == urlsPerPage {
			next = s.Key
			break
		}
		var e entry
		if e, q.FromKey, err = walk.entryAt(r.Context(), s); err != nil {
			return err
		}
		if e.Name != "" {
			e.Title = u.title(r.Context(), e.Capture)
			v.Entries = append(v.Entries, e)
		}
	}
	v.Pager = keyedPager(from, next, func(key string) string { return v.Page("/_/tree", "url", directory, "from", key) })
	u.render(w, statusOfList(len(v.Entries)), "tree", v)
	return nil
}

type treeWalk struct {
	ui *UI
	links
	directory string
	prefix    string // of the keys of all that is inside the directory
}

// entryAt returns the entry whose first URL is s, and the key to go on from. An entry without a
// name was listed before.
func (t treeWalk) entryAt(ctx context.Context, s summary) (e entry, next string, err error) {
	rest, inside := strings.CutPrefix(s.Key, t.prefix)
	if !inside { // the directory's own key has no final slash
		rest = strings.TrimPrefix(s.Key, strings.TrimSuffix(t.prefix, "/"))
	}
	cut := strings.IndexAny(rest, "/?")
	if cut < 0 {
		e, err = t.fileOrFolder(ctx, s, rest)
		return e, pastKey(s.Key), err
	}
	name := t.spelling(s.URL, rest[:cut])
	group := s.Key[:len(s.Key)-len(rest)+cut]
	if rest[cut] == '/' {
		// A folder with a page of its own was listed at that page's key, which sorts earlier.
		listed, err := t.holds(ctx, group, pastKey(group))
		if !listed && err == nil {
			e = t.folder(name)
			e.summary, err = t.ui.indexPage(ctx, t.ui.query(t.Collection), group)
		}
		return e, group + "0", err
	}
	several, err := t.holds(ctx, pastKey(s.Key), group+"@")
	if several {
		return entry{Name: name + "?…", Href: t.Listing(t.directory+name+"?", ""), IsFamily: true}, group + "@", err
	}
	_, query, _ := strings.Cut(s.URL, "?")
	return entry{summary: s, Name: name + "?" + query, Href: t.Replay(s.Capture)}, group + "@", err
}

func (t treeWalk) fileOrFolder(ctx context.Context, s summary, keyName string) (entry, error) {
	if keyName == "" {
		return entry{summary: s, Name: "./", Href: t.Replay(s.Capture)}, nil
	}
	name := t.spelling(s.URL, keyName)
	full, err := t.holds(ctx, s.Key+"/", s.Key+"0")
	if !full {
		return entry{summary: s, Name: name, Href: t.Replay(s.Capture)}, err
	}
	e := t.folder(name)
	e.summary = s
	return e, nil
}

func (t treeWalk) folder(name string) entry {
	return entry{Name: name + "/", Href: t.Tree(t.directory + name + "/"), IsFolder: true}
}

// holds reports whether there is a capture with a key in [from, to).
func (t treeWalk) holds(ctx context.Context, from, to string) (bool, error) {
	q := t.ui.query(t.Collection)
	q.Spans = []urlkey.Span{{From: from, To: to}}
	_, found, err := t.ui.first(ctx, q)
	return found, err
}

// spelling returns the segment of url that its key has folded to keyName.
func (t treeWalk) spelling(url, keyName string) string {
	url, _, _ = strings.Cut(url, "?")
	segments := strings.Split(url, "/")
	if depth := strings.Count(t.directory, "/"); depth < len(segments) && urlkey.Key(t.directory+segments[depth]) == t.prefix+keyName {
		return segments[depth]
	}
	return keyName
}

func crumbs(directory string) []crumb {
	scheme, rest, found := strings.Cut(directory, "://")
	if !found {
		return []crumb{{Name: directory, URL: directory}}
	}
	var trail []crumb
	url := scheme + "://"
	for name := range strings.SplitSeq(strings.TrimSuffix(rest, "/"), "/") {
		url += name + "/"
		trail = append(trail, crumb{Name: name, URL: url})
	}
	return trail
}
