package ingest

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/progress"
	"revenant/index/internal/sources"
	"revenant/index/urlkey"
	"revenant/internal/rows"
)

// AddOptions say how sources are added. A source that was added before keeps whichever of
// Collection, BaseURL and Captured is left empty; another value replaces its captures.
type AddOptions struct {
	Collection string
	BaseURL    string         // the URL that a site's folder stands for
	Captured   time.Time      // the date of a site's files
	Precision  rows.Precision // how much of Captured is known
	// Member, if set, gives BaseURL and Captured to that one site of a bundle which has been added before.
	Member string
	// NoText leaves the text phase for later. A remote container's captures are then taken from the index beside it, if
	// there is one, and a remote WACZ's from the index in it.
	NoText bool
	// Index is the path or URL of a CDX or CDXJ file that lists the containers' captures. They are then not read, and
	// their text is not indexed until they are added without Index and NoText.
	Index string
	// Resume also finishes the sources that earlier calls left unfinished.
	Resume bool

	// Estimated, if set, is called before reading begins, unless there is nothing new to read.
	Estimated func(Estimate)
	// Captures, if set, is called with the report as soon as the captures can be replayed.
	Captures func(AddReport)
	// SendsPrivate, if set, is called with the URLs of the clusters to which private text is about to be sent.
	SendsPrivate func(clusters []string)
	// Progress, if set, is called at once, and then several times a second.
	Progress func(progress.Progress)
}

var collectionName = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM._-]{0,99}$`)

// Validate says what is wrong with the options, if anything.
func (o *AddOptions) Validate() error {
	if o.Collection != "" && !collectionName.MatchString(o.Collection) {
		return fmt.Errorf("%q cannot name a collection: use up to 100 letters, digits, dots, hyphens and underscores, beginning with a letter or digit", o.Collection)
	}
	if o.BaseURL == "" {
		return nil
	}
	base, err := url.Parse(urlkey.Normalize(o.BaseURL))
	if err != nil || !isFolderURL(base) {
		return fmt.Errorf("%q cannot be a base URL: give the address of a folder, such as http://www.example.org/~kim/", o.BaseURL)
	}
	return nil
}

func isFolderURL(u *url.URL) bool {
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	return isWeb && u.Hostname() != "" && u.RawQuery == "" && u.Fragment == ""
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
	sources.Source
	Outcome    Outcome
	New        int64 // captures stored by this call
	NewPrivate int64 // of those, the ones that were kept private and are not part of a message
	NewGuessed int64 // of those, the files whose date is only their modification time
	Copied     bool  // it cannot be read at random, so the archive folder holds a seekable copy
	// ReadInstead says why the source was read in spite of an index, in words that follow its path.
	ReadInstead string
	Err         error // why it is offline or changed
	// Problems are the first few of each kind; Archive.Problems has them all.
	Problems []sources.Problem
}

// An AddReport says what Add did.
type AddReport struct {
	Sources []AddedSource
	Blocks  int // taken over from a pywb tree's rules
	// Problems belong to no source: paths that were refused, places that could not be read, and
	// the first few files that were skipped.
	Problems []sources.Problem
	Skipped  int64 // files that were skipped, of which nothing is lost
}

// Incomplete reports whether any input was damaged or could not be read.
func (r *AddReport) Incomplete() bool {
	return slices.ContainsFunc(r.Problems, func(p sources.Problem) bool { return p.Lost }) ||
		slices.ContainsFunc(r.Sources, func(s AddedSource) bool { return s.Damage > 0 || s.Err != nil })
}

// StoredAny reports whether any captures were stored or replaced.
func (r *AddReport) StoredAny() bool {
	return slices.ContainsFunc(r.Sources, func(s AddedSource) bool { return s.New > 0 || s.Outcome == Replaced })
}

// Read runs the jobs of a plan, several at once. Their captures can be looked up as they are stored. Input that is damaged
// or unreadable is in the report, and is no error.
func (ig *Ingester) Read(ctx context.Context, p *Plan, task *progress.Task) (AddReport, error) {
	task.Next(progress.Reading, p.bytes())
	if slices.ContainsFunc(p.jobs, func(j *job) bool { return j.listing != nil && j.unread > 0 }) {
		defer ig.store.GatherCompactions()()
	}
	results := make([]AddedSource, len(p.jobs))
	err := ig.runStage(ctx, p, firstStage, task, results)
	if err == nil {
		err = ig.runBundles(ctx, p, crawlBundleStage, task, results)
	}
	if err == nil {
		err = ig.runBundles(ctx, p, bundleStage, task, results)
	}
	if err == nil {
		waiting := slices.DeleteFunc(slices.Clone(p.jobs), func(j *job) bool { return j.stage != folderStage })
		err = ig.settleAll(ctx, waiting)
	}
	if err == nil {
		err = ig.runStage(ctx, p, folderStage, task, results)
	}
	report := p.report
	report.Sources = slices.DeleteFunc(results, func(s AddedSource) bool { return s.Outcome == "" })
	if err == nil {
		err = ig.purgeRetired(ctx, task)
	}
	return report, err
}

// runStage runs the jobs of one stage, and puts the result of each at its place in the plan.
func (ig *Ingester) runStage(ctx context.Context, p *Plan, s stage, task *progress.Task, results []AddedSource) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, j := range p.jobs {
		if j.stage == s {
			group.Go(func() (err error) {
				results[i], err = ig.runJob(ctx, j, task)
				return err
			})
		}
	}
	return group.Wait()
}

// runBundles is runStage for bundles, which take turns.
func (ig *Ingester) runBundles(ctx context.Context, p *Plan, s stage, task *progress.Task, results []AddedSource) error {
	withCrawls := 0
	for _, j := range p.jobs {
		if j.stage == s && s == crawlBundleStage {
			withCrawls++
		}
	}
	bundles := newRound(withCrawls)
	group, ctx := errgroup.WithContext(ctx)
	for i, j := range p.jobs {
		if j.stage != s {
			continue
		}
		j.turn = bundles.nextTurn()
		group.Go(func() (err error) {
			results[i], err = ig.runJob(ctx, j, task)
			return err
		})
		// A bundle waits for its turn only behind those that already hold their paths, so two adds cannot deadlock.
		<-j.turn.started
	}
	return group.Wait()
}

// SourceIDs returns the ids that the sources of a plan have now.
func (ig *Ingester) SourceIDs(p *Plan) []uint32 {
	ids := []uint32{}
	for _, j := range p.jobs {
		for _, source := range ig.store.SourcesAt(j.path) {
			ids = append(ids, source.ID)
		}
	}
	return ids
}
