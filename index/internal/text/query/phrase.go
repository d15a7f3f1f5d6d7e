package query

import (
	"slices"
	"strings"

	"revenant/index/internal/text/words"
)

// A Phrase is one or more units that must stand together. A single word is a phrase too.
type Phrase struct {
	InTitle bool
	Field   string // the field of mail that must hold it, if any
	// Terms are all in the index for a text that holds the phrase.
	Terms []Term
	// Seams holds groups of alternatives. Such a text has a seam of every group.
	Seams [][]uint32
	units []unit
}

// A Term is something to look up in the index.
type Term struct {
	Forms  []string // any will do; the first is what was typed
	Prefix bool     // so will any word that starts with the first
}

type unit struct {
	Term
	joined bool
}

func (t *Term) matches(word string) bool {
	return slices.Contains(t.Forms, word) || t.Prefix && strings.HasPrefix(word, t.Forms[0])
}

// newPhrase returns the phrase of units [from, to) of a text.
func newPhrase(text *words.Text, from, to int, prefix bool) Phrase {
	var p Phrase
	for i := from; i < to; i++ {
		term := Term{Forms: []string{text.Term(i)}}
		if !text.Units[i].Unspaced {
			if term.Prefix = prefix && i == to-1; !term.Prefix {
				term.Forms = words.Forms(term.Forms[0])
			}
		}
		joined := i > from && text.Units[i].Joined
		p.units = append(p.units, unit{term, joined})
		if joined {
			p.Terms = append(p.Terms, Term{Forms: []string{text.Pair(i)}})
		} else if i+1 == to || !text.Units[i+1].Joined {
			p.Terms = append(p.Terms, term)
		}
		if start, ok := text.SeamStart(i); ok && start >= from && !term.Prefix {
			p.Seams = append(p.Seams, seamsOf(p.units[start-from:]))
		}
	}
	return p
}

// seamsOf returns the different seams of some units, in all their forms.
func seamsOf(units []unit, chosen ...string) (seams []uint32) {
	if len(units) == 0 {
		return []uint32{words.Seam(chosen...)}
	}
	for _, form := range units[0].Forms {
		seams = append(seams, seamsOf(units[1:], append(chosen, form)...)...)
	}
	slices.Sort(seams)
	return slices.Compact(seams)
}

// NeedsText reports whether a text can have all the phrase's terms and not the phrase.
func (p Phrase) NeedsText() bool { return len(p.Terms) > 1 }

// OccursIn reports whether text holds the phrase.
func (p Phrase) OccursIn(text *words.Text) bool { return p.find(text, 0) >= 0 }

// find returns the first unit at or after from where the phrase starts, or -1.
func (p Phrase) find(text *words.Text, from int) int {
	for start := from; start+len(p.units) <= len(text.Units); start++ {
		i := 0
		for i < len(p.units) && p.units[i].matches(text.Term(start+i)) && (!p.units[i].joined || text.Units[start+i].Joined) {
			i++
		}
		if i == len(p.units) {
			return start
		}
	}
	return -1
}
