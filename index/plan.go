package index

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"revenant/index/internal/captures"
	"revenant/index/internal/folder"
	"revenant/index/internal/storage"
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
	archive     *Archive
	work        *activity
	generation  uint32
	planned     map[string]bool
	blocks      []Block
	problems    *captures.Batch
	formerNames *formerNames // nil until a new file is met
	guesses     folder.Guesses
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
		for _, source := range a.store.SourcesWhere(func(s *captures.Source, _ *captures.Tally) bool {
			return s.State == captures.Unfinished || s.State == captures.Whole && s.Generation < generation
		}) {
			p.add(ctx, &job{path: source.Path, kind: source.Kind, incidental: true})
		}
	}
	if p.report.Blocks = len(p.blocks); len(p.blocks) > 0 {
		// The rules go first, so that what they withhold is never served.
		if err := a.putBlock(p.blocks...); err != nil {
			return nil, err
		}
	}
	err = errors.Join(ctx.Err(), p.register())
	p.findInnerSites()
	return p.plan, err
}

func (p *planner) survey(ctx context.Context, path string) error {
	refuse := func(message string) {
		p.report.Problems = append(p.report.Problems, Problem{Offset: -1, Message: message, Lost: true})
	}
	if err := CheckPath(ctx, path); err != nil {
		refuse(err.Error())
		return nil
	}
	root, survey := canonical(path), p.surveyDisk
	if storage.IsRemote(root) {
		survey = p.surveyRemote
	}
	if err := p.archive.forgetProblemsUnder(root); err != nil {
		return err
	}
	found, err := survey(ctx, root)
	if err != nil {
		return err
	}
	if !found && storage.IsRemote(root) {
		refuse(path + " holds no WARC, ARC, WACZ, zip or tar: check the prefix")
	} else if !found {
		refuse(path + " holds no WARC, ARC, WACZ, mail or site: if it is a site's folder, give its address with --base-url")
	}
	return p.problems.Commit()
}

// surveyDisk plans what lies at or under root, and reports whether it found anything, or has said why not.
func (p *planner) surveyDisk(ctx context.Context, root string) (found bool, err error) {
	options := folder.Options{
		BaseURL: p.options.BaseURL, Captured: p.options.Captured, Skip: IsArchive,
		Known: func(path string, info fs.FileInfo) (folder.Kind, bool) { return p.known(path, storage.StampOf(info)) },
	}
	for find, err := range folder.Survey(ctx, root, options) {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		p.work.advance(1)
		if err != nil {
			find = unreadable(root, err)
		}
		found = found || find.Kind != folder.Skipped || find.Lost
		var stamp *storage.Stamp
		if find.Info != nil {
			stamp = new(storage.StampOf(find.Info))
		}
		if err := p.take(ctx, root, find, stamp); err != nil {
			return false, err
		}
	}
	return found, nil
}

// unreadable describes a survey's error as a place that was skipped at a loss.
func unreadable(root string, err error) folder.Find {
	find := folder.Find{Kind: folder.Skipped, Path: root, Message: err.Error(), Lost: true}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && (filepath.IsAbs(pathErr.Path) || storage.IsRemote(pathErr.Path)) {
		find.Path, find.Message = pathErr.Path, "cannot be read: "+pathErr.Err.Error()
	}
	return find
}

// known spares the survey from opening a file that was read before and has not changed.
func (p *planner) known(path string, stamp storage.Stamp) (folder.Kind, bool) {
	for _, source := range p.archive.store.SourcesAt(path) {
		if stampOf(&source) != stamp {
			continue
		}
		switch source.Kind {
		case captures.Bundle:
			return folder.Bundle, true
		case captures.Container:
			return folder.Container, true
		case captures.Mailbox:
			return folder.Mail, true
		}
	}
	return folder.Skipped, false
}

// stampOf returns the stamp that a container or bundle had when it was last read.
func stampOf(source *captures.Source) storage.Stamp {
	return storage.Stamp{Size: source.Size, ModTime: source.ModTime}
}

// maxListedProblems is how many problems of each kind a report gives for one source.
const maxListedProblems = 10

func (p *planner) take(ctx context.Context, root string, find folder.Find, stamp *storage.Stamp) error {
	j := &job{path: find.Path, stamp: stamp, incidental: find.Path != root, collection: cmp.Or(p.options.Collection, find.Collection)}
	j.depth = depthUnder(root, find.Path)
	switch find.Kind {
	case folder.Container:
		j.kind = captures.Container
	case folder.Bundle:
		j.kind, j.baseURL, j.captured = captures.Bundle, p.options.BaseURL, p.options.Captured
	case folder.Mail:
		if j.kind = captures.Mailbox; find.InBag {
			j.layout = bagLayout
		}
	case folder.SiteFolder:
		j.kind, j.baseURL, j.captured, j.site = captures.Site, find.BaseURL, p.options.Captured, find.Site
		if based, found := p.archive.basedSiteAround(find.Path); found && j.baseURL == "" {
			j.path, j.site = based, nil
		} else {
			p.checkGuess(find.Site)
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
	if err := p.followRename(ctx, j); err != nil {
		return err
	}
	p.add(ctx, j)
	return nil
}

// checkGuess notes on a site that its made-up address is also another folder's, in this add or an earlier one.
func (p *planner) checkGuess(site *folder.Site) {
	if p.guesses == nil {
		p.guesses = folder.Guesses{}
		for _, source := range p.archive.store.Sources() {
			if source.Kind == captures.Site && source.BaseURL == "" && source.State != captures.Retired {
				p.guesses.Recall(source.Path, source.Layout)
			}
		}
	}
	p.guesses.Check(site)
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
	if j.stamp == nil {
		stamp, err := storage.Stat(ctx, j.path)
		if err != nil {
			return // The job itself reports that.
		}
		j.stamp = &stamp
	}
	if same && last.State == captures.Whole && stampOf(&last) == *j.stamp {
		return
	}
	if j.size = j.stamp.Size; same && last.Copies == 0 && (stampOf(&last) == *j.stamp || last.Size < j.size) {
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
