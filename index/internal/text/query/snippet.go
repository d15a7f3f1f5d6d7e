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
	snippetLength  = 260 // bytes: about 45 English words or 85 Japanese characters
	snippetLead    = 70  // bytes that come before the first match
	maxOccurrences = 200 // of one phrase, among which the best passage is sought
)

// A Fragment is a piece of a snippet.
type Fragment struct {
	Text  string
	Match bool
}

// An occurrence is a place where a text has a phrase: its offsets in the source, and the phrase's index.
type occurrence struct{ start, end, phrase int }

// Snippet returns the passage of a text that has the most of the query's phrases. If the text has none, it
// returns the text's beginning.
func (q *Query) Snippet(text *words.Text) []Fragment {
	occurrences := q.occurrences(text)
	source := text.Source
	start, end := 0, snippetLength
	if len(occurrences) > 0 {
		best := densest(occurrences)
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
	for _, m := range occurrences {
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

// occurrences finds the query's phrases in a text, and returns them in the order of the text.
func (q *Query) occurrences(text *words.Text) []occurrence {
	var occurrences []occurrence
	for n, p := range q.Phrases() {
		at := p.find(text, 0)
		for count := 0; at >= 0 && count < maxOccurrences; count++ {
			next := at + len(p.units)
			occurrences = append(occurrences, occurrence{int(text.Units[at].Start), int(text.Units[next-1].End), n})
			at = p.find(text, next)
		}
	}
	slices.SortFunc(occurrences, func(a, b occurrence) int { return cmp.Compare(a.start, b.start) })
	return occurrences
}

// densest returns the occurrence that starts the passage with the most different phrases. Of equally good
// passages it takes the first.
func densest(occurrences []occurrence) occurrence {
	best := occurrences[0]
	most := 0
	for i, first := range occurrences {
		var seen uint64
		for _, m := range occurrences[i:] {
			if m.start > first.start+snippetLength-snippetLead {
				break
			}
			seen |= 1 << (m.phrase % 64)
		}
		if count := bits.OnesCount64(seen); count > most {
			best = first
			most = count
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
