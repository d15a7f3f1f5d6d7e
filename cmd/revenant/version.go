package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"revenant/index"
)

// release is set by the linker in a distributed build.
var release string

// thisBuild returns the name of the running build. It must be called at the start, since a new
// build may replace the program's file while this one runs.
func thisBuild() string {
	program, _ := os.Executable() // Without a path, the name of the release has to do.
	return buildName(releaseName(), program)
}

// userAgent is the name by which a recovery introduces itself to web archives.
func userAgent() string {
	return "Revenant/" + strings.Trim(strings.Fields(version())[0], "()") + " (recovers lost sites from web archives)"
}

func releaseName() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

func version() string {
	return fmt.Sprintf("%s (archive format %d, %s, %s/%s)",
		releaseName(), index.FormatVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// buildName returns a name that programs share only if they have the same code. Where the name of
// the release does not promise that, a hash of the start of the program's file is added. Go's
// linker puts the build id there, which changes with any of the code.
func buildName(name, program string) string {
	const startSize = 64 << 10
	unnamed := name == "" || name == "(devel)" || name == "unreleased"
	if !unnamed && !strings.HasSuffix(name, "dirty") {
		return name
	}
	file, err := os.Open(program)
	if err != nil {
		return name
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, startSize)); err != nil {
		return name
	}
	return fmt.Sprintf("%s build %.4x", name, sum.Sum(nil))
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
