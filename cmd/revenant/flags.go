package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/index"
	"revenant/internal/period"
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
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, complete))
}

// unlimited, given to expects as the most arguments, allows any number of them.
const unlimited = -1

// expects checks that a command has from least to most arguments, none of them empty. wanted describes
// them for the error message.
func expects(least, most int, wanted string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		tooMany := most != unlimited && len(args) > most
		if len(args) < least || tooMany {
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
		if index.IsURL(path) {
			all[i] = path
			continue
		}
		var err error
		if all[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// expectsTargetOrList checks the arguments of a command whose flag --list takes the place of a target.
func expectsTargetOrList(list *bool) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if *list {
			return expects(0, 0, "no URL with --list")(command, args)
		}
		return expects(1, 1, "one URL, or --list")(command, args)
	}
}

// A sizeFlag is a number of bytes, with or without a unit.
type sizeFlag int64

func (s *sizeFlag) Type() string { return "size" }

func (s *sizeFlag) String() string { return humanize.Bytes(uint64(*s)) }

func (s *sizeFlag) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/2 {
		return errors.New("give a size such as 500MB or 2GiB")
	}
	*s = sizeFlag(size)
	return nil
}
