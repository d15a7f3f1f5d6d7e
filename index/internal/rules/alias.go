package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"revenant/index/urlkey"
)

// LongestChain is how many aliases a request may pass through.
const LongestChain = 16

// ErrAliasLoop is returned for aliases that a request could follow for ever.
var ErrAliasLoop = errors.New("the aliases would loop")

// An Alias answers a URL that the archive lacks with another.
type Alias struct {
	From, To string
}

// IsPrefix reports whether the alias covers all beneath From, as it does if both URLs end in a slash.
func (a Alias) IsPrefix() bool {
	return isDirectory(a.From) && isDirectory(a.To)
}

func isDirectory(url string) bool {
	return strings.HasSuffix(url, "/") && !strings.Contains(url, "?")
}

// SetAlias adds an alias in place of any other from the same URL. It does not check for loops.
func (r *Rules) SetAlias(a Alias) {
	r.RemoveAlias(a.From)
	r.Aliases = append(r.Aliases, a)
	slices.SortFunc(r.Aliases, func(x, y Alias) int { return strings.Compare(x.From, y.From) })
}

// RemoveAlias removes the alias from a URL, however it is spelled, and reports whether there was one.
func (r *Rules) RemoveAlias(from string) bool {
	key := urlkey.Key(from)
	before := len(r.Aliases)
	r.Aliases = slices.DeleteFunc(r.Aliases, func(a Alias) bool { return urlkey.Key(a.From) == key })
	return len(r.Aliases) < before
}

// An AliasTable holds aliases by the URL key of their From.
type AliasTable map[string]Alias

// NewAliasTable returns the table of some aliases.
func NewAliasTable(aliases []Alias) AliasTable {
	table := AliasTable{}
	for _, a := range aliases {
		table[urlkey.Key(a.From)] = a
	}
	return table
}

// Apply returns the narrowest alias that covers a URL, and the URL that it leads to.
func (t AliasTable) Apply(url string) (a Alias, target string, found bool) {
	if len(t) == 0 {
		return Alias{}, "", false
	}
	a, found = t[urlkey.Key(url)]
	if found && !a.IsPrefix() {
		return a, a.To, true
	}
	parts := urlkey.Split(urlkey.Resolve(url, url)) // Resolving removes dot segments.
	if !parts.HasServer() {
		return Alias{}, "", false
	}
	for directory := parts.Path + "/"; directory != ""; {
		directory = directory[:strings.LastIndexByte(directory, '/')]
		a, found = t[urlkey.Key(parts.Origin()+directory)]
		if found && a.IsPrefix() {
			return a, a.To + strings.TrimPrefix(parts.Path[len(directory):], "/") + parts.Query, true
		}
	}
	return Alias{}, "", false
}

// anyName stands for a name that no alias mentions.
const anyName = "…"

// CheckAliases returns ErrAliasLoop if some URL would be led round in a circle, or to ever longer URLs.
//
// It is enough to start at each From, and at one unknown name beneath it: every endless chain has a
// step after which the rest of the URL, beneath that step's From, is never looked at again.
func CheckAliases(aliases []Alias) error {
	table := NewAliasTable(aliases)
	for _, a := range aliases {
		if urlkey.Key(a.From) == urlkey.Key(a.To) {
			return fmt.Errorf("%w: %s and %s are already one address to the archive", ErrAliasLoop, a.From, a.To)
		}
		err := table.checkChain(a.From)
		if err == nil && a.IsPrefix() {
			err = table.checkChain(a.From + anyName)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t AliasTable) checkChain(url string) error {
	chain := []string{url}
	seen := map[string]bool{urlkey.Key(url): true}
	for range LongestChain + 1 {
		_, next, found := t.Apply(chain[len(chain)-1])
		if !found {
			return nil
		}
		chain = append(chain, next)
		key := urlkey.Key(next)
		if seen[key] {
			return fmt.Errorf("%w: %s", ErrAliasLoop, strings.Join(chain, " -> "))
		}
		seen[key] = true
	}
	return fmt.Errorf("%w: %s, and so on for more than %d steps", ErrAliasLoop, strings.Join(chain[:4], " -> "), LongestChain)
}
