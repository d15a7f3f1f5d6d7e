package export

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
)

// rulesOfDisk finds out which names a folder's disk can hold, by creating some files.
func rulesOfDisk(folder *os.Root) rules {
	// A disk holds a name if it accepts it, and does not confuse it with a similar one.
	holds := func(name, similar string) bool {
		if folder.WriteFile(name, nil, 0o600) != nil {
			return false
		}
		_, err := folder.Lstat(similar)
		return folder.Remove(name) == nil && err != nil
	}
	return rules{keep: true, anyCharacter: holds("a?.", "a?"), caseSensitive: holds("A", "a")}
}

// nameFiles chooses a capture for each place in the scope, names its file and queues it. Names are
// given out in rounds, so that the files with the strongest claim choose first.
func (w *siteWriter) nameFiles() error {
	if _, _, err := w.names.take("", listName, "", ""); err != nil {
		return err
	}
	var seen int64
	step := func() {
		seen++
		w.progress(seen, 0)
	}
	if err := w.eachURL(w.propose, step); err != nil {
		return err
	}
	for round := range claimCount {
		if err := w.enqueueCandidates(round); err != nil {
			return err
		}
	}
	start, err := w.fileFor(target{url: w.scope.url})
	w.report.Start = start
	return err
}

// enqueueCandidates names and queues the candidates that have a given claim.
func (w *siteWriter) enqueueCandidates(round claim) error {
	for row, err := range w.tables.Under(candidateTable) {
		var f siteFile
		if err := cmp.Or(err, w.ctx.Err(), json.Unmarshal(row.Value, &f)); err != nil {
			return err
		}
		claim, err := w.claimOf(&f)
		if err != nil {
			return err
		}
		if claim != round {
			continue
		}
		if _, err := w.enqueue(&f); err != nil {
			return err
		}
	}
	return nil
}

// A claim is a file's right to the name that it wants; a lower one is stronger. A file whose URL
// already spells the name must get it. Otherwise, when the folder is added to an archive again,
// a link to that name would lead to the wrong file.
type claim int

const (
	verbatim  claim = iota // the name is its URL's path
	respelled              // the same, except for its charset or the letter case of a folder
	derived                // the name has an added ending, query or host
	redirect               // the file only stands for a redirect
	claimCount
)

func (w *siteWriter) claimOf(f *siteFile) (claim, error) {
	p := w.scope.placeOf(string(f.URL))
	switch {
	case f.Redirects:
		return redirect, nil
	case p.external || p.query != "":
		return derived, nil
	case p.leaf != "" && w.names.wanted(p, f.MIME) != readable(p.leaf):
		return derived, nil
	}
	folder, err := w.names.folder(p)
	if folder+readable(p.leaf) != urlkey.Unescape(strings.Join(append(p.folders, p.leaf), "/")) {
		return respelled, err
	}
	return verbatim, err
}

// propose makes a capture the candidate for its place, unless the place has one that is as good.
func (w *siteWriter) propose(c *answer) error {
	switch target := c.target(); {
	case c.Status == 0 && c.Revisit:
		return w.leaveOut(&c.Capture, index.ErrNoOriginal)
	case c.NotGET || !c.hasContent() && target == "":
		w.report.NoContent++
		return nil
	case target != "" && w.isSamePage(c.URL, target):
		return nil
	}
	p := w.scope.placeOf(c.URL)
	f := w.newFile(c)
	stored, taken, err := w.tables.Get(candidateTable + p.key())
	if err != nil {
		return err
	}
	if taken {
		var rival siteFile
		if err := json.Unmarshal([]byte(stored), &rival); err != nil {
			return err
		}
		if w.penalty(&rival) <= w.penalty(f) {
			return nil
		}
	}
	if _, err := w.names.folder(p); err != nil {
		return err
	}
	return w.put(candidateTable+p.key(), f)
}

// isSamePage reports whether a redirect only adds a slash or index.html, or changes the scheme.
func (w *siteWriter) isSamePage(url, target string) bool {
	bare := func(url string) string {
		p := w.scope.placeOf(url)
		return path.Join(path.Join(p.folders...), strings.TrimSuffix(p.leaf, "index.html")) + "?" + p.query
	}
	return bare(url) == bare(target)
}

// penalty ranks the candidates for a place; the lowest wins. Content beats a redirect, and after
// that the host that the user named beats its aliases.
func (w *siteWriter) penalty(f *siteFile) (points int) {
	if f.Redirects {
		points += 2
	}
	if hostAndPort(urlkey.Split(string(f.URL))) != hostAndPort(w.scope.root) {
		points++
	}
	return points
}
