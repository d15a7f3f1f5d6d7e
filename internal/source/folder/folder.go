// Package folder works out what lies on a disk or in a bundle: WARCs and ARCs, bundles, pywb
// collections, and the sites that recovery and mirroring tools leave as loose files. It gives
// each such file its original URL, date and type.
package folder

import (
	"io/fs"
	"time"

	"revenant/internal/privacy"
	"revenant/internal/rows"
)

// Options control a survey.
type Options struct {
	// BaseURL is the URL that the named folder stands for. If that folder only holds sites, it
	// goes to the one site among them.
	BaseURL string
	// Captured dates the files whose date no log, folder name or footer gives.
	Captured time.Time
	// Precision says how much of Captured is known.
	Precision rows.Precision
	// Skip reports whether a folder on disk is an archive folder, which is never a source. It may be nil.
	Skip func(dir string) bool
	// Known returns the Kind of a file on disk if the caller knows it, which saves opening the file.
	// It may be nil.
	Known func(path string, info fs.FileInfo) (Kind, bool)
	// FromAbove judges the named path as a survey that began this many folders above it would.
	// A site that such a survey would have left out or kept private is then found with Private set.
	FromAbove int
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
	SavedPage              // a page that a browser saved as MHTML
)

// A Find is one thing that a survey found.
type Find struct {
	Kind       Kind
	Path       string
	Info       fs.FileInfo // Info is set for a Container, a Bundle, Mail or a SavedPage.
	Collection string      // Collection is the pywb collection that the thing lies in, if any.
	InBag      bool        // InBag is true for Mail that lies in a mailbag.

	Site *Site // Site is set for a SiteFolder.
	// Private is set for a site or a bundle all of whose files are private because of where it lies.
	// The site's Files do not repeat it.
	Private privacy.Reason
	// BaseURL is Options.BaseURL if that was applied to this site. A survey of Path with it finds the
	// same site again.
	BaseURL string

	// Block is the URL that a Rule withholds. It is empty if the rule cannot be honoured at all.
	Block      string
	BlockExact bool // The rule covers that URL alone.
	// BlockKey is set for a rule that is not exact. pywb applies such a rule to every URL key that starts
	// with BlockKey, which is more than what lies beneath Block: /taro covers /taro2.
	BlockKey string
	// Withholds has the paths, spelled as Path is, at or beneath which every source must be private
	// because a Rule cannot be expressed as a block.
	Withholds []string

	Message string // Message explains a Skipped find, or a Rule that is not honoured as written.
	Lost    bool   // Message is about damage, on which the user must act. The exit status is then 3.
}

// A Problem is something in a site that was guessed, left out or damaged.
type Problem struct {
	Message string
	Lost    bool // Something was damaged or unreadable.
}

// A File is one capture of a site.
type File struct {
	// Name is the path, with slashes, from the site's folder or from the root of the site's bundle.
	Name        string
	Size        int64
	ModTime     time.Time
	URL         string
	Aliases     []string // Aliases are other URLs that links may use for the file.
	Time        time.Time
	GuessedTime bool           // Time is only the file's modification time.
	Precision   rows.Precision // Precision says how much of Time is known.
	Gzipped     bool           // The file is a page or the like that was saved in its content coding. Inspect sets it.
	Status      int
	MIME        string // If only the content can tell the type, MIME is empty until Inspect.
	Redirect    string
	// Private says why a web server would not have given the file to an anonymous visitor. Files sets it
	// from the file's name and place, and Inspect from its content.
	Private privacy.Reason
	Holds   Holding // Holds is set by Inspect.

	dated  bool // Time came from a log or from a folder's name.
	byName bool // URL came only from the file's name, so an HTTrack comment in the page may correct it.

	screening screening
}

// Holding says what sort of other content a file holds copies of.
type Holding uint8

// The sorts of content that a file can hold.
const (
	HoldsNothing Holding = iota
	HoldsFiles           // The file is a zip, a tar or a compressed file.
	HoldsRecords         // The file is a WARC, an ARC or mail, or a bundle that may have one of those in it.
)
