package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"revenant/cmd/revenant/internal/console"
	"revenant/index"
	"revenant/index/dedup"
)

const defaultDatabase = "revenant-dedup.sqlite"

// credentials finds those of a URL in a message that quotes a mistyped flag, such as -db=mysql://….
var credentials = regexp.MustCompile(`://.*@`)

// A dedupRun is one of the dedup commands at work.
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
		"the `database`: mysql://user:password@host:port/name, or a SQLite file (default $REVENANT_DB, or ./"+defaultDatabase+")")
	command.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		return command.Root().FlagErrorFunc()(failed, errors.New(credentials.ReplaceAllString(err.Error(), "://…@")))
	})
	command.AddCommand(d.scanCommand(), d.resolveCommand(), d.forgetCommand(), d.releaseCommand(), d.runCommand())
	return command
}

// with opens the database and runs the steps, until one fails.
func (d *dedupRun) with(ctx context.Context, create bool, steps ...func(context.Context) error) (err error) {
	address := cmp.Or(d.address, os.Getenv("REVENANT_DB"), defaultDatabase)
	d.db, err = dedup.Open(ctx, address, dedup.Options{Create: create, Note: d.console.Note, Progress: d.throttledProgress()})
	if errors.Is(err, dedup.ErrAddress) {
		return usageError("%v", err)
	} else if err != nil {
		return err
	}
	defer d.db.Close()
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if d.incomplete {
		return errIncomplete
	}
	return nil
}

// throttledProgress also keeps the registering of one file from hiding the reading of the others.
func (d *dedupRun) throttledProgress() func(index.Progress) {
	var lock sync.Mutex
	var last index.Progress
	var shown time.Time
	return func(p index.Progress) {
		lock.Lock()
		defer lock.Unlock()
		hides := p.Phase == index.Registering && last.Phase == index.Reading && last.Done < last.Total
		if !hides && (p.Done == p.Total || time.Since(shown) >= 100*time.Millisecond) {
			last, shown = p, time.Now()
			d.console.Progress(p)
		}
	}
}

func (d *dedupRun) say(format string, args ...any) error {
	_, err := fmt.Fprintln(d.console, console.Plain(fmt.Sprintf(format, args...)))
	return err
}

func (d *dedupRun) scanCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "scan WARC|FOLDER|URL|MANIFEST...",
		Short: "Register WARCs, or import warcsum manifests",
		Long: `Register WARCs and ARCs, with the digest of each response's payload. A file is
registered whole or not at all, and only once. Scan it again to give it a new location.`,
		Example: `  revenant dedup scan ~/crawls --location https://files.example.org/taro/
  revenant dedup scan s3://crawls/geocities/`,
		Args: d.expectInputs,
		RunE: func(command *cobra.Command, args []string) error {
			return d.with(command.Context(), true, d.scan(args))
		},
	}
	d.locationFlag(command)
	return command
}

func (d *dedupRun) expectInputs(command *cobra.Command, args []string) error {
	if err := dedup.CheckInputs(args, d.location); err != nil {
		return usageError("%v", err)
	}
	return expects(1, -1, "at least one WARC, folder, URL or manifest")(command, args)
}

func (d *dedupRun) locationFlag(command *cobra.Command) {
	command.Flags().StringVar(&d.location, "location", "", "the `URL` from which others can download the file, or that of the files' folder")
}

func (d *dedupRun) scan(inputs []string) func(context.Context) error {
	return func(ctx context.Context) error {
		n, err := d.db.Scan(ctx, inputs, d.location)
		if err != nil {
			return err
		}
		if n.Failed > 0 && n.Files+n.Known == 0 {
			return errors.New("nothing was registered")
		}
		d.incomplete = n.Failed+n.Damage > 0
		return d.say("Registered %s with %s in %s%s.", console.Count(n.Files, "file"), console.Count(n.Records, "response"), d.db,
			tally(n.Known, "; files registered already: ")+tally(n.TooLong, "; responses with a URI or date too long for a row: ")+
				tally(n.Damage, "; damaged stretches: ")+tally(n.Failed, "; inputs not registered: "))
	}
}

// tally writes a count after its label, or nothing for none.
func tally(n int64, label string) string {
	if n == 0 {
		return ""
	}
	return label + humanize.Comma(n)
}

func (d *dedupRun) resolveCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:   "resolve",
		Short: "Mark the duplicates",
		Long: `Make each duplicate refer to the earliest capture of its payload, and correct any
reference that says otherwise. Several workers may run at once.`,
		Example: "  revenant dedup resolve --follow",
		Args:    expects(0, 0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			if !follow {
				return d.with(command.Context(), false, d.resolve)
			}
			return d.with(command.Context(), true, func(ctx context.Context) error {
				return d.db.Follow(ctx, func(n dedup.Resolved) { _ = d.sayResolved(n) }) // A worker outlives its log.
			})
		},
	}
	command.Flags().BoolVar(&follow, "follow", false, "keep resolving as records arrive, until Ctrl-C")
	return command
}

func (d *dedupRun) resolve(ctx context.Context) error {
	n, err := d.db.Resolve(ctx)
	if err != nil {
		return err
	}
	return d.sayResolved(n)
}

func (d *dedupRun) sayResolved(n dedup.Resolved) error {
	return d.say("Found %s among %s%s.", console.Count(n.Duplicates, "duplicate"), console.Count(n.Records, "response"),
		tally(n.Marked, "; newly marked: ")+tally(n.Corrected, "; references corrected: ")+tally(n.BadDigests, "; unreadable digests: "))
}

func (d *dedupRun) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget WARC...",
		Short: "Withdraw a file from the database",
		Long: `Withdraw a file from the database, and resolve again what referred to it. Give its
name, the path at which it was scanned, its location, or id:N. The file itself stays.`,
		Example: "  revenant dedup forget crawl-00042.warc.gz",
		Args:    expects(1, -1, "at least one registered file"),
		RunE: func(command *cobra.Command, args []string) error {
			return d.with(command.Context(), false, func(ctx context.Context) error { return d.forget(ctx, args) })
		},
	}
}

func (d *dedupRun) forget(ctx context.Context, files []string) error {
	for i, file := range files {
		records, err := d.db.Forget(ctx, file)
		if err == nil {
			err = d.say("Forgot %s, with %s.", file, console.Count(records, "response"))
		}
		if err != nil && i > 0 {
			return errors.Join(err, d.resolve(ctx))
		} else if err != nil {
			return err
		}
	}
	return d.resolve(ctx)
}
