package query

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"revenant/index/internal/text/words"
)

const (
	snippetLength = 260 // bytes: about 45 English words or 85 Japanese characters
	snippetLead   = 70  // of which this many come before the first match
	marksWeighed  = 200 // occurrences of one phrase among which the best passage is sought
)

// A Fragment is a piece of a snippet.
type Fragment struct {
	Text  string
	Match bool
}

// A mark is an occurrence of a phrase, in bytes of the source.
type mark struct{ start, end, phrase int }

// Snippet returns the passage of a text that has most of the query's phrases, or its beginning.
func (q *Query) Snippet(text *words.Text) []Fragment {
	marks, source := q.marks(text), text.Source
	start, end := 0, snippetLength
	if len(marks) > 0 {
		best := densest(marks)
		start = max(0, min(best.start-snippetLead, len(source)-snippetLength))
		start = min(boundary(text, start), best.start)
		end = max(start+snippetLength, best.end)
	}
	end = boundary(text, end)

	var fragments []Fragment
	add := func(piece string, match bool) {
		piece = strings.ReplaceAll(piece, "\n", " ")
		if last := len(fragments) - 1; last >= 0 && fragments[last].Match == match {
			fragments[last].Text += piece
		} else if piece != "" {
			fragments = append(fragments, Fragment{piece, match})
		}
	}
	if start > 0 {
		add("… ", false)
	}
	for _, m := range marks {
		if m.end <= start || m.start >= end {
			continue
		}
		from, to := max(m.start, start), min(m.end, end)
		add(source[start:from], false)
		add(source[from:to], true)
		start = to
	}
	add(strings.TrimRight(source[start:end], " \n"), false)
	if end < len(source) {
		add(" …", false)
	}
	return fragments
}

func (q *Query) marks(text *words.Text) []mark {
	var marks []mark
	for n, p := range q.Phrases() {
		at := p.find(text, 0)
		for count := 0; at >= 0 && count < marksWeighed; count++ {
			next := at + len(p.units)
			marks = append(marks, mark{int(text.Units[at].Start), int(text.Units[next-1].End), n})
			at = p.find(text, next)
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
	return marks
}

// densest returns the first mark that the most different phrases follow closely.
func densest(marks []mark) mark {
	best, most := marks[0], 0
	for i, first := range marks {
		var seen uint64
		for _, m := range marks[i:] {
			if m.start > first.start+snippetLength-snippetLead {
				break
			}
			seen |= 1 << (m.phrase % 64)
		}
		if count := bits.OnesCount64(seen); count > most {
			best, most = first, count
		}
	}
	return best
}

// boundary moves an offset forward to the start of a unit, or of a character if none is near.
func boundary(text *words.Text, offset int) int {
	const near = 30
	if offset == 0 || offset >= len(text.Source) {
		return min(offset, len(text.Source))
	}
	i, _ := slices.BinarySearchFunc(text.Units, offset, func(u words.Unit, offset int) int { return int(u.Start) - offset })
	if i < len(text.Units) && int(text.Units[i].Start) <= offset+near {
		return int(text.Units[i].Start)
	}
	if len(text.Source) <= offset+near {
		return len(text.Source)
	}
	for offset < len(text.Source) && !utf8.RuneStart(text.Source[offset]) {
		offset++
	}
	return offset
}
