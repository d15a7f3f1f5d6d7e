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
	// Terms are what to look up. A text that holds the phrase has all of them in the index.
	Terms []Term
	// PairHashes has a group for each pair of neighbouring units, with a hash for each combination of
	// their forms. A text that holds the phrase has at least one hash of every group.
	PairHashes [][]uint32
	units      []unit
	address    string // if it is not empty, the Field must have exactly this mail address
}

// A Term is something to look up in the index.
type Term struct {
	Forms  []string // a text may have any of them; the first is what was typed
	Prefix bool     // any word that starts with the first form matches too
}

// A unit is one word or unspaced character of a phrase.
type unit struct {
	Term
	joined bool // it must directly follow the previous unit, as in words.Unit
}

// Equal reports whether two terms look up the same words.
func (t Term) Equal(other Term) bool {
	return t.Prefix == other.Prefix && slices.Equal(t.Forms, other.Forms)
}

func (t Term) matches(word string) bool {
	return slices.Contains(t.Forms, word) || t.Prefix && strings.HasPrefix(word, t.Forms[0])
}

// newPhrase returns the phrase of units [from, to) of a text. If prefix is set, its last word is a prefix.
func newPhrase(text *words.Text, from, to int, prefix bool) Phrase {
	var p Phrase
	for i := from; i < to; i++ {
		term := Term{Forms: []string{text.Term(i)}}
		if !text.Units[i].Unspaced {
			term.Prefix = prefix && i == to-1
			if !term.Prefix {
				term.Forms = words.Forms(term.Forms[0])
			}
		}
		joined := i > from && text.Units[i].Joined
		p.units = append(p.units, unit{term, joined})
		// A run of joined characters is looked up by its bigrams alone.
		if joined {
			p.Terms = append(p.Terms, bigramAt(text, i, from, to))
		} else if i+1 == to || !text.Units[i+1].Joined {
			p.Terms = append(p.Terms, term)
		}
		if start, ok := text.PairStart(i); ok && start >= from && !term.Prefix {
			p.PairHashes = append(p.PairHashes, pairHashesOf(p.units[start-from:]))
		}
	}
	return p
}

// bigramAt returns the term for units i-1 and i of the phrase of units [from, to). In a run of three
// characters or more, which may be a name, they may also be parted.
func bigramAt(text *words.Text, i, from, to int) Term {
	term := Term{Forms: []string{text.Bigram(i)}}
	if i-1 > from && text.Units[i-1].Joined || i+1 < to && text.Units[i+1].Joined {
		term.Forms = append(term.Forms, text.PartedBigram(i))
	}
	return term
}

// pairHashesOf returns the distinct pair hashes of some units, for every combination of their forms.
// Chosen holds the forms that the recursion has picked for the units before them.
func pairHashesOf(units []unit, chosen ...string) (pairHashes []uint32) {
	if len(units) == 0 {
		return []uint32{words.PairHash(chosen...)}
	}
	for _, form := range units[0].Forms {
		pairHashes = append(pairHashes, pairHashesOf(units[1:], append(chosen, form)...)...)
	}
	slices.Sort(pairHashes)
	return slices.Compact(pairHashes)
}

// NeedsText reports whether a text can have all the phrase's terms and not the phrase.
func (p Phrase) NeedsText() bool { return len(p.Terms) > 1 }

// OccursIn reports whether text holds the phrase.
func (p Phrase) OccursIn(text *words.Text) bool {
	if p.address != "" {
		return hasAddress(text.Source, p.address)
	}
	return p.find(text, 0) >= 0
}

// find returns the first unit at or after from where the phrase starts, or -1.
func (p Phrase) find(text *words.Text, from int) int {
	for start := from; start+len(p.units) <= len(text.Units); start++ {
		if p.startsAt(text, start) {
			return start
		}
	}
	return -1
}

func (p *Phrase) startsAt(text *words.Text, start int) bool {
	for i := range p.units {
		u := &p.units[i]
		if !u.matches(text.Term(start + i)) {
			return false
		}
		if u.joined && !text.Units[start+i].Joined && !p.bridges(text, start, i) {
			return false
		}
	}
	return true
}

// bridges reports whether the phrase's unit i may follow a gap in the text, as in 山田・太郎. On each side of
// the gap the phrase must have two characters, or on one side a character that stands alone, as in 林 太郎.
// So 東京都 does not find 東京・都内.
func (p *Phrase) bridges(text *words.Text, start, i int) bool {
	at := start + i
	twoBefore := p.units[i-1].joined
	twoAfter := i+1 < len(p.units) && p.units[i+1].joined
	aloneBefore := !text.Units[at-1].Joined
	aloneAfter := at+1 == len(text.Units) || !text.Units[at+1].Joined
	return text.Units[at].Parted && (twoBefore && (twoAfter || aloneAfter) || aloneBefore && twoAfter)
}
