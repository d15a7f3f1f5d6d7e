package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/seq"
)

// Alias stores an alias, or lists them all.
type Alias struct {
	From, To string
	List     bool
}

// Run implements control.Job.
func (j *Alias) Run(ctx context.Context, a *index.Archive, out control.Output) error {
	if !j.List {
		return j.set(ctx, a, out)
	}
	for _, alias := range a.Aliases() {
		if err := printCells(out, []string{alias.From, alias.To}); err != nil {
			return err
		}
	}
	return nil
}

func (j *Alias) set(ctx context.Context, a *index.Archive, out control.Output) error {
	from, err := aliasURL(j.From)
	if err != nil {
		return err
	}
	to, err := aliasURL(j.To)
	if err != nil {
		return err
	}
	earlier := a.Aliases()
	alias, err := a.SetAlias(index.Alias{From: from, To: to})
	if err != nil {
		return explainLoop(err)
	}
	for _, old := range earlier {
		if urlkey.Key(old.From) == urlkey.Key(alias.From) && old.To != alias.To {
			out.Notify("Note: this replaces the alias to " + old.To)
		}
	}
	note, err := noteOnAlias(ctx, a, alias)
	if err != nil {
		return err
	}
	if note != "" {
		out.Notify("Note: " + note)
	}
	extent := ""
	if alias.IsPrefix() {
		extent = ", and likewise for all beneath it"
	}
	_, err = fmt.Fprintf(out, "%s now answers for %s%s.\n", console.Plain(alias.To), console.Plain(alias.From), extent)
	return err
}

// noteOnAlias says why an alias may not do what the user expects, or returns "".
func noteOnAlias(ctx context.Context, a *index.Archive, alias index.Alias) (string, error) {
	owner := a.Owner()
	if owner.Blocked(alias.From) || owner.Blocked(alias.To) {
		return "a block covers it, and a block wins over an alias.", nil
	}
	if alias.IsPrefix() {
		present, err := seq.Any(owner.Lookup(ctx, index.Query{Spans: urlkey.Beneath(alias.To)}))
		if present || err != nil {
			return "", err
		}
		return "the archive has nothing under " + alias.To + " itself.", nil
	}
	result, err := owner.Resolve(ctx, index.Request{URL: alias.From})
	switch {
	case errors.Is(err, index.ErrBlocked):
		return "a block covers it, and a block wins over an alias.", nil
	case errors.Is(err, index.ErrNotArchived), err == nil && result.IsError():
		return "the archive lacks " + alias.To + " too.", nil
	case err != nil:
		return "", err
	case result.Matched == "":
		return alias.From + " was captured, and its own captures come first.", nil
	case result.Capture.Private:
		return alias.To + " is private, so only you will be given it.", nil
	case strings.HasSuffix(alias.From, "/") != strings.HasSuffix(alias.To, "/"):
		return "this is for one URL. To cover all beneath it, end both addresses in a slash.", nil
	}
	return "", nil
}

// aliasURL returns one side of an alias, from an address as people paste it.
func aliasURL(typed string) (string, error) {
	url, err := ruleURL(typed)
	if err != nil || !urlkey.Split(url).HasServer() {
		return "", control.UsageError("%q is not an original web address without wildcards: give one such as www.example.org/~kim/", typed)
	}
	return url, nil
}

func explainLoop(err error) error {
	if errors.Is(err, index.ErrAliasLoop) {
		return fmt.Errorf("%w; nothing was changed", err)
	}
	return err
}

// Unalias removes an alias.
type Unalias struct {
	From string
}

// Run implements control.Job.
func (j *Unalias) Run(_ context.Context, a *index.Archive, out control.Output) error {
	from, err := aliasURL(j.From)
	if err != nil {
		return err
	}
	err = a.RemoveAlias(from)
	if errors.Is(err, index.ErrNoAlias) {
		return fmt.Errorf(`%w: "revenant alias --list" shows them`, err)
	}
	if err != nil {
		return explainLoop(err)
	}
	_, err = fmt.Fprintf(out, "Removed the alias from %s.\n", console.Plain(from))
	return err
}
