package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"revenant/index"
	"revenant/index/period"
)

// A dateFlag is a date in any of the accepted spellings. Unset, it is all time.
type dateFlag period.Period

func (d *dateFlag) Type() string   { return "date" }
func (d *dateFlag) String() string { return period.Period(*d).Digits() }

func (d *dateFlag) Set(text string) error {
	p, err := period.Parse(text)
	*d = dateFlag(p)
	return err
}

func dateVar(command *cobra.Command, p *period.Period, name, usage string) {
	command.Flags().Var((*dateFlag)(p), name, usage)
}

// A choiceFlag is one of a few words, in any letter case.
type choiceFlag struct {
	value   *string
	choices []string
}

func (c choiceFlag) Type() string   { return strings.Join(c.choices, "|") }
func (c choiceFlag) String() string { return *c.value }

func (c choiceFlag) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = text
	return nil
}

// choiceVar defines a flag whose default is the first choice.
func choiceVar(command *cobra.Command, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	command.Flags().Var(choiceFlag{value, choices}, name, usage)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// expects checks the number of arguments, and names those that are wanted. A negative most is no limit.
func expects(least, most int, wanted string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("%s takes %s", command.Name(), wanted)
		}
		if slices.Contains(args, "") {
			return fmt.Errorf("%s was given an empty argument", command.Name())
		}
		return nil
	}
}

// absolute prepares paths for a job, which may run in a process with another working folder.
func absolute(paths []string) ([]string, error) {
	all := make([]string, len(paths))
	for i, path := range paths {
		if all[i] = path; index.IsURL(path) {
			continue
		}
		var err error
		if all[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkCollection refuses a name that no source has, which would silently match nothing.
func checkCollection(a *index.Archive, name string) error {
	if name == "" || a.HasCollection(name) {
		return nil
	}
	return fmt.Errorf("there is no collection named %q: the status command lists them", name)
}
