package resolve

import (
	"errors"
	"slices"
	"strings"

	"revenant/index/internal/fuzzy"
	"revenant/index/urlkey"
)

// A Callback is the name of a JSONP function, as a capture calls it and as a request wants it.
// Both are plain JavaScript names, perhaps with dots.
type Callback struct {
	Captured, Asked string
}

// tryFuzzy finds a capture that differs only in values such as session ids and clocks, at the URL
// or at another name of its directory's index.
func (r *resolution) tryFuzzy() (Result, error) {
	url := r.request.URL
	asked := fuzzy.Parse(r.key(url))
	result, err := r.match(url, &asked)
	directory, files := urlkey.IndexNames(url)
	if !errors.Is(err, ErrNotArchived) || directory == "" {
		return result, err
	}
	for _, other := range append([]string{directory}, files...) {
		address := fuzzy.Parse(r.key(other))
		if address.Stable == asked.Stable || r.view.Blocked(other) {
			continue
		}
		result, err = r.match(other, &address)
		if !errors.Is(err, ErrNotArchived) {
			result.Matched = joinReasons("index", result.Matched)
			return result, err
		}
	}
	return Result{}, ErrNotArchived
}

// match returns the best of the captures that may answer for a URL.
func (r *resolution) match(url string, asked *fuzzy.Address) (Result, error) {
	siblings, err := r.view.Siblings(asked)
	if err != nil {
		return Result{}, err
	}
	keys := append([]string{asked.Stable}, siblings...)
	choices, err := r.chooseEach(url, keys)
	if err != nil {
		return Result{}, err
	}
	if len(choices) == 0 {
		return Result{}, ErrNotArchived
	}
	otherKeys, err := r.view.Witnesses(asked)
	if err != nil {
		return Result{}, err
	}
	others, err := r.chooseEach(url, slices.DeleteFunc(otherKeys, func(key string) bool { return slices.Contains(keys, key) }))
	if err != nil {
		return Result{}, err
	}
	var witnesses []fuzzy.Candidate
	for _, c := range slices.Concat(choices, others) {
		if c.status/100 == 2 {
			witnesses = append(witnesses, c.candidate())
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return a.rank.compare(b.rank) })
	for _, c := range choices {
		verdict, matches := fuzzy.Match(asked, new(c.candidate()), witnesses)
		if !matches {
			continue
		}
		if result, ok := r.fuzzyResult(&c, verdict); ok {
			return result, nil
		}
	}
	return Result{}, ErrNotArchived
}

// chooseEach returns the best capture of each key that has a usable one.
func (r *resolution) chooseEach(url string, keys []string) (choices []choice, err error) {
	for _, key := range keys {
		best, err := r.chooseKey(url, key)
		if err != nil {
			return nil, err
		}
		// A server's redirect that only adds or drops a session id could lead back here for ever.
		changesOnlyValues := best.redirect != "" && fuzzy.Parse(urlkey.Key(best.redirect)).Stable == fuzzy.Parse(key).Stable
		if best.usable() && best.capture.NotGET != r.isGET() && !changesOnlyValues {
			choices = append(choices, best)
		}
	}
	return choices, nil
}

func (c *choice) candidate() fuzzy.Candidate {
	return fuzzy.Candidate{Address: fuzzy.Parse(c.capture.Key), Time: c.capture.Time, MIME: c.capture.MIME, Digest: c.capture.Digest}
}

// fuzzyResult makes the result of a match, unless the URLs show a difference that their keys hide.
func (r *resolution) fuzzyResult(c *choice, verdict fuzzy.Verdict) (Result, bool) {
	asked, captured := urlkey.Split(r.request.URL), urlkey.Split(c.capture.URL)
	// A key writes both a space and an escaped plus sign as "+".
	hasSpace := strings.Contains(asked.Query+captured.Query, "+") || strings.Contains(asked.Query+captured.Query, "%20")
	if hasSpace && countPluses(asked.Query) != countPluses(captured.Query) {
		return Result{}, false
	}
	result := Result{Capture: c.capture, Status: c.status, Matched: verdict.Reason}
	if verdict.Reason == fuzzy.Spelling && (fuzzy.HasDroppedSession(asked.Query) || fuzzy.HasDroppedSession(captured.Query)) {
		result.Matched = "session"
	}
	if verdict.Callback != "" {
		result.Callback = Callback{Captured: argumentIn(captured.Query, verdict.Callback), Asked: argumentIn(asked.Query, verdict.Callback)}
		if result.Callback.Captured == "" || result.Callback.Asked == "" {
			return Result{}, false
		}
	}
	isIndex := strings.HasSuffix(captured.Path, "/") || urlkey.IsIndexFile(c.capture.URL)
	if isIndex && r.isGET() && !urlkey.IsIndexFile(r.request.URL) && !strings.Contains(asked.Path, ";") {
		result.Redirect = withSlash(r.request.URL, true)
	}
	return result, true
}

func countPluses(query string) int {
	return strings.Count(strings.ToLower(query), "%2b")
}

// argumentIn returns the value of a query's argument in its own letter case, or "".
func argumentIn(query, name string) string {
	for argument := range strings.FieldsFuncSeq(query, func(c rune) bool { return c == '?' || c == '&' || c == ';' }) {
		own, value, _ := strings.Cut(urlkey.Unescape(argument), "=")
		if strings.EqualFold(own, name) {
			return value
		}
	}
	return ""
}
