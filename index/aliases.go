package index

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"revenant/index/internal/rules"
	"revenant/index/urlkey"
)

// An Alias answers a URL that the archive lacks with another. If both end in a slash, it covers all
// beneath them.
type Alias = rules.Alias

var (
	// ErrAliasLoop is returned for a change after which a request could follow aliases for ever.
	ErrAliasLoop = rules.ErrAliasLoop
	// ErrBadAlias is returned for an alias from or to something other than a web address.
	ErrBadAlias = errors.New("an alias joins two http, https or ftp addresses")
	// ErrNoAlias is returned by RemoveAlias for a URL that has no alias of its own.
	ErrNoAlias = errors.New("there is no alias")
)

// SetAlias stores an alias in place of any other from the same URL, and returns it as stored. It
// takes effect at once. It never shows an audience what that audience could not see at its target.
func (a *Archive) SetAlias(alias Alias) (Alias, error) {
	for _, url := range []*string{&alias.From, &alias.To} {
		*url, _, _ = strings.Cut(urlkey.Normalize(*url), "#")
		if !urlkey.Split(*url).HasServer() {
			return Alias{}, fmt.Errorf("%w, and %q is not one", ErrBadAlias, *url)
		}
	}
	return alias, a.changeRules(func(r *rules.Rules) error {
		r.SetAlias(alias)
		return rules.CheckAliases(r.Aliases)
	})
}

// RemoveAlias removes the alias from a URL. An alias from a URL above it stays.
func (a *Archive) RemoveAlias(from string) error {
	return a.changeRules(func(r *rules.Rules) error {
		if !r.RemoveAlias(from) {
			return fmt.Errorf("%w from %s", ErrNoAlias, from)
		}
		// The alias may have kept requests out of a loop of wider ones.
		return rules.CheckAliases(r.Aliases)
	})
}

// Aliases returns the aliases, in order of From.
func (a *Archive) Aliases() []Alias {
	return slices.Clone(a.dir.Rules().Aliases)
}
