package ingest

import (
	"slices"

	"revenant/index/internal/captures"
	"revenant/index/internal/rules"
	"revenant/index/internal/view"
	"revenant/index/urlkey"
)

// moveAliases takes the repairs that were made at a folder's old URL along to the new one. If another source
// has captures at the old URL they may be its repairs too, so they are repeated and not moved.
func (c *ruleCarrier) moveAliases(from, to string) error {
	if from == "" || urlkey.Key(from) == urlkey.Key(to) {
		return nil
	}
	isInFolder := view.Covers([]rules.Block{{URL: from}})
	isAffected := func(a rules.Alias) bool { return isInFolder(urlkey.Key(a.From)) || isInFolder(urlkey.Key(a.To)) }
	if !slices.ContainsFunc(c.writer.rules.Current().Aliases, isAffected) {
		return nil
	}
	isShared, err := c.hasOtherSource(from)
	if err != nil {
		return err
	}
	move := func(url string) string {
		if !isInFolder(urlkey.Key(url)) {
			return url
		}
		moved, _ := view.MoveBlock(rules.Block{URL: url}, from, to)
		return moved.URL
	}
	return c.writer.rules.Change(func(r *rules.Rules) error {
		for _, old := range slices.Clone(r.Aliases) {
			if isAffected(old) {
				carryAlias(r, old, rules.Alias{From: move(old.From), To: move(old.To)}, isShared)
			}
		}
		return nil
	})
}

// carryAlias puts an alias in the place of an old one, or beside it. It does not replace another of the
// user's aliases, and changes nothing if the result would loop.
func carryAlias(r *rules.Rules, old, moved rules.Alias, keepOld bool) {
	next := rules.Rules{Aliases: slices.Clone(r.Aliases)}
	if !keepOld {
		next.RemoveAlias(old.From)
	}
	key := urlkey.Key(moved.From)
	isTaken := slices.ContainsFunc(next.Aliases, func(a rules.Alias) bool { return urlkey.Key(a.From) == key })
	if !isTaken && key != urlkey.Key(moved.To) {
		next.SetAlias(moved)
	}
	if rules.CheckAliases(next.Aliases) == nil {
		r.Aliases = next.Aliases
	}
}

// hasOtherSource reports whether any source but the writer's has captures at or beneath a URL.
func (c *ruleCarrier) hasOtherSource(url string) (bool, error) {
	store := c.writer.store
	for _, span := range urlkey.Beneath(url) {
		for row, err := range store.Rows(captures.Range{From: span.From, To: span.To}) {
			if err != nil {
				return false, err
			}
			source, _ := store.Source(row.Place.Source)
			if source.Visible() && source.Path != c.writer.source.Path {
				return true, nil
			}
		}
	}
	return false, nil
}
