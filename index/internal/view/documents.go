package view

import (
	"revenant/index/internal/captures"
	"revenant/internal/rows"
	"revenant/internal/seq"
)

// The text index is made without regard to the user's rules, so that changing one needs no
// indexing. A search therefore asks a DocumentFilter about every match before it counts it.

// A Verdict says whether a document of the text index may count as a hit.
type Verdict int

// The verdicts.
const (
	Hidden Verdict = iota
	Shown
	// Unsure means that the document counts only if the view shows one of its captures.
	Unsure
)

// A DocumentFilter judges the matches of one search.
type DocumentFilter struct {
	view   *View
	policy *policy

	withheld     bool // some source's captures are private, though they were indexed as public
	removals     bool // some captures have been removed or made private, and the text index does not know yet
	privateFiles bool
	mailURLs     bool // some block lies among the URIs that messages have
}

// Documents returns a filter for one search.
func (v *View) Documents() (*DocumentFilter, error) {
	p := v.policy()
	f := &DocumentFilter{view: v, policy: p}
	for _, start := range []string{"mailto:", "mailbag)", "localhost:5000)"} {
		f.mailURLs = f.mailURLs || p.blocked.touches(startingWith(start))
	}
	if v.audience != Public {
		return f, nil
	}
	f.withheld = v.store.AnyWithheld()
	f.privateFiles = v.store.Totals().PrivateFiles > 0
	var err error
	f.removals, err = v.HasRemovals()
	return f, err
}

// HasRemovals reports whether captures have been removed that the text index still has.
func (v *View) HasRemovals() (bool, error) {
	return seq.Any(v.store.Removals())
}

// ShowsPrivate reports whether any document that was indexed as private can be a hit.
func (f *DocumentFilter) ShowsPrivate() bool {
	return f.view.audience != Public || len(f.policy.shared) > 0
}

// Judge says whether a document may count as a hit. It takes the key of the document's page, and
// whether it was indexed as private. For a revisit of another URL, originalKey is the key of that URL.
func (f *DocumentFilter) Judge(key string, private bool, originalKey string) (Verdict, error) {
	_, isMessage := CutMessageKey(key)
	switch {
	case f.policy.blocksKey(key):
		return Hidden, nil
	case private && f.view.audience == Public && !f.policy.shared.covers(key):
		return Hidden, nil
	case private && f.view.audience == Public && !isMessage:
		return Unsure, nil // The share may leave it out as a secret.
	case f.withheld, isMessage && f.mailURLs, originalKey != "" && f.policy.blocksKey(originalKey):
		return Unsure, nil
	}
	if f.removals {
		if gone, err := f.view.store.HasRemoval(key); gone || err != nil {
			return Unsure, err
		}
	}
	if originalKey != "" && f.privateFiles {
		return f.judgeOriginal(originalKey)
	}
	return Shown, nil
}

// judgeOriginal returns Unsure for a revisit's text if the URL that it came from has any private capture.
func (f *DocumentFilter) judgeOriginal(key string) (Verdict, error) {
	for row, err := range f.view.store.Rows(captures.OneKey(key)) {
		if err != nil || row.Flags.Has(rows.Private) {
			return Unsure, err
		}
	}
	return Shown, nil
}

// ShowsEverything reports whether nothing but mail is withheld from the audience.
func (v *View) ShowsEverything() bool {
	hidesPrivate := v.audience == Public && (v.store.AnyWithheld() || v.store.Totals().PrivateFiles > 0)
	return len(v.policy().blocked) == 0 && !hidesPrivate
}
