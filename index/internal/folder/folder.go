// Package folder works out what lies on a disk or in a bundle: WARCs and ARCs, bundles, pywb
// collections, and the sites that recovery and mirroring tools leave as loose files. It gives
// each such file its original URL, date and type.
package folder

import (
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// Options steer a survey.
type Options struct {
	// BaseURL is the URL that the named folder stands for. If that folder only holds sites, it
	// goes to the one site among them.
	BaseURL string
	// Captured dates the files whose date no log, folder name or footer gives.
	Captured time.Time
	// Skip is true for a folder on disk that is never a source. It may be nil.
	Skip func(dir string) bool
	// Known gives the Kind of a file on disk that need not be opened to tell. It may be nil.
	Known func(path string, info fs.FileInfo) (Kind, bool)
}

// Kind says what was found.
type Kind int

// The kinds of find.
const (
	Container  Kind = iota // a WARC or ARC
	Bundle                 // a zip, WACZ, tar or tar.gz
	SiteFolder             // a folder of recovered files
	Rule                   // an access rule of a pywb collection
	Skipped                // something that was left out
	Mail                   // an EML or mbox file
)

// A Find is one thing that a survey came upon.
type Find struct {
	Kind       Kind
	Path       string
	Info       fs.FileInfo // of a Container, Bundle or Mail
	Collection string      // from a pywb tree
	InBag      bool        // of Mail: its mailbag has some of its messages as WARCs, or none

	Site *Site
	// BaseURL is Options.BaseURL if it went to this site. A survey of Path with it finds the
	// same site again.
	BaseURL string

	// Block is the URL that a Rule withholds. It is empty if the rule cannot be honoured at all.
	Block      string
	BlockExact bool // that URL alone
	// BlockKey is the rule as pywb applies it when it is not exact: to every URL key that starts
	// so. That is wider than what lies beneath Block: /taro covers /taro2.
	BlockKey string

	Message string // for a Rule that is not honoured as written, and for Skipped
	Lost    bool   // the user must act: the exit status is 3
}

// A Note tells what was guessed or left out in a site.
type Note struct {
	Message string
	Lost    bool // something was damaged or unreadable
}

// A File is one capture of a site.
type File struct {
	Name        string // under the site's folder, or from the root of its bundle; with slashes
	Size        int64
	ModTime     time.Time
	URL         string
	Aliases     []string // other URLs that links may use for it
	Time        time.Time
	GuessedTime bool // Time is only the file's
	Status      int
	MIME        string // empty until Inspect, when only the content can tell
	Redirect    string

	dated  bool // a log or a folder's name gave Time
	byName bool // only its name gave URL, which an HTTrack comment in the page may correct
}

// A tally counts things of one sort, and keeps the first few for a message.
type tally struct {
	count int
	first []string
}

const examples = 5

func (t *tally) add(name string) {
	if t.count++; t.count <= examples {
		t.first = append(t.first, name)
	}
}

// describe writes, for instance, `2 files left out: "a", "b"`.
func (t *tally) describe(noun, what string) string {
	quoted := make([]string, len(t.first))
	for i, name := range t.first {
		quoted[i] = fmt.Sprintf("%.200q", name)
	}
	list := strings.Join(quoted, ", ")
	if t.count > examples {
		list += fmt.Sprintf(" and %d more", t.count-examples)
	}
	if t.count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s %s: %s", t.count, noun, what, list)
}
