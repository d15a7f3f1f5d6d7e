package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"revenant/index/recovery/internal/repo"
	"revenant/index/urlkey"
	"revenant/index/warc"
)

// An attempt is the search for one target's best copy.
type attempt struct {
	target
	shortlist
	best     *repo.Memento
	bestAs   candidate
	failures map[string]int // by repository
	trouble  string         // the last fault that may pass
	asked    bool           // some fault was more than a pause
	refusal  string         // why a repository will not list it
}

// failuresPerRepository is after how many failed copies of a URL a repository's others are let be.
const failuresPerRepository = 3

// recover deals with one target: it is kept, fetched, put off or lost.
func (r *run) recover(ctx context.Context, t target) error {
	if held, err := r.reread(t); held || err != nil {
		return err
	}
	a := &attempt{target: t, failures: map[string]int{}}
	if err := r.lookUp(ctx, a); err != nil {
		return err
	}
	if err := r.tryCandidates(ctx, a); err != nil {
		return err
	}
	if a.best == nil {
		return r.giveUp(ctx, a)
	}
	if a.asked {
		r.Note(fmt.Sprintf("Note: %s is the copy of %s from %s; a better one may exist (%s).", t.URL, a.best.Day(), a.best.Repository, a.trouble))
	} else if a.trouble != "" {
		r.unrivalled++
	}
	if err := r.shelf.store(a.best, a.others(a.best.Repository)); errors.Is(err, errUnwritable) {
		r.result.Faults = true
		return r.lose(t, err.Error())
	} else if err != nil {
		return err
	}
	r.result.Recovered++
	m := a.best
	return r.follow(t, document{m.URL, m.Time, m.Status, m.Fields, m.Coding, io.NewSectionReader(m.Body, 0, m.Body.Size())})
}

// lookUp finds the copies of a target, asking for the listings that are lacking.
func (r *run) lookUp(ctx context.Context, a *attempt) (err error) {
	for _, client := range r.clients {
		if a.Lane != fresh {
			if err := client.AwaitPause(ctx); err != nil {
				return err
			}
		}
		if err := a.absorb(client, r.cover(ctx, client, a.URL)); err != nil {
			return err
		}
	}
	a.shortlist, err = r.shortlist(&a.target)
	return err
}

func (r *run) cover(ctx context.Context, client *repo.Client, url string) error {
	if q := r.surveyed(client); q.Prefix && strings.HasPrefix(urlkey.Key(url), urlkey.Key(q.URL)) {
		if l, _, err := r.catalog.listings.Get(r.catalog.listingKey(client, q)); l.Done || err != nil {
			return err
		}
		// The survey broke off, so only what it did not reach needs asking for.
		for c, err := range r.catalog.within(urlkey.Spans(url, urlkey.Exact)) {
			if err != nil || c.Repository == client.Name {
				return err
			}
		}
	}
	return r.catalog.cover(ctx, client, url)
}

// absorb notes a repository's fault, and returns any other error.
func (a *attempt) absorb(client *repo.Client, err error) error {
	f, isFault := errors.AsType[*repo.Fault](err)
	if !isFault {
		return err
	}
	if f.Cause == repo.Absent {
		a.refusal = client.Name + ": " + f.Detail
		return nil
	}
	a.failures[client.Name]++
	if f.Cause != repo.Paused || a.trouble == "" {
		a.trouble = client.Name + ": " + f.Detail
	}
	a.asked = a.asked || f.Cause != repo.Paused
	return nil
}

// tryCandidates fetches copies until none that is left could beat the best. A listing does not
// always tell what a copy is.
func (r *run) tryCandidates(ctx context.Context, a *attempt) error {
	for _, c := range a.candidates {
		if a.best != nil && a.compare(a.bestAs, c) <= 0 {
			break
		}
		if a.failures[c.Repository] >= failuresPerRepository {
			continue
		}
		client := r.client(c.Repository)
		m, err := client.Fetch(ctx, c.Copy, r.spools[1])
		var v verdict
		if f, isFault := errors.AsType[*repo.Fault](err); isFault && f.Cause == repo.Absent {
			v = verdict{client.Name + ": " + f.Detail, useless}
		} else if err != nil {
			if err := a.absorb(client, err); err != nil {
				return err
			}
			continue
		} else {
			v = r.inspect(m, a.isDocument)
		}
		if v.Grade > c.grade {
			if err := r.catalog.judge(&c.Copy, v); err != nil {
				return err
			}
		}
		if c.grade = v.Grade; v.Grade == useless {
			a.whyNone = v.Useless
		} else if c.Time = m.Time; a.best == nil || a.compare(c, a.bestAs) < 0 {
			a.best, a.bestAs = m, c
			r.spools[0], r.spools[1] = r.spools[1], r.spools[0]
		}
	}
	return nil
}

// inspect grades a copy by what was served.
func (r *run) inspect(m *repo.Memento, isDocument bool) verdict {
	g := r.gradeOf(&m.Copy, isDocument)
	switch {
	case !r.Dates.Contains(m.Time):
		return verdict{m.Repository + " offers only a copy of " + m.Day(), useless}
	case g == useless:
		return verdict{onlyErrors, useless}
	case g == redirect && r.identity(urlkey.Resolve(m.URL, warc.Get(m.Fields, "Location"))) == r.identity(m.URL):
		return verdict{"only a redirect to itself was archived", useless}
	case m.Fragment:
		return verdict{Grade: max(g, fragment)}
	}
	return verdict{Grade: g}
}

// giveUp deals with a target of which no copy was got.
func (r *run) giveUp(ctx context.Context, a *attempt) error {
	t := a.target
	if a.trouble != "" && t.Lane != retried {
		if t.Lane++; a.asked {
			t.Lane = retried
		}
		return r.frontier.push(t)
	}
	if a.trouble != "" {
		r.result.Faults = true
		return r.lose(t, a.trouble)
	}
	if len(a.candidates) > 0 {
		return r.lose(t, cmp.Or(a.whyNone, onlyErrors))
	}
	if found, err := r.wantVariant(ctx, t); found || err != nil {
		return err
	}
	return r.lose(t, cmp.Or(a.refusal, a.whyNone))
}

// wantVariant queues what replay would show for a target, such as /dir/ for /dir/index.html, and
// reports whether there is any. Only the user's own URL is worth further listings.
func (r *run) wantVariant(ctx context.Context, t target) (found bool, err error) {
	for _, variant := range urlkey.Variants(t.URL) {
		other := &attempt{target: t, failures: map[string]int{}}
		other.URL, other.Lane = variant.URL, fresh
		if t.Start && variant.Reason == "index" {
			err = r.lookUp(ctx, other)
		} else {
			other.shortlist, err = r.shortlist(&other.target)
		}
		if err != nil {
			return false, err
		}
		if len(other.candidates) > 0 && other.candidates[0].grade < redirect {
			return true, r.want(other.target)
		}
	}
	return false, nil
}

func (r *run) lose(t target, why string) error {
	if t.Unlinked && why == onlyErrors {
		return nil // nothing says that it ever was a page
	}
	r.result.Missing++
	return r.lost.Put(t.URL, loss{t.URL, why})
}

// reread takes a target from a WARC that has it, and reports whether one does.
func (r *run) reread(t target) (bool, error) {
	h, found, err := r.shelf.held.Get(r.identity(t.URL))
	if err != nil || !found {
		return false, err
	}
	if h.Earlier {
		r.result.Kept++
	} else {
		r.result.Recovered++
	}
	return true, r.shelf.read(h, func(d document) error { return r.follow(t, d) })
}
