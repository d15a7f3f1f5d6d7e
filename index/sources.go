package index

import (
	"slices"
	"strings"
	"time"

	"revenant/index/internal/captures"
)

// A Source is a file, or a site's folder, that was added.
type Source struct {
	Path       string
	Kind       string // "container" (a WARC or ARC), "bundle" (a zip, WACZ or tar), "site" or "mail" (an EML or mbox)
	Layout     string // of a site: the tool that made it
	Collection string
	BaseURL    string    // as given to Add
	Captured   time.Time // as given to Add
	Size       int64
	Captures   int64
	Damage     int64 // problems that cost something
	Notes      int64 // other problems
	Unfinished bool  // not read to its end
}

// Online reports whether the source can be found at its path. One at a URL is not asked.
func (s *Source) Online() bool {
	return exists(s.Path)
}

// Sources returns the sources in order of path.
func (a *Archive) Sources() []Source {
	var sources []Source
	for _, source := range a.store.Sources() {
		if source.Visible() {
			sources = append(sources, a.describeSource(&source))
		}
	}
	slices.SortFunc(sources, func(x, y Source) int { return strings.Compare(x.Path, y.Path) })
	return sources
}

var kindNames = map[captures.Kind]string{captures.Container: "container", captures.Bundle: "bundle", captures.Site: "site", captures.Mailbox: "mail"}

func (a *Archive) describeSource(s *captures.Source) Source {
	tally := a.store.Tally(s.ID)
	return Source{
		Path: s.Path, Kind: kindNames[s.Kind], Layout: s.Layout, Collection: s.Collection, BaseURL: s.BaseURL, Captured: s.Captured,
		Size: s.Size, Captures: tally.Captures, Damage: tally.Lost, Notes: tally.Noted, Unfinished: s.State == captures.Unfinished,
	}
}
