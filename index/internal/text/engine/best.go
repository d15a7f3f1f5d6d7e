package engine

import "slices"

// Best keeps the best of the matches that it is given, as a request's Limit and PerGroup say.
type Best struct {
	request *Request
	matches []*Match
	floor   *Match
	thinned bool
	trimmed bool
}

// NewBest returns an empty Best.
func NewBest(request *Request) *Best { return &Best{request: request} }

// Floor returns a match that any other must rank before to be kept. It is nil until there are enough.
func (b *Best) Floor() *Match { return b.floor }

// Add offers a match.
func (b *Best) Add(m *Match) {
	if b.floor != nil && Compare(m, b.floor) > 0 {
		return
	}
	b.matches = append(b.matches, m)
	const leastSlack = 100 // Sorting is put off until some matches have gathered.
	if len(b.matches) > b.request.Limit+max(leastSlack, b.request.Limit/4) {
		b.trim()
	}
}

// thin applies Request.PerGroup to the sorted matches.
func (b *Best) thin() {
	ofURL := make(map[string]int, len(b.matches))
	urlsOfFamily := map[uint32]int{}
	b.matches = slices.DeleteFunc(b.matches, func(m *Match) bool {
		isNewURL := ofURL[m.Key] == 0
		if ofURL[m.Key] == b.request.PerGroup || isNewURL && urlsOfFamily[m.Family] == b.request.PerGroup {
			b.thinned = true
			return true
		}
		ofURL[m.Key]++
		if isNewURL && m.Family != 0 {
			urlsOfFamily[m.Family]++
		}
		return false
	})
}

func (b *Best) trim() {
	b.trimmed = true
	slices.SortFunc(b.matches, Compare)
	if b.request.PerGroup > 0 {
		b.thin()
	}
	if len(b.matches) >= b.request.Limit {
		b.matches = slices.Delete(b.matches, b.request.Limit, len(b.matches))
		b.floor = b.matches[len(b.matches)-1]
	}
}

// Result returns the best matches, without counts.
func (b *Best) Result() *Result {
	if b.trimmed || len(b.matches) >= b.request.Limit {
		b.trim()
	}
	slices.SortFunc(b.matches, Compare)
	return &Result{Matches: b.matches, More: b.floor != nil, Thinned: b.thinned}
}
