package ingest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"revenant/index/internal/captures"
	"revenant/index/internal/payload"
	"revenant/internal/rows"
	"revenant/internal/source/folder"
)

// errOtherLayout means that a source's folder now holds sites or mail, and is no site itself.
var errOtherLayout = errors.New("the folder is no longer taken for a site")

// A siteUpdate brings a folder of loose files up to date, file by file. The capture of a file that
// has vanished stays, since only Remove drops captures.
type siteUpdate struct {
	writer    *sourceWriter
	claims    *claims
	isArchive func(dir string) bool
	// outer are the paths of the site sources around this one. They have been claimed.
	outer []string
}

func (u *siteUpdate) run(ctx context.Context) error {
	w := u.writer
	if w.source.Unscreened {
		if err := screenSite(ctx, w, u.isArchive); err != nil {
			return err
		}
	}
	site, err := u.survey(ctx)
	if errors.Is(err, errOtherLayout) {
		return u.keepAsItIs(ctx)
	}
	if err != nil {
		return err
	}

	if !w.job.isSettled {
		if err := w.job.settle(ctx, &w.source, site); err != nil {
			return err
		}
	}
	former := w.formerURL("", filepath.Base(w.source.Path))

	wasWhole := w.source.State == captures.Whole
	w.outcome = Added
	if !w.job.describes(&w.source) {
		if err := w.beginReplacement(ctx); err != nil {
			return err
		}
	}
	if err := w.eraser.forgetFindings(w.source.ID); err != nil {
		return err
	}

	w.source.Sites = w.job.sites
	takenOver, leftOut := u.divideInnerSites(site)
	disk := &diskFolder{writer: w}
	files := siteReader{writer: w, holder: disk, leftOut: leftOut, formerURL: former, overlapping: slices.Concat(takenOver, u.outer)}
	files.isNew = w.store.Counts(w.source.ID).Captures == 0
	if err := files.read(ctx, site); err != nil {
		return err
	}
	w.source.Layout = site.Layout()
	w.source.Size = disk.size

	switch {
	case w.outcome == Replaced || !wasWhole:
		if err := u.takeFromOuterSites(ctx); err != nil {
			return err
		}
	case w.committed+w.uncommitted == 0:
		w.outcome = Unchanged
	default:
		w.outcome = Updated
	}
	if err := u.finishTakingOver(ctx, takenOver); err != nil {
		return err
	}
	if !disk.hasUnreadFiles {
		return nil
	}
	w.source.State = captures.Unfinished // The files that could not be read are tried again.
	return w.commit(ctx)
}

// survey returns the site in the job's folder.
func (u *siteUpdate) survey(ctx context.Context) (*folder.Site, error) {
	j := u.writer.job
	if j.site != nil {
		return j.site, nil
	}
	if _, err := os.Stat(j.path); err != nil {
		return nil, payload.NewSourceError(j.path, err)
	}

	holdsOthers := false
	options := j.surveyOptions()
	options.Skip = u.isArchive
	for find, err := range folder.Survey(ctx, j.path, options) {
		if err != nil {
			continue
		}
		if find.Kind == folder.SiteFolder && find.Path == j.path {
			return find.Site, nil
		}
		holdsOthers = holdsOthers || find.Kind == folder.SiteFolder || find.Kind == folder.Mail
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case holdsOthers:
		return nil, errOtherLayout
	default:
		return nil, noFilesError(j.path)
	}
}

func noFilesError(path string) error {
	return &payload.SourceError{Path: path, Err: errors.New("the site's files are not there")}
}

// keepAsItIs leaves the captures of a folder that cannot be read in the way it once was.
func (u *siteUpdate) keepAsItIs(ctx context.Context) error {
	w := u.writer
	if err := w.eraser.forgetFindings(w.source.ID); err != nil {
		return err
	}
	w.addNote("", "this folder is no longer taken for one site, so it was not read again: remove it, and add it again")
	w.outcome = Unchanged
	return w.finish(ctx)
}

// A diskFolder is the fileHolder of a site that lies on disk.
type diskFolder struct {
	writer         *sourceWriter
	size           int64 // of the files so far
	hasUnreadFiles bool
}

func (d *diskFolder) place(file *folder.File) (rows.Place, error) {
	d.size += file.Size
	d.writer.advance(file.Size)
	return rows.Place{Form: rows.LooseFile, Name: file.Name, ModTime: file.ModTime.UnixNano()}, nil
}

func (d *diskFolder) open(file *folder.File) (io.ReadCloser, error) {
	// O_NONBLOCK changes nothing for a regular file, but saves the four system calls with which Go would
	// set and clear it. It also keeps a pipe that has taken the file's place from blocking the open.
	path := filepath.Join(d.writer.source.Path, filepath.FromSlash(file.Name))
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (d *diskFolder) unreadable(name string, err error) error {
	root := d.writer.source.Path
	if _, err := os.Stat(root); err != nil {
		return payload.NewSourceError(root, err)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && name != "." {
		err = pathErr.Err // The problem names the file already.
	}
	d.hasUnreadFiles = true
	d.writer.addDamage(name, "cannot be read, and will be tried again: "+err.Error())
	return nil
}

func (d *diskFolder) commitIfDue(ctx context.Context) error {
	if !d.writer.commitIsDue() {
		return nil
	}
	d.writer.source.State = captures.Unfinished
	return d.writer.commit(ctx)
}
