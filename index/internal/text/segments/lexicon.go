package segments

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A lexicon gives each distinct term a number, counting from 0. It is a hash table that keeps a short term
// inside its slot, so that most look-ups touch one cache line, where a map of strings touches three.
// With a map, an add with text takes nearly a fifth longer.
type lexicon struct {
	terms      []string // by number
	slots      []slot   // their number is a power of two, and at most half of them are taken
	multiplier uint64   // random, so that no text can be made to collide
	firstSlots []int    // the buffer that numberAll reuses
}

type slot struct {
	key    uint64 // 0 if the slot is free
	number uint32
}

// shortTerm is the length up to which packedPrefix holds the whole term.
const shortTerm = 7

// packedPrefix packs a term's first bytes and its length into a number that is never 0. If two terms have
// different numbers, the numbers sort as the terms do.
func packedPrefix(term string) (packed uint64) {
	head := term[:min(len(term), shortTerm)]
	for i := range len(head) {
		packed = packed<<8 | uint64(head[i])
	}
	return packed<<(64-8*len(head)) | uint64(1+min(len(term), shortTerm+1))
}

var hashSeed = maphash.MakeSeed()

// keyOf returns what a slot holds of a term: a short term itself, or the hash of a longer one.
func keyOf(term string) uint64 {
	if len(term) <= shortTerm {
		return packedPrefix(term)
	}
	return maphash.String(hashSeed, term) | 0xff
}

// numberAll appends the numbers of a document's terms. It first reads their slots in a loop without
// branches, only to bring them into the cache, because the processor can then fetch many at once.
func (l *lexicon) numberAll(numbers []uint32, terms Terms) []uint32 {
	l.firstSlots = l.firstSlots[:0]
	if len(l.slots) > 0 {
		for term := range terms.All {
			l.firstSlots = append(l.firstSlots, l.firstSlot(keyOf(term)))
		}
		for i, firstSlot := range l.firstSlots {
			l.firstSlots[i] = int(l.slots[firstSlot].number)
		}
	}
	for term := range terms.All {
		numbers = append(numbers, l.number(term))
	}
	return numbers
}

// number returns a term's number. A new term gets the next free one.
func (l *lexicon) number(term string) uint32 {
	if 2*len(l.terms) >= len(l.slots) {
		l.grow()
	}
	key := keyOf(term)
	for i := l.firstSlot(key); ; i = (i + 1) & (len(l.slots) - 1) {
		s := &l.slots[i]
		if s.key == 0 {
			s.key = key
			s.number = uint32(len(l.terms))
			l.terms = append(l.terms, term)
		}
		if s.key == key && (len(term) <= shortTerm || l.terms[s.number] == term) {
			return s.number
		}
	}
}

// firstSlot returns the slot at which the search for a key starts.
func (l *lexicon) firstSlot(key uint64) int {
	high, low := bits.Mul64(key^l.multiplier, 0x9e3779b97f4a7c15)
	return int((high^low)*l.multiplier>>32) & (len(l.slots) - 1)
}

func (l *lexicon) grow() {
	old := l.slots
	size := max(64, 2*len(l.slots))
	if l.multiplier == 0 {
		l.multiplier = rand.Uint64() | 1
	}
	l.slots = make([]slot, size)
	for _, s := range old {
		if s.key != 0 {
			i := l.firstSlot(s.key)
			for l.slots[i].key != 0 {
				i = (i + 1) & (size - 1)
			}
			l.slots[i] = s
		}
	}
}

// reset empties the lexicon. It keeps its memory, unless that is more than an ordinary page needs.
func (l *lexicon) reset() {
	if len(l.slots) > 1<<14 {
		*l = lexicon{}
	}
	clear(l.slots)
	clear(l.terms)
	l.terms = l.terms[:0]
}
