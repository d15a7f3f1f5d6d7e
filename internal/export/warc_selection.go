package export

import (
	"strings"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

// writeSelection writes the hits of the query, and the spellings under which they link to each other. Messages must
// come after all else, because a reader takes the records that follow a message's body for parts of that message.
func (w *warcWriter) writeSelection() error {
	isAtMail := false
	err := w.eachMatch(func(hit *index.Hit) error {
		if hit.Capture.Message == "" {
			return w.writeMatch(&hit.Capture)
		}
		if !isAtMail {
			isAtMail = true
			if err := w.writeSelectedSpellings(); err != nil {
				return err
			}
		}
		return w.writeMessage(hit.Capture.Message)
	})
	if err != nil || isAtMail {
		return err
	}
	return w.writeSelectedSpellings()
}

// writeMatch writes a hit that is not mail, and queues its links.
func (w *warcWriter) writeMatch(c *index.Capture) error {
	found, err := w.describe(*c)
	if err != nil {
		return err
	}
	if err := w.writeWithLinks(found); err != nil {
		return err
	}
	place := placeKey(browserURL(c.URL), c)
	if _, isWritten, err := w.tables.Get(placeTable + place); !isWritten {
		return err
	}
	if err := w.tables.Put(selectedSiteTable+siteOfKey(c.Key), nil); err != nil {
		return err
	}
	return w.tables.Put(selectedTable+pageKey(c), []byte(place))
}

func siteOfKey(key string) string {
	site, _, _ := strings.Cut(key, ")")
	return site
}

// pageKey is the same for the captures of one page. A URL key alone also folds different pages together.
func pageKey(c *index.Capture) string {
	url := urlkey.Split(browserURL(c.URL))
	return c.Key + " " + mirrorNumber(url) + " " + url.Path + url.Query
}

func (w *warcWriter) writeSelectedSpellings() error {
	if err := w.eachLink(w.noteSelectedSpellings); err != nil {
		return err
	}
	return w.writeSpellings()
}

// noteSelectedSpellings remembers the URLs by which a link reaches a selected page. A selection has no redirects, so
// those that lie on the way count as spellings too.
func (w *warcWriter) noteSelectedSpellings(t target, date period.Period) error {
	// A miss is costly, and only an alias leads from another site into the selection.
	_, isSelectedSite, err := w.tables.Get(selectedSiteTable + siteOfKey(urlkey.Key(t.url)))
	if err != nil || !isSelectedSite && !w.hasAliases {
		return err
	}
	chain, err := w.follow(t.url, date)
	if err != nil {
		return err
	}
	for i, c := range chain {
		if c.Private || c.renamesCallback {
			return nil
		}
		place, isSelected, err := w.tables.Get(selectedTable + pageKey(&c.Capture))
		if err != nil {
			return err
		}
		if !isSelected {
			continue
		}
		timestamp, own, _ := strings.Cut(place, " ")
		for _, step := range chain[:i+1] {
			if err := w.putSpelling(step, timestamp, own); err != nil {
				return err
			}
		}
		return nil
	}
	return nil
}
