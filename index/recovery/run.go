package recovery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"revenant/index/recovery/internal/notebook"
	"revenant/index/recovery/internal/repo"
	"revenant/internal/interrupt"
)

// A run is one attempt at a recovery. One that resumes goes the same way from the start, but finds
// the listings in the notebook and the pages in the WARC.
type run struct {
	Options
	result  Result
	scope   scope
	clients []*repo.Client

	book     *notebook.Notebook
	catalog  *catalog
	frontier *frontier
	shelf    *shelf
	lost     notebook.Table[loss]
	spools   [2]*os.File // the best copy so far, and the one being fetched
	walker   linkReader

	unrivalled int // URLs that were taken while a repository was not being asked
}

// A loss is a URL that could not be recovered.
type loss struct{ URL, Why string }

// Run recovers a site. If it ends early, for whatever reason, the next call with the same URL,
// dates and folder goes on from there.
func Run(ctx context.Context, o Options) (result Result, err error) {
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	if o.Out, err = filepath.Abs(o.Out); err != nil {
		return Result{}, err
	}
	o.fillIn()
	r := &run{Options: o, scope: scopeOf(o.start(), o.IgnoreCase)}
	if err = r.open(ctx); err == nil {
		err = r.work(ctx)
	}
	if r.shelf != nil {
		r.result.WARC, r.result.Summary = r.shelf.written()
	}
	return r.result, errors.Join(err, r.close(err))
}

func (o *Options) fillIn() {
	for _, tell := range []*func(string){&o.Note, &o.Debug} {
		if *tell == nil {
			*tell = func(string) {}
		}
	}
	if o.sleep == nil {
		o.sleep = sleep
	}
	o.Recursive = o.Recursive || o.Complete
}

func (r *run) open(ctx context.Context) (err error) {
	name := siteName(r.start())
	dir := filepath.Join(r.Out, "."+name+".unfinished")
	if r.book, err = notebook.Open(dir); err != nil {
		return err
	}
	for i := range r.spools {
		if r.spools[i], err = os.Create(filepath.Join(dir, fmt.Sprint("body", i))); err != nil {
			return err
		}
	}
	repositories, _ := repo.Parse(r.Repositories) // validated
	for _, repository := range repositories {
		client, err := repo.NewClient(repository, repo.Manners{
			UserAgent: r.UserAgent, Delay: r.Delay, Budget: r.Budget, BudgetDir: r.BudgetDir,
			Sleep: r.sleep, Wait: r.wait, Note: r.Note, Debug: r.Debug,
		})
		if err != nil {
			return err
		}
		r.clients = append(r.clients, client)
	}
	r.catalog, r.lost = newCatalog(r.book, r.Dates), notebook.TableOf[loss](r.book, 'm')
	if r.frontier, err = newFrontier(r.book); err != nil || r.ListOnly {
		return err
	}
	r.shelf = newShelf(&r.Options, r.book, name)
	return errors.Join(r.lost.Clear(), r.shelf.open(ctx))
}

var errNoRepository = errors.New("no repository could be asked")

func (r *run) close(outcome error) (err error) {
	if r.book == nil {
		return nil
	}
	for _, client := range r.clients {
		err = errors.Join(err, client.Close())
	}
	for _, spool := range r.spools {
		if spool != nil {
			err = errors.Join(err, spool.Close())
		}
	}
	if r.shelf != nil {
		err = errors.Join(err, r.shelf.close())
	}
	_, begun, getErr := plans(r.book).Get("")
	interrupted := errors.Is(outcome, context.Canceled) || errors.Is(outcome, context.DeadlineExceeded) || errors.Is(outcome, ErrUnfinished)
	unfinished := interrupted || begun && (outcome != nil || r.ListOnly)
	return errors.Join(err, getErr, r.book.Close(unfinished))
}

func (r *run) work(ctx context.Context) error {
	if r.Holes != nil {
		if err := r.queueHoles(ctx); err != nil || r.frontier.length() == 0 && !r.ListOnly {
			return errors.Join(err, r.shelf.handOver(ctx))
		}
	}
	if err := r.survey(ctx); err != nil || r.ListOnly {
		return err
	}
	var err error
	if r.Holes != nil {
		err = r.fillHoles(ctx)
	} else {
		err = r.crawl(ctx)
	}
	if err == nil {
		err = r.shelf.handOver(ctx)
	}
	if r.unrivalled > 0 {
		r.Note(fmt.Sprintf("Note: a repository was paused or left out, and may have better copies of %s of these URLs.", humanize.Comma(int64(r.unrivalled))))
	}
	if err == nil || errors.Is(err, ErrUnfinished) {
		err = errors.Join(err, r.reportLosses())
	}
	return err
}

// crawl takes what is linked first, since the budget may not reach to the rest.
func (r *run) crawl(ctx context.Context) error {
	if err := r.want(target{URL: r.start(), Start: true}); err != nil {
		return err
	}
	if err := r.drain(ctx, fresh); err != nil {
		return err
	}
	if r.Complete {
		if err := r.eachListed(func(c *repo.Copy) error { return r.want(target{URL: c.URL, Unlinked: true}) }); err != nil {
			return err
		}
	}
	if err := r.drain(ctx, retried); err != nil || r.Complete || !r.Recursive {
		return err
	}
	return r.countUnlinked()
}

// eachListed visits the site's copies, except errors, by key.
func (r *run) eachListed(visit func(*repo.Copy) error) error {
	for c, err := range r.catalog.within(r.scope.spans) {
		if err == nil && c.Status < 400 && r.client(c.Repository) != nil && r.scope.contains(c.URL) {
			err = visit(&c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) countUnlinked() error {
	last := ""
	return r.eachListed(func(c *repo.Copy) error {
		id := r.identity(c.URL)
		if id == last || c.Status != http.StatusOK || r.trapOf(c.URL).Reason != "" {
			return nil
		}
		last = id
		_, seen, err := r.frontier.seen.Get(id)
		if seen || err != nil {
			return err
		}
		_, held, err := r.shelf.held.Get(id)
		if !held {
			r.result.Unlinked++
		}
		return err
	})
}

func (r *run) queueHoles(ctx context.Context) error {
	return r.Holes(ctx, func(h Hole) error {
		if !h.Embedded && !r.scope.contains(h.URL) {
			return nil
		}
		return r.want(target{URL: h.URL, Near: h.Near, Embedded: h.Embedded})
	})
}

// fillHoles goes on while the pages that fill holes have holes of their own.
func (r *run) fillHoles(ctx context.Context) error {
	for r.frontier.length() > 0 {
		before := r.result.Recovered + r.result.Kept
		if err := r.drain(ctx, retried); err != nil || r.result.Recovered+r.result.Kept == before {
			return err
		}
		if err := r.shelf.handOver(ctx); err != nil {
			return err
		}
		if err := r.queueHoles(ctx); err != nil {
			return err
		}
	}
	return nil
}

// drain deals with all that is queued in the lanes up to last.
func (r *run) drain(ctx context.Context, last lane) error {
	for ctx.Err() == nil {
		t, found, err := r.frontier.pop(last)
		if err != nil || !found {
			return err
		}
		if err := r.recover(ctx, t); err != nil {
			return err
		}
		r.report()
	}
	return ctx.Err()
}

func (r *run) reportLosses() error {
	for l, err := range r.lost.Between("", notebook.Last) {
		if err == nil {
			err = r.shelf.summary.append(missingRow(l.URL))
		}
		if err != nil {
			return err
		}
		if r.Missing != nil {
			r.Missing(l.URL, l.Why)
		}
	}
	return nil
}

func (r *run) report() {
	r.result.Queued = r.frontier.length()
	if r.Progress != nil {
		r.Progress(r.result.Progress)
	}
}

func (r *run) client(name string) *repo.Client {
	for _, client := range r.clients {
		if client.Name == name {
			return client
		}
	}
	return nil
}

// wait makes what there is ready to browse, and then sleeps if it may.
func (r *run) wait(ctx context.Context, until time.Time, why string) error {
	if err := errors.Join(r.book.Sync(), r.shelf.handOver(ctx)); err != nil {
		return err
	}
	when := until.Local().Format("2 Jan 15:04:05")
	if r.NoWait {
		return fmt.Errorf("%w: %s; the same command goes on from here after %s", ErrUnfinished, why, when)
	}
	r.Note(fmt.Sprintf("Sleeping until %s: %s. Stopping loses nothing.", when, why))
	r.result.Waiting, r.result.Until = why, until
	r.report()
	err := r.sleep(ctx, time.Until(until))
	r.result.Waiting, r.result.Until = "", time.Time{}
	r.report()
	return err
}

// sleep goes by the wall clock, which unlike a timer runs on while a laptop's lid is shut.
func sleep(ctx context.Context, d time.Duration) error {
	for until := time.Now().Add(d).Round(0); d > 0; d = time.Until(until) {
		if err := interrupt.Sleep(ctx, min(d, time.Minute)); err != nil {
			return err
		}
	}
	return nil
}
