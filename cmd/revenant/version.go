package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"revenant/index"
)

// release is set by the linker in a distributed build.
var release string

func version() string {
	name := release
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s (archive format %d, %s, %s/%s)", name, index.FormatVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (app *application) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Long:    "Print the program's version, and the newest archive format that it reads.",
		Example: "  revenant version",
		Args:    expects(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(app.console, "revenant", version())
			return err
		},
	}
}
