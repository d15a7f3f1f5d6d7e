// Package view decides who may see what. It is the only way from a stored row to a capture, a
// message or a count, so code that is given a View cannot show too much by forgetting a check.
//
//	             public  private     blocked
//	Public       yes     if shared   no
//	Owner        yes     yes         no
//	Indexer      yes     yes         yes
package view

import (
	"slices"
	"sync"
	"sync/atomic"

	"revenant/index/internal/captures"
	"revenant/index/internal/rules"
	"revenant/index/urlkey"
	"revenant/internal/rows"
)

// An Audience is whom a View is for.
type Audience int

// The audiences. The zero value sees the least.
const (
	// Public is anyone: a visitor of a public server, an archived site's scripts, or the reader of an export.
	Public Audience = iota
	// Owner is the user's own browser and commands.
	Owner
	// Indexer ignores the user's rules, so that changing one needs no indexing. It never shows anything.
	Indexer
)

// A Gate holds the rules in force for one store, and makes its views. It is safe for concurrent use.
type Gate struct {
	store   *captures.Store
	inspect Inspector

	changing sync.Mutex // held from reading the policy to replacing it
	policy   atomic.Pointer[policy]

	counts     Cached[*Counts]
	superseded Cached[map[string]bool]
	largest    Cached[ranking]
	overruled  Cached[[]urlkey.Span]
}

// NewGate returns the gate of a store. Until SetCopies is called, any block also withholds every
// file that holds records.
func NewGate(store *captures.Store, r rules.Rules) *Gate {
	g := &Gate{store: store}
	g.policy.Store(newPolicy(r))
	g.counts.MayLag = true
	g.largest.MayLag = true
	g.overruled.MayLag = true
	return g
}

// SetRules puts rules in force at once, in every view.
func (g *Gate) SetRules(r rules.Rules) {
	g.changing.Lock()
	defer g.changing.Unlock()
	old, next := g.policy.Load(), newPolicy(r)
	next.copies = old.copies
	if !slices.Equal(old.blocked, next.blocked) {
		next.copies.Cleared = nil
	}
	g.policy.Store(next)
}

// SetCopies says which files hold copies of what some blocks cover. If other blocks have come into
// force since, no file counts as cleared.
func (g *Gate) SetCopies(blocks []rules.Block, copies Copies) {
	g.changing.Lock()
	defer g.changing.Unlock()
	next := *g.policy.Load()
	next.copies = copies
	if !slices.Equal(next.blocked, blockedBy(blocks)) {
		next.copies.Cleared = nil
	}
	g.policy.Store(&next)
}

// View returns the store as an audience may see it.
func (g *Gate) View(audience Audience) *View {
	return &View{gate: g, store: g.store, audience: audience}
}

// A View is the store as one audience may see it. Each call goes by the rules that are in force
// then, so a View can be kept for as long as the store is open.
type View struct {
	gate     *Gate
	store    *captures.Store
	audience Audience
}

// Audience returns whom the view is for.
func (v *View) Audience() Audience {
	return v.audience
}

// ForPublic returns the view of the same store that anyone may have.
func (v *View) ForPublic() *View {
	return v.gate.View(Public)
}

var noRules = &policy{}

func (v *View) policy() *policy {
	if v.audience == Indexer {
		return noRules
	}
	return v.gate.policy.Load()
}

// Capture describes a row, if the audience may see it and its source is being served.
func (v *View) Capture(row *rows.Row) (Capture, bool) {
	source, served := v.served(row.Place.Source)
	if !served {
		return Capture{}, false
	}
	shown, private := v.judge(row, &source)
	if !shown {
		return Capture{}, false
	}
	return describe(row, &source, private), true
}

// Shows reports whether the audience may see a capture, which may have come from another view or
// from before a rule. A capture whose source has just been replaced can still be seen.
func (v *View) Shows(c *Capture) bool {
	source, _ := v.store.Source(c.row.Place.Source)
	shown, _ := v.judge(&c.row, &source)
	return shown
}

// judge is the one place that decides whether a row is shown, and whether it counts as private.
func (v *View) judge(row *rows.Row, source *captures.Source) (shown, private bool) {
	p := v.policy()
	if p.blocksRow(row) {
		return false, false
	}
	private = row.Flags.Has(rows.Private) || row.AnswersLogIn() || source.Withheld && v.audience != Indexer
	if private && p.sharesRow(row) {
		// Shared mail stays marked as private, so that it is still served without scripts or CORS.
		return true, row.Message != ""
	}
	return !private || v.audience != Public, private
}

// At returns the capture that lies at a location.
func (v *View) At(location rows.Location) (c Capture, visible bool, err error) {
	row, found, err := v.store.At(location)
	if !found || err != nil {
		return Capture{}, false, err
	}
	c, visible = v.Capture(&row)
	return c, visible, nil
}

func (v *View) served(id uint32) (captures.Source, bool) {
	source, found := v.store.Source(id)
	return source, found && source.Visible()
}

// Blocked reports whether a URL is withheld by a block. For the public it is false of mail and of private
// copies, since a 451 would show that they exist.
func (v *View) Blocked(url string) bool {
	p := v.policy()
	if len(p.blocked) == 0 {
		return false
	}
	return v.BlockedKey(urlkey.Key(url)) || v.audience != Public && v.isBlockedMail(url)
}

// BlockedKey is Blocked for a URL key, without regard to messages.
func (v *View) BlockedKey(key string) bool {
	p := v.policy()
	if private, isCopy := p.copies.Keys[key]; isCopy && (!private || v.audience != Public) {
		return true
	}
	return p.blocked.covers(key)
}

// Aliases returns the user's aliases, which must not be changed. They may name private URLs, so they
// are for finding captures and never for showing.
func (v *View) Aliases() rules.AliasTable {
	return v.policy().aliases
}

// HasCollection reports whether the audience may know of a collection.
func (v *View) HasCollection(name string) bool {
	total := v.store.Collection(name)
	if v.audience != Public {
		return total.Sources > 0
	}
	return total.Captures > total.Private || total.Sources > 0 && len(v.policy().shared) > 0
}
