package view

import (
	"path"
	"path/filepath"
	"strings"

	"revenant/index/internal/captures"
	"revenant/index/internal/mailtable"
	"revenant/index/internal/sources"
	"revenant/index/urlkey"
	"revenant/internal/rows"
)

// ListFile returns the capture of a file of a message's list, given its path from the list's folder.
func (v *View) ListFile(e *mailtable.Entry, name string) (c Capture, visible bool, err error) {
	if e.Member != "" {
		return v.At(rows.Location{Source: e.Source, Copy: e.List.Copy, Offset: rows.FileOffset(path.Join(path.Dir(e.Member), name))})
	}
	mbox, _ := v.store.Source(e.Source)
	file := sources.Join(filepath.Dir(mbox.Path), name)
	for dir := range sources.FoldersAbove(file) {
		inSite := strings.TrimPrefix(filepath.ToSlash(file[len(dir):]), "/")
		for _, site := range v.store.SourcesAt(dir) {
			if site.Kind != captures.Site {
				continue
			}
			c, visible, err = v.At(rows.Location{Source: site.ID, Offset: rows.FileOffset(inSite)})
			if visible || err != nil {
				return c, visible, err
			}
		}
	}
	return Capture{}, false, nil
}

// HasBlocks reports whether any block applies to the audience.
func (v *View) HasBlocks() bool { return len(v.policy().blocked) > 0 }

// BlocksURL is like Blocked, but is also true of a private copy. So it is for hiding things, and never for an answer.
func (v *View) BlocksURL(url string) bool { return v.policy().blocksKey(urlkey.Key(url)) }
