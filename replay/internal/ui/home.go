package ui

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize"

	"revenant/index"
)

const (
	sitesOnHome = 12
	// maxSourcesChecked bounds the stat calls of the home page. The sources page checks them all.
	maxSourcesChecked = 500
)

type homeView struct {
	frame
	Public     bool
	Status     index.Status
	Work       []work
	Sites      []siteCard
	SiteCount  int
	Captures   int64
	Years      []bar
	Offline    int
	Proxy      proxySetup
	CanRecover bool
}

// Notes counts those of the sources and those on text, which the problems page lists together.
func (v *homeView) Notes() int64 { return v.Status.Notes + v.Status.TextUnreadable + v.Status.TextCut }

func (u *UI) home(w http.ResponseWriter, r *http.Request) error {
	v := &homeView{frame: frame{links: linksOf(r), OwnsFind: true}, Public: u.options.Public, Status: u.archive.Status(), Proxy: u.proxySetup(r)}
	v.Work, v.CanRecover = describeWork(v.Status.Work), u.canRecover()
	v.Captures = v.Status.Captures - v.Status.Private
	if v.Collection == "" {
		v.Years = yearBars(v.Status.Years, 0, func(year int) string {
			return v.Page("/search", "q", fmt.Sprintf("from:%d to:%d", year, year))
		})
	} else if !u.archive.HasCollection(v.Collection) {
		return &refusal{http.StatusNotFound, "There is no such collection", "The home page lists those that this archive has."}
	}
	for _, c := range v.Status.Collections {
		if c.Name == v.Collection {
			v.Title, v.Captures = c.Name, c.Captures
		}
	}
	largest, total, err := u.archive.LargestSites(r.Context(), v.Collection)
	if err != nil {
		return err
	}
	v.SiteCount = total
	if v.Sites, err = u.siteCards(r.Context(), v.links, largest[:min(len(largest), sitesOnHome)]); err != nil {
		return err
	}
	if v.Status.Sources <= maxSourcesChecked {
		for _, source := range u.archive.Sources() {
			if !source.Online() {
				v.Offline++
			}
		}
	}
	u.render(w, http.StatusOK, "home", v)
	return nil
}

// progress gives the home page's script the inside of its panel, or 204 when all work is done.
func (u *UI) progress(w http.ResponseWriter, _ *http.Request) error {
	v := &homeView{Status: u.archive.Status(), Public: u.options.Public}
	if v.Work = describeWork(v.Status.Work); len(v.Work) == 0 {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	u.renderPart(w, http.StatusOK, "home", "progress", v)
	return nil
}

// work is a piece of long work, in words.
type work struct {
	index.Progress
	Doing, Amount string
}

func describeWork(all []index.Progress) []work {
	var described []work
	indexing := slices.ContainsFunc(all, func(p index.Progress) bool { return p.Phase == index.Indexing })
	for _, p := range all {
		if indexing && p.Phase == index.Reading && p.Done >= p.Total {
			continue // It only waits for its text.
		}
		w := work{Progress: p, Doing: "Working", Amount: humanize.Comma(p.Done) + " of " + count(p.Total, "capture")}
		switch p.Phase {
		case index.Surveying:
			w.Doing, w.Amount = "Looking for sources", count(p.Done, "file")+" seen"
		case index.Reading:
			w.Doing, w.Amount = "Reading sources", humanize.Bytes(uint64(p.Done))+" of "+humanize.Bytes(uint64(p.Total))
		case index.Indexing:
			w.Doing = "Indexing text"
		case index.Verifying:
			w.Doing = "Verifying"
		case index.Compacting:
			w.Doing, w.Amount = "Compacting the index", ""
		case index.Removing:
			w.Doing = "Removing"
		}
		described = append(described, w)
	}
	return described
}
