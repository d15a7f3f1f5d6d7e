package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

var warrickFlags = map[string]string{"-nc": "--no-clobber", "-ic": "--ignore-case", "-wr": "--repo", "-dr": "--dates"}

// withWarrickFlags respells Warrick's two-letter flags, which would be read as two flags each.
func withWarrickFlags(root *cobra.Command, args []string) []string {
	command, _, _ := root.Find(args)
	if command == nil || command.Name() != "recover" {
		return args
	}
	respelled := slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		if long, found := warrickFlags[name]; found {
			respelled[i] = long + args[i][len(name):]
			name = long
		}
		flag := command.Flag(strings.TrimPrefix(name, "--"))
		needsValue := strings.HasPrefix(name, "--") && flag != nil && flag.NoOptDefVal == ""
		if name == "-o" || needsValue && !hasValue {
			i++ // The next word is the value, even if it looks like a flag.
		}
	}
	return respelled
}
