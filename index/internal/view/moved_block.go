package view

import (
	"strings"

	"revenant/index/internal/rules"
	"revenant/index/urlkey"
)

// MoveBlock returns the block that covers, in the folder at the URL to, the files that b covers in the folder at
// the URL from. It reports false if b covers nothing there.
func MoveBlock(b rules.Block, from, to string) (rules.Block, bool) {
	isBeneath := Covers([]rules.Block{{URL: from}})
	if !isBeneath(urlkey.Key(b.URL)) {
		return rules.Block{URL: to, Exact: b.Exact}, Covers([]rules.Block{b})(urlkey.Key(from))
	}
	depth := strings.Count(urlkey.Split(from).Path, "/")
	parts := urlkey.Split(urlkey.Normalize(b.URL))
	steps := strings.Split(parts.Path, "/")
	rest := strings.Join(steps[min(depth, len(steps)):], "/")
	return rules.Block{URL: to + rest + parts.Query, Exact: b.Exact}, true
}
