package segments

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A lexicon numbers terms. It is a hash table that keeps a short term in its slot, so
// that most look-ups touch one cache line, where a map of strings touches three.
type lexicon struct {
	terms      []string // by number
	slots      []slot   // a power of two, at most half of them taken
	multiplier uint64   // random, so that no text can be made to collide
	homes      []int    // numberAll's own
}

type slot struct {
	key    uint64 // 0 if the slot is free
	number uint32
}

// shortTerm is the length up to which a lead is the whole term.
const shortTerm = 7

// lead packs a term's first bytes and its length, so that leads sort as their terms do. It is never 0.
func lead(term string) (packed uint64) {
	head := term[:min(len(term), shortTerm)]
	for i := range len(head) {
		packed = packed<<8 | uint64(head[i])
	}
	return packed<<(64-8*len(head)) | uint64(1+min(len(term), shortTerm+1))
}

var hashSeed = maphash.MakeSeed()

func keyOf(term string) uint64 {
	if len(term) <= shortTerm {
		return lead(term)
	}
	return maphash.String(hashSeed, term) | 0xff
}

// numberAll appends the numbers of a document's terms. It first reads their slots in a loop without
// branches, so that the processor waits for many of them at once.
func (l *lexicon) numberAll(numbers []uint32, terms Terms) []uint32 {
	if l.homes = l.homes[:0]; len(l.slots) > 0 {
		for term := range terms.all {
			l.homes = append(l.homes, l.home(keyOf(term)))
		}
		for i, home := range l.homes {
			l.homes[i] = int(l.slots[home].number)
		}
	}
	for term := range terms.all {
		numbers = append(numbers, l.number(term))
	}
	return numbers
}

// number gives a new term the next one.
func (l *lexicon) number(term string) uint32 {
	if 2*len(l.terms) >= len(l.slots) {
		l.grow()
	}
	key := keyOf(term)
	for i := l.home(key); ; i = (i + 1) & (len(l.slots) - 1) {
		s := &l.slots[i]
		if s.key == 0 {
			s.key, s.number = key, uint32(len(l.terms))
			l.terms = append(l.terms, term)
		}
		if s.key == key && (len(term) <= shortTerm || l.terms[s.number] == term) {
			return s.number
		}
	}
}

func (l *lexicon) home(key uint64) int {
	high, low := bits.Mul64(key^l.multiplier, 0x9e3779b97f4a7c15)
	return int((high^low)*l.multiplier>>32) & (len(l.slots) - 1)
}

func (l *lexicon) grow() {
	old, size := l.slots, max(64, 2*len(l.slots))
	if l.multiplier == 0 {
		l.multiplier = rand.Uint64() | 1
	}
	l.slots = make([]slot, size)
	for _, s := range old {
		if s.key != 0 {
			i := l.home(s.key)
			for l.slots[i].key != 0 {
				i = (i + 1) & (size - 1)
			}
			l.slots[i] = s
		}
	}
}

// reset empties the lexicon. It keeps its room, unless that is more than an ordinary page needs.
func (l *lexicon) reset() {
	if len(l.slots) > 1<<14 {
		*l = lexicon{}
	}
	clear(l.slots)
	clear(l.terms)
	l.terms = l.terms[:0]
}
