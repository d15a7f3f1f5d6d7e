package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"revenant/cmd/revenant/internal/control"
	"revenant/index"
	"revenant/index/recovery"
	"revenant/replay"
)

// mostShown bounds the notes and the missing URLs that the recovery page keeps.
const mostShown = 100

// A pageRecoverer does for the UI what the recover command does, for one site at a time.
type pageRecoverer struct {
	ctx       context.Context // ends any recovery
	archive   *index.Archive
	out       control.Output
	configDir string
	noText    bool
	running   sync.WaitGroup

	lock   sync.Mutex
	status replay.RecoveryStatus
	stop   context.CancelFunc
}

// folder lies beside the archive's, in which no source may be.
func (p *pageRecoverer) folder() string {
	return filepath.Join(filepath.Dir(p.archive.Dir()), "recovered")
}

func (p *pageRecoverer) Start(request replay.RecoveryRequest) error {
	o, err := p.options(request)
	if err != nil {
		return err
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.status.Running {
		return errors.New("a recovery is running already")
	}
	ctx, stop := context.WithCancel(p.ctx)
	p.status, p.stop = replay.RecoveryStatus{Request: request, URL: o.URL, Running: true}, stop
	p.running.Go(func() {
		defer stop()
		result, err := recovery.Run(ctx, o)
		p.progress(result.Progress)
		p.update(func(s *replay.RecoveryStatus) { conclude(s, &result, err) })
	})
	return nil
}

func conclude(s *replay.RecoveryStatus, result *recovery.Result, err error) {
	s.Running, s.Stopped, s.Outcome = false, errors.Is(err, context.Canceled), describeRecovery(result)
	if result.Unlinked > 0 {
		s.Outcome += " Asking for all that is listed would bring " + describeUnlinked(result)
	}
	if result.Faults {
		s.Outcome += " A repository failed, so more may survive: try again later."
	}
	switch {
	case err != nil && !s.Stopped:
		s.Failure = err.Error()
	case err == nil && s.Recovered == 0 && s.Request.Extent != "holes":
		s.Failure = s.Outcome
	}
}

func (p *pageRecoverer) options(request replay.RecoveryRequest) (recovery.Options, error) {
	o := recovery.Options{
		URL: request.URL, Recursive: request.Extent == "site", Complete: request.Extent == "all", NoClobber: true,
		Budget: defaultBudget, Out: p.folder(), Progress: p.progress, Listed: p.listed, Add: p.add,
	}
	identify(&o, p.configDir)
	o.Note = func(line string) {
		p.update(func(s *replay.RecoveryStatus) { s.Notes = append(s.Notes[max(0, len(s.Notes)+1-mostShown):], line) })
	}
	o.Missing = func(url, why string) {
		p.update(func(s *replay.RecoveryStatus) {
			if len(s.Losses) < mostShown {
				s.Losses = append(s.Losses, url+": "+why)
			}
		})
	}
	if request.Extent == "holes" {
		o.Holes = func(ctx context.Context, emit func(recovery.Hole) error) error {
			return findHoles(ctx, p.archive, o.URL, nil, emit)
		}
	}
	f := recoverFlags{repositories: []string{cmp.Or(request.Repositories, defaultRepository)}, dates: request.Dates, delay: defaultDelay.String()}
	err := f.apply(&o)
	return o, err
}

func (p *pageRecoverer) add(ctx context.Context, paths []string) error {
	job := addJob{Sources: sourceOptions{Paths: paths, NoText: p.noText}}
	return job.Run(ctx, p.archive, pipedOutput{p.out, noteWriter{p.out}})
}

func (p *pageRecoverer) listed(years []recovery.Year) {
	captures := map[int]int64{}
	for _, y := range years {
		captures[y.Year] = int64(y.Captures)
	}
	p.update(func(s *replay.RecoveryStatus) { s.Years = captures })
}

func (p *pageRecoverer) progress(now recovery.Progress) {
	p.update(func(s *replay.RecoveryStatus) {
		s.Recovered, s.Missing, s.Queued, s.Waiting, s.Until = now.Recovered+now.Kept, now.Missing, now.Queued, now.Waiting, now.Until
		if s.Request.Dates != "" {
			s.Captured = now.Home
		}
	})
}

func (p *pageRecoverer) update(change func(*replay.RecoveryStatus)) {
	p.lock.Lock()
	defer p.lock.Unlock()
	change(&p.status)
}

func (p *pageRecoverer) Stop() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.stop != nil {
		p.stop()
	}
}

// Status shares its lists with the recovery, which only ever appends to them.
func (p *pageRecoverer) Status() replay.RecoveryStatus {
	p.lock.Lock()
	defer p.lock.Unlock()
	status := p.status
	status.Folder = p.folder()
	return status
}
