package index

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"revenant/index/internal/captures"
	"revenant/index/internal/folder"
	"revenant/index/urlkey"
)

// A plan is what a survey of some paths found to do.
type plan struct {
	options  AddOptions
	watching bool // one of Watch's rounds
	jobs     []*job
	report   AddReport // so far, what belongs to no source
}

func (p *plan) bytes() (total int64) {
	for _, j := range p.jobs {
		total += j.size
	}
	return total
}

// A planner gathers the jobs of one plan.
type planner struct {
	*plan
	archive    *Archive
	work       *activity
	generation uint32
	planned    map[string]bool
	blocks     []Block
	problems   *captures.Batch
}

// plan surveys paths and stores the sources that are new, so that Resume knows of them.
func (a *Archive) plan(ctx context.Context, paths []string, o AddOptions, work *activity) (*plan, error) {
	if o.BaseURL != "" {
		o.BaseURL = urlkey.Normalize(o.BaseURL)
	}
	generation, _, err := a.generation()
	if err != nil {
		return nil, err
	}
	p := planner{plan: &plan{options: o}, archive: a, work: work, generation: generation, planned: map[string]bool{}, problems: a.store.NewBatch()}
	for _, path := range paths {
		if err := p.survey(ctx, path); err != nil {
			return nil, err
		}
	}
	if o.Resume {
		for _, source := range a.store.Sources() {
			if source.State == captures.Unfinished || source.State == captures.Whole && source.Generation < generation {
				p.add(ctx, &job{path: source.Path, kind: source.Kind})
			}
		}
	}
	if p.report.Blocks = len(p.blocks); len(p.blocks) > 0 {
		// The rules go first, so that what they withhold is never served.
		if err := a.putBlock(p.blocks...); err != nil {
			return nil, err
		}
	}
	return p.plan, errors.Join(ctx.Err(), p.register())
}

func (p *planner) survey(ctx context.Context, path string) error {
	root, _, err := statRoot(path)
	if err == nil {
		err = CheckPath(ctx, path)
	}
	if err != nil {
		p.report.Problems = append(p.report.Problems, Problem{Offset: -1, Message: err.Error(), Lost: true})
		return nil
	}
	if err := p.archive.forgetProblemsUnder(root); err != nil {
		return err
	}
	found := false
	options := folder.Options{BaseURL: p.options.BaseURL, Captured: p.options.Captured, Skip: IsArchive, Known: p.known}
	for find, err := range folder.Survey(ctx, root, options) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.work.advance(1)
		if err != nil {
			find = unreadable(root, err)
		}
		found = found || find.Kind != folder.Skipped || find.Lost
		if err := p.take(ctx, find); err != nil {
			return err
		}
	}
	if !found {
		p.report.Problems = append(p.report.Problems, Problem{Offset: -1, Lost: true,
			Message: path + " holds no WARC, ARC, WACZ or site: if it is a site's folder, give its address with --base-url"})
	}
	return p.problems.Commit()
}

// unreadable describes a survey's error as a place that was skipped at a loss.
func unreadable(root string, err error) folder.Find {
	find := folder.Find{Kind: folder.Skipped, Path: root, Message: err.Error(), Lost: true}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) && filepath.IsAbs(pathErr.Path) {
		find.Path, find.Message = pathErr.Path, "cannot be read: "+pathErr.Err.Error()
	}
	return find
}

// known spares the survey from opening a file that was read before and has not changed.
func (p *planner) known(path string, info fs.FileInfo) (folder.Kind, bool) {
	for _, source := range p.archive.store.SourcesAt(path) {
		if source.Kind == captures.Bundle && hasStamp(&source, info) {
			return folder.Bundle, true
		}
		if source.Kind == captures.Container && hasStamp(&source, info) {
			return folder.Container, true
		}
	}
	return folder.Skipped, false
}

func hasStamp(source *captures.Source, info fs.FileInfo) bool {
	return source.Size == info.Size() && source.ModTime == info.ModTime().UnixNano()
}

// maxListedProblems is how many problems of each kind a report gives for one source.
const maxListedProblems = 10

func (p *planner) take(ctx context.Context, find folder.Find) error {
	j := &job{path: find.Path, collection: cmp.Or(p.options.Collection, find.Collection)}
	switch find.Kind {
	case folder.Container:
		j.kind, j.info = captures.Container, find.Info
	case folder.Bundle:
		j.kind, j.info, j.baseURL, j.captured = captures.Bundle, find.Info, p.options.BaseURL, p.options.Captured
	case folder.SiteFolder:
		j.kind, j.baseURL, j.captured, j.site = captures.Site, find.BaseURL, p.options.Captured, find.Site
		if based, found := p.archive.basedSiteAround(find.Path); found && j.baseURL == "" {
			j.path, j.site = based, nil
		}
	case folder.Rule:
		if find.Block != "" {
			p.blocks = append(p.blocks, blockOf(&find))
		}
		if find.Message == "" {
			return nil
		}
		return p.skip(find)
	default:
		return p.skip(find)
	}
	p.add(ctx, j)
	return nil
}

func blockOf(rule *folder.Find) Block {
	return Block{URL: rule.Block, Exact: rule.BlockExact, KeyPrefix: rule.BlockKey}
}

func (p *planner) skip(find folder.Find) error {
	if seen := "\x00" + find.Path + "\x00" + find.Message; find.Lost && p.planned[seen] {
		return nil
	} else if find.Lost {
		p.planned[seen] = true
	} else {
		p.report.Skipped++
	}
	problem := captures.Problem{Source: captures.NoSource, Name: find.Path, Offset: -1, Message: find.Message, Lost: find.Lost}
	if find.Lost || p.report.Skipped <= maxListedProblems {
		p.report.Problems = append(p.report.Problems, describeProblem(&captures.Source{}, problem))
	}
	if p.problems.PutProblem(problem); p.problems.Full() {
		return p.problems.Commit()
	}
	return nil
}

// basedSiteAround finds a folder at or above path that was given a base URL. What the user said
// of it outranks what a survey without one would guess.
func (a *Archive) basedSiteAround(path string) (string, bool) {
	for {
		for _, source := range a.store.SourcesAt(path) {
			if source.Kind == captures.Site && source.BaseURL != "" {
				return path, true
			}
		}
		if filepath.Dir(path) == path {
			return "", false
		}
		path = filepath.Dir(path)
	}
}

// add plans a job, once for each path, and measures it.
func (p *planner) add(ctx context.Context, j *job) {
	if p.planned[j.path] {
		return
	}
	p.planned[j.path] = true
	p.jobs = append(p.jobs, j)
	sources := p.archive.store.SourcesAt(j.path)
	var last captures.Source
	if len(sources) > 0 {
		last = sources[len(sources)-1]
		j.inherit(&last)
	}
	same := len(sources) > 0 && j.describes(&last) && last.Generation == p.generation
	if j.kind == captures.Site {
		p.measureSite(ctx, j, &last, same)
		return
	}
	if j.info == nil {
		j.info, _ = os.Stat(j.path) // The job itself reports a failure.
	}
	if j.info == nil || same && last.State == captures.Whole && hasStamp(&last, j.info) {
		return
	}
	if j.size = j.info.Size(); same && last.Copies == 0 && (hasStamp(&last, j.info) || last.Size < j.size) {
		j.size -= last.Resume
	}
	j.unread = j.size
}

// measureSite walks a site only the first time, since that doubles the cost of an unchanged one.
func (p *planner) measureSite(ctx context.Context, j *job, last *captures.Source, same bool) {
	if j.size = last.Size; j.size == 0 && j.site != nil {
		for file, err := range j.site.Files(ctx) {
			if err == nil {
				j.size += file.Size
				j.files++
				p.work.advance(1)
			}
		}
	}
	if !same || last.State != captures.Whole {
		j.unread = j.size
	}
}

// register gives out ids in the order of the survey, so that the index does not depend on which
// job runs first.
func (p *planner) register() error {
	a := p.archive
	a.registering.Lock()
	defer a.registering.Unlock()
	batch, registered := a.store.NewBatch(), false
	for _, j := range p.jobs {
		if len(a.store.SourcesAt(j.path)) == 0 {
			batch.PutSource(j.newSource(a.store.NewSourceID(), p.generation))
			registered = true
		}
	}
	if !registered {
		return nil
	}
	return batch.CommitSynced()
}

// forgetProblemsUnder removes what earlier surveys noted at or beneath root.
func (a *Archive) forgetProblemsUnder(root string) error {
	return a.removeProblems(captures.NoSource, root, func(p captures.Problem) bool { return within(p.Name, root) })
}
