package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/internal/dedup"
)

const defaultDatabase = "revenant-dedup.sqlite"

// These patterns match the parts of a URL that may be secret.
var (
	credentials = regexp.MustCompile(`://.*@`)
	urlQuery    = regexp.MustCompile(`(://[^?#]*[?#]).*`)
)

// hideSecrets removes passwords and queries from the URLs in a text. Messages need it when they quote
// an argument, as the one for a mistyped -db=mysql://… does.
func hideSecrets(text string) string {
	hidden := urlQuery.ReplaceAllString(text, "${1}…")
	if strings.Count(hidden, "@") == strings.Count(text, "@") {
		return credentials.ReplaceAllString(hidden, "://…@")
	}
	// The @ may end a password that holds a question mark, or be part of a token.
	before, _, _ := strings.Cut(text, "://")
	return before + "://…"
}

// A dedupRun holds the flags and the state of one dedup command.
type dedupRun struct {
	*application
	address  string // as given with --db
	location string
	release  dedup.ReleaseOptions

	db         *dedup.DB
	incomplete bool // some input was damaged or unreadable
}

func (app *application) dedupCommand() *cobra.Command {
	d := &dedupRun{application: app}
	command := &cobra.Command{
		Use:     "dedup",
		GroupID: groupUpkeep,
		Short:   "Combine many crawlers' WARCs into a release without duplicates",
		Long: `Combine many crawlers' WARCs into one release in which repeated payloads are revisit
records. Everyone scans their files into one MySQL-compatible database, a worker resolves
the duplicates, and anyone writes the release. Alone, you need no server: the database is
then a SQLite file. No input is ever changed.`,
		Example: `  revenant dedup run ~/crawls --out release
  export REVENANT_DB=mysql://taro@db.example.org/geocities
  revenant dedup scan ~/crawls --location https://files.example.org/taro/
  revenant dedup resolve --follow
  revenant dedup release --out release`,
		// Cobra's own message would repeat the argument, which may be a database with its password.
		Args: expects(0, 0, "one of scan, resolve, forget, release and run"),
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.PersistentFlags().StringVar(&d.address, "db", "",
		"the `database`: mysql://user:password@host:port/name, or a SQLite file "+
			"(default $REVENANT_DB, or ./"+defaultDatabase+")")
	command.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		return command.Root().FlagErrorFunc()(failed, errors.New(hideSecrets(err.Error())))
	})
	command.AddCommand(d.scanCommand(), d.resolveCommand(), d.forgetCommand(), d.releaseCommand(), d.runCommand())
	return command
}

// runSteps opens the database, and runs the steps in order until one fails.
func (d *dedupRun) runSteps(ctx context.Context, create bool, steps ...func(context.Context) error) (err error) {
	address := cmp.Or(d.address, os.Getenv("REVENANT_DB"), defaultDatabase)
	d.db, err = dedup.Open(ctx, address, dedup.Options{Create: create, Notify: d.console.Notify, Progress: d.throttledProgress()})
	if errors.Is(err, dedup.ErrAddress) {
		return control.UsageError("%v", err)
	}
	if err != nil {
		return err
	}
	defer d.db.Close()
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if d.incomplete {
		return control.ErrIncomplete
	}
	return nil
}

// throttledProgress returns a function that shows progress at most ten times a second. While files are
// being read, it leaves out the registering of those that are done, which would hide the reading.
func (d *dedupRun) throttledProgress() func(index.Progress) {
	var lock sync.Mutex
	var last index.Progress
	var shown time.Time
	return func(p index.Progress) {
		lock.Lock()
		defer lock.Unlock()
		hides := p.Phase == dedup.Registering && last.Phase == index.Reading && last.Done < last.Total
		due := p.Done == p.Total || time.Since(shown) >= 100*time.Millisecond
		if due && !hides {
			last = p
			shown = time.Now()
			d.console.Progress(p)
		}
	}
}

// say prints one line of results.
func (d *dedupRun) say(format string, args ...any) error {
	_, err := fmt.Fprintln(d.console, console.Plain(fmt.Sprintf(format, args...)))
	return err
}

// labelledCount returns the label followed by n, or nothing if n is 0.
func labelledCount(n int64, label string) string {
	if n == 0 {
		return ""
	}
	return label + humanize.Comma(n)
}
