package index

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"revenant/index/urlkey"
	"revenant/internal/interrupt"
)

// AddOptions say how sources are added. A source that was added before keeps whichever of
// Collection, BaseURL and Captured is left empty; another value replaces its captures.
type AddOptions struct {
	Collection string
	BaseURL    string    // the URL that a site's folder stands for
	Captured   time.Time // the date of a site's files
	NoText     bool      // leave the text phase for later
	// Resume also finishes the sources that earlier calls left unfinished.
	Resume bool

	// Estimated, if set, is called before reading begins, unless there is nothing new to read.
	Estimated func(Estimate)
	// Captures, if set, is called with the report as soon as the captures can be replayed.
	Captures func(AddReport)
	// Progress, if set, is called at once, and then several times a second.
	Progress func(Progress)
}

var (
	collectionName = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM._-]{0,99}$`)
	// A collection's name is the first segment of its routes, so it cannot be that of another route.
	routeNames = []string{"web", "cdx", "api", "search", "mail", "proxy.pac", "ca.pem", "opensearch.xml", "favicon.ico", "robots.txt"}
)

// Validate says what is wrong with the options, if anything.
func (o *AddOptions) Validate() error {
	if o.Collection != "" && !collectionName.MatchString(o.Collection) {
		return fmt.Errorf("%q cannot name a collection: use up to 100 letters, digits, dots, hyphens and underscores, beginning with a letter or digit", o.Collection)
	}
	if slices.Contains(routeNames, strings.ToLower(o.Collection)) {
		return fmt.Errorf("%q cannot name a collection, since /%s is one of the server's own addresses: choose another name", o.Collection, o.Collection)
	}
	if o.BaseURL == "" {
		return nil
	}
	base, err := url.Parse(urlkey.Normalize(o.BaseURL))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" || base.RawQuery != "" || base.Fragment != "" {
		return fmt.Errorf("%q cannot be a base URL: give the address of a folder, such as http://www.example.org/~kim/", o.BaseURL)
	}
	return nil
}

// An Outcome says what Add did with a source.
type Outcome string

// The outcomes.
const (
	Added     Outcome = "added"
	Unchanged Outcome = "unchanged"
	Updated   Outcome = "updated"  // it had grown, or some of its files had changed
	Replaced  Outcome = "replaced" // it had changed or was given other options, and was read anew
	Offline   Outcome = "offline"  // it could not be read; its captures are kept
	Changed   Outcome = "changed"  // it has changed for the worse; its captures are kept
)

// An AddedSource is a source, and what Add did with it.
type AddedSource struct {
	Source
	Outcome Outcome
	New     int64 // captures stored by this call
	Copied  bool  // it cannot be read at random, so the archive folder holds a seekable copy
	Err     error // why it is offline or changed
	// Problems are the first few of each kind; Archive.Problems has them all.
	Problems []Problem
}

// An AddReport says what Add did.
type AddReport struct {
	Sources []AddedSource
	Blocks  int // taken over from a pywb tree's rules
	// Problems belong to no source: paths that were refused, places that could not be read, and
	// the first few files that were skipped.
	Problems []Problem
	Skipped  int64 // files that were skipped, of which nothing is lost
}

// Incomplete reports whether any input was damaged or could not be read.
func (r *AddReport) Incomplete() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Lost }) ||
		slices.ContainsFunc(r.Sources, func(s AddedSource) bool { return s.Damage > 0 || s.Err != nil })
}

func (r *AddReport) stored() bool {
	return slices.ContainsFunc(r.Sources, func(s AddedSource) bool { return s.New > 0 || s.Outcome == Replaced })
}

// Add indexes the files and folders at paths, whatever is in them. Captures can be looked up as
// they are stored, and are searchable when Add returns. Input that is damaged or unreadable is in
// the report and is no error. After an interruption of any kind, the same call goes on from where
// that one stopped.
func (a *Archive) Add(ctx context.Context, paths []string, o AddOptions) (AddReport, error) {
	if err := o.Validate(); err != nil {
		return AddReport{}, err
	}
	work := a.activities.begin(Surveying, 0, o.Progress)
	defer work.end()
	work.next(Surveying, 0)
	p, err := a.plan(ctx, paths, o, work)
	if err != nil {
		return AddReport{}, err
	}
	return a.carryOut(ctx, p, work)
}

// Watch adds paths again and again until ctx ends, and so picks up new and growing files. Captures
// is called only for a round that changed something. It looks once a second, and less often where
// looking is slow.
func (a *Archive) Watch(ctx context.Context, paths []string, o AddOptions) error {
	if err := o.Validate(); err != nil {
		return err
	}
	if report := o.Captures; report != nil {
		o.Captures = func(r AddReport) {
			if r.stored() {
				report(r)
			}
		}
	}
	for pause := time.Second; ; {
		if err := interrupt.Sleep(ctx, pause); err != nil {
			return err
		}
		start := time.Now()
		result, err := a.watchOnce(ctx, paths, o)
		if err != nil {
			return err
		}
		pause = time.Second
		if !result.stored() {
			pause = max(pause, 10*time.Since(start))
		}
	}
}

func (a *Archive) watchOnce(ctx context.Context, paths []string, o AddOptions) (AddReport, error) {
	// Mere looking is kept out of Status, or the archive would never seem to be at rest.
	work := new(activities).begin(Surveying, 0, nil)
	p, err := a.plan(ctx, paths, o, work)
	if err != nil {
		return AddReport{}, err
	}
	p.watching = true
	if p.estimate().Bytes > 0 {
		work = a.activities.begin(Reading, 0, o.Progress)
		defer work.end()
	}
	return a.carryOut(ctx, p, work)
}

func (a *Archive) carryOut(ctx context.Context, p *plan, work *activity) (AddReport, error) {
	began := time.Now()
	if estimate := p.estimate(); estimate.Bytes > 0 && p.options.Estimated != nil {
		estimate.Free, _ = a.diskSpace()
		p.options.Estimated(estimate)
	}
	work.next(Reading, p.bytes())
	results := make([]AddedSource, len(p.jobs))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, j := range p.jobs {
		group.Go(func() (err error) {
			results[i], err = a.runJob(groupCtx, j, work)
			return err
		})
	}
	err := group.Wait()
	report := p.report
	report.Sources = slices.DeleteFunc(results, func(s AddedSource) bool { return s.Outcome == "" })
	if err == nil {
		err = a.purgeRetired(ctx, work)
	}
	if err == nil && report.stored() {
		_, err = a.MailFolders(ctx)
	}
	if err := errors.Join(err, a.store.Sync()); err != nil {
		return report, err
	}
	if p.options.Captures != nil {
		p.options.Captures(report)
	}
	if report.stored() {
		if err := a.keepRanking(ctx); err != nil {
			return report, err
		}
	}
	if !p.options.NoText && (!p.watching || report.stored()) {
		err = a.indexAdded(ctx, &report, &p.options)
	}
	if err == nil && report.stored() {
		work.next(Compacting, 0)
		err = a.store.Settle(ctx, max(time.Second, time.Since(began)), func() { work.advance(0) })
	}
	return report, err
}

// indexAdded does the text of the sources that were named, and not what other calls left for later.
func (a *Archive) indexAdded(ctx context.Context, report *AddReport, o *AddOptions) error {
	if o.Resume {
		return a.IndexText(ctx, o.Progress)
	}
	ids := []uint32{}
	for _, added := range report.Sources {
		for _, source := range a.store.SourcesAt(added.Path) {
			ids = append(ids, source.ID)
		}
	}
	return a.indexText(ctx, ids, o.Progress)
}
