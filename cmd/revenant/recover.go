package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"revenant/index"
	"revenant/index/recovery"
)

const (
	defaultRepository = "ia"
	defaultDelay      = time.Second
	defaultBudget     = 1000

	frugalGCPercent = 35
)

// recoverFlags are those that are not a recovery's options as they stand.
type recoverFlags struct {
	repositories   []string
	dates, prefer  string
	delay, log     string
	missing, debug bool
	sources        sourceOptions
}

func (app *application) recoverCommand() *cobra.Command {
	var o recovery.Options
	var f recoverFlags
	command := &cobra.Command{
		Use:     "recover URL",
		GroupID: groupUse,
		Short:   "Rebuild a lost site from web archives",
		Long: `Fetch a page and what it embeds from web archives, write them as a WARC with a
summary, and add that. The newest good copy of each URL wins. The site itself is never
contacted. If the command is stopped or killed, the same command goes on from there.

A repository is ia (the Internet Archive), archive-it, arquivo, loc or vefsafn, the
base URL of a server with the Internet Archive's routes, or a Memento TimeMap prefix.

Warrick's -nc, -ic, -wr and -dr stand for --no-clobber, --ignore-case, --repo and --dates.`,
		Example: `  revenant recover -r http://www.example.edu/~joe/
  revenant recover -c example.org --dates :2005-08-31 --repo ia,arquivo
  revenant recover --missing example.org`,
		Args: expects(1, 1, "the URL of a page or a site"),
		RunE: func(command *cobra.Command, args []string) error {
			o.URL = args[0]
			if err := f.apply(&o); err != nil {
				return usageError("%v", err)
			}
			return app.recoverSite(command.Context(), o, &f)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&o.Recursive, "recursive", "r", false, "follow links at or beneath the URL")
	flags.BoolVarP(&o.Complete, "complete", "c", false, "also take all that is listed under the URL, linked or not")
	flags.BoolVar(&f.missing, "missing", false, "fill the holes in a site that is in the archive")
	flags.StringArrayVar(&f.repositories, "repo", []string{defaultRepository}, "the `repositories` to ask, with commas between them")
	flags.StringVar(&f.dates, "dates", "", "take copies only from a year, a day or a `range` such as 2004-02-01:2005-08-31")
	choiceVar(command, &f.prefer, "prefer", "whether an original beats a newer conversion to HTML", "original", "newest")
	flags.BoolVar(&o.IgnoreCase, "ignore-case", false, "treat URLs that differ in letter case as one")
	flags.BoolVar(&o.NoClobber, "no-clobber", false, "keep what earlier runs got, and ask only for the rest")
	flags.BoolVar(&o.FollowTraps, "follow-traps", false, "follow what looks like a crawler trap")
	flags.BoolVar(&o.ListOnly, "dry-run", false, "print the captures by year, and fetch nothing")
	flags.StringVar(&f.delay, "delay", defaultDelay.String(), "the `time` between requests to a repository")
	flags.IntVar(&o.Budget, "budget", defaultBudget, "the most `requests` to one host in 24 hours; 0 for no limit")
	flags.BoolVar(&o.NoWait, "no-wait", false, "exit when the budget is spent, in place of sleeping")
	flags.StringVar(&o.Out, "out", ".", "the `folder` for the WARC and the summary")
	flags.StringVar(&f.sources.Collection, "collection", "", "put the WARC in the collection with this `name`")
	flags.BoolVar(&f.sources.NoText, "no-text", false, "leave indexing for search until later")
	flags.StringVarP(&f.log, "log", "o", "", "also append all output to this `file`")
	flags.BoolVarP(&f.debug, "debug", "d", false, "print every request")
	return command
}

func (f *recoverFlags) apply(o *recovery.Options) (err error) {
	o.Repositories, o.PreferNewest = strings.Join(f.repositories, ","), f.prefer == "newest"
	url, starred := strings.CutSuffix(pastedURL(o.URL), "*") // as the Wayback Machine lists a site
	o.URL, o.Recursive = url, o.Recursive || starred
	if f.missing && o.Complete {
		return errors.New("--missing takes only what is linked: for all that is listed, use -c alone")
	}
	if f.dates != "" {
		if o.Dates, err = recovery.ParseDates(f.dates); err != nil {
			return fmt.Errorf("--dates: %w", err)
		}
	}
	delay := f.delay
	if _, err := strconv.ParseFloat(delay, 64); err == nil {
		delay += "s"
	}
	if o.Delay, err = time.ParseDuration(delay); err != nil {
		return fmt.Errorf("--delay: %q is not a time such as 2s or 500ms", f.delay)
	}
	adding := index.AddOptions{Collection: f.sources.Collection}
	return errors.Join(o.Validate(), adding.Validate())
}

// identify gives a recovery the name that it goes by, and the place where its requests are counted.
func identify(o *recovery.Options, configDir string) {
	o.UserAgent = "Revenant/" + strings.Trim(strings.Fields(version())[0], "()") + " (recovers lost sites from web archives)"
	o.BudgetDir = filepath.Join(configDir, "requests")
}

// recoverSite fetches in this process. It has the archive only for short jobs.
func (app *application) recoverSite(ctx context.Context, o recovery.Options, f *recoverFlags) (err error) {
	config, err := configDir()
	if err != nil {
		return err
	}
	if err := app.checkFolders(&o); err != nil {
		return err
	}
	out, err := newRecoverOutput(app.console, f.log)
	if err != nil {
		return err
	}
	defer func() { err = out.close(err) }()
	identify(&o, config)
	o.Note, o.Progress, o.Missing = out.Note, out.progress, out.missing
	o.Listed = func(years []recovery.Year) { out.years(years, !o.Dates.IsZero()) }
	if f.debug {
		o.Debug = out.Note
	}
	o.Add = func(ctx context.Context, paths []string) error {
		job := &addJob{Sources: f.sources}
		job.Sources.Paths = paths
		// Next to the fetching, the adding takes little time and most of the memory.
		defer debug.SetGCPercent(debug.SetGCPercent(frugalGCPercent))
		err := app.createAndRun(ctx, job, out)
		if err != nil && ctx.Err() == nil {
			out.Note("Note: what was recovered is kept in " + strings.Join(paths, ", "))
		}
		return err
	}
	if f.missing {
		o.Holes = func(ctx context.Context, emit func(recovery.Hole) error) error {
			return app.eachHole(ctx, o.URL, out, emit)
		}
	}
	result, err := recovery.Run(ctx, o)
	if o.ListOnly || err != nil && !errors.Is(err, recovery.ErrUnfinished) {
		return err
	}
	if err == nil || result.Recovered > 0 {
		fmt.Fprintln(out, describeRecovery(&result))
	}
	if result.Unlinked > 0 {
		out.Note("Note: -c would take " + describeUnlinked(&result))
	}
	switch {
	case err != nil:
		return err
	case result.Recovered+result.Kept == 0 && !f.missing:
		return errNothingRecovered
	case result.Faults:
		out.Note("Warning: a repository failed, so more may survive. Try again later with --no-clobber.")
		return errIncomplete
	}
	return nil
}

// checkFolders refuses, before any request is spent, an archive that the result could not be added
// to. It keeps the only copy of a site out of that folder, which people delete to start afresh.
func (app *application) checkFolders(o *recovery.Options) error {
	dir, err := app.archiveDir()
	if err != nil {
		return err
	}
	out, err := filepath.Abs(o.Out)
	if err != nil {
		return err
	}
	if within, err := filepath.Rel(dir, out); err == nil && filepath.IsLocal(within) {
		return usageError("%s is in the archive's own folder: name another with --out", out)
	}
	if o.ListOnly {
		return nil
	}
	return index.CheckFolder(dir)
}

var errNothingRecovered = errors.New("nothing was recovered")

var warrickFlags = map[string]string{"-nc": "--no-clobber", "-ic": "--ignore-case", "-wr": "--repo", "-dr": "--dates"}

// withWarrickFlags respells Warrick's two-letter flags, which would be read as two flags each.
func withWarrickFlags(root *cobra.Command, args []string) []string {
	command, _, _ := root.Find(args)
	if command == nil || command.Name() != "recover" {
		return args
	}
	respelled := append([]string{}, args...)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		if long, found := warrickFlags[name]; found {
			name, respelled[i] = long, long+args[i][len(name):]
		}
		flag := command.Flag(strings.TrimPrefix(name, "--"))
		if name == "-o" || !hasValue && strings.HasPrefix(name, "--") && flag != nil && flag.NoOptDefVal == "" {
			i++ // the next word is a value
		}
	}
	return respelled
}
