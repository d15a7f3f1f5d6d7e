package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/inconshreveable/mousetrap"
	"github.com/spf13/cobra"
)

// droppedAsServe rewrites a command line that names paths and no command, as when a folder is
// dropped on the program, to one that serves them and opens the browser.
func droppedAsServe(root *cobra.Command, args []string) []string {
	rest := args
	if len(rest) > 1 && rest[0] == "--archive" {
		rest = rest[2:]
	} else if len(rest) > 0 && strings.HasPrefix(rest[0], "--archive=") {
		rest = rest[1:]
	}
	if len(rest) == 0 || strings.HasPrefix(rest[0], "-") {
		return args
	}
	if command, _, _ := root.Find(rest[:1]); command != root {
		return args
	}
	// A word that names no file is taken for a mistyped command, unless a slash or a dot makes it a path.
	if _, err := os.Stat(rest[0]); err != nil && !strings.ContainsAny(rest[0], `/\.`) {
		return args
	}
	if mousetrap.StartedByExplorer() && filepath.IsAbs(rest[0]) {
		// Explorer may start us in a system folder. If this fails, creating the archive says why.
		_ = os.Chdir(filepath.Dir(rest[0]))
	}
	return append([]string{"serve", "--open", "--any-port"}, args...)
}

// keepWindowOpen lets the user read the output where Windows would close its window at once.
func keepWindowOpen(worthReading bool) {
	if worthReading && mousetrap.StartedByExplorer() {
		fmt.Fprint(os.Stderr, "\nTo start, drop a folder or a WARC file on this program. Press Enter to close.")
		_, _ = fmt.Scanln() // Any key press or error will do.
	}
}
