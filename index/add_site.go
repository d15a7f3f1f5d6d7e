package index

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"revenant/index/internal/captures"
	"revenant/index/internal/folder"
)

// A fileHolder is where a site's files lie: a folder or a bundle.
type fileHolder interface {
	place(*folder.File) (captures.Place, error)
	// open is called for several loose files at once, and for a bundle's one at a time.
	open(*folder.File) (io.ReadCloser, error)
	// unreadable notes a failure, and returns an error if it ends the reading of the site.
	unreadable(name string, err error) error
	commitIfDue(context.Context) error
}

// updateSite brings a folder of loose files up to date, file by file. The capture of a file that
// has vanished stays, since only Remove drops captures.
func (w *sourceWriter) updateSite(ctx context.Context) error {
	site, err := w.job.surveySite(ctx)
	if err != nil {
		return err
	}
	before := w.source
	if w.outcome = Added; !w.job.describes(&w.source) {
		if err := w.replace(ctx); err != nil {
			return err
		}
	}
	if err := w.archive.forgetNotes(w.source.ID); err != nil {
		return err
	}
	absorbed, ceded := w.divideInnerSites(site)
	disk := &folderHolder{sourceWriter: w}
	w.ceded = ceded
	if err := w.readSite(ctx, site, disk); err != nil {
		return err
	}
	w.source.Layout, w.source.Size = site.Layout(), disk.size
	if w.outcome == Added && before.State == captures.Whole {
		if w.outcome = Updated; w.stored+w.unstored == 0 {
			w.outcome = Unchanged
		}
	}
	if w.outcome == Added || w.outcome == Replaced {
		if err := w.takeFromOuterSites(ctx); err != nil {
			return err
		}
	}
	if err := w.finish(ctx, absorbed...); err != nil || !disk.incomplete {
		return err
	}
	w.source.State = captures.Unfinished // The files that could not be read are tried again.
	return w.commit(ctx)
}

func (j *job) surveySite(ctx context.Context) (*folder.Site, error) {
	if j.site != nil {
		return j.site, nil
	}
	if _, err := os.Stat(j.path); err != nil {
		return nil, sourceError(j.path, err)
	}
	for find, err := range folder.Survey(ctx, j.path, folder.Options{BaseURL: j.baseURL, Captured: j.captured, Skip: IsArchive}) {
		if err == nil && find.Kind == folder.SiteFolder && find.Path == j.path {
			return find.Site, nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, &SourceError{Path: j.path, Err: errors.New("the site's files are not there")}
}

func (w *sourceWriter) readSite(ctx context.Context, site *folder.Site, holder fileHolder) error {
	group := &fileGroup{sourceWriter: w, holder: holder}
	for file, err := range site.Files(ctx) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			err = holder.unreadable(".", err)
		} else if !isUnderAny(file.Name, w.ceded) {
			err = group.offer(&file)
		}
		if err == nil {
			err = holder.commitIfDue(ctx)
		}
		if err != nil {
			return err
		}
	}
	if err := group.store(); err != nil {
		return err
	}
	for _, note := range site.Notes() {
		w.note(captures.Problem{Offset: -1, Message: note.Message, Lost: note.Lost})
	}
	for _, url := range site.Missing() {
		w.batch.PutMissing(w.source.ID, url)
	}
	return ctx.Err()
}

func hash64(b []byte) uint64 {
	sum := sha256.Sum256(b)
	return binary.BigEndian.Uint64(sum[:])
}

// nameOffset stands in for the offset of a site's file. It lies beyond that of any record.
func nameOffset(name string) int64 {
	return int64(hash64([]byte(name))>>1 | 1<<62)
}

// fingerprint changes whenever a file has to be read again.
func (w *sourceWriter) fingerprint(f *folder.File) uint64 {
	e := make(captures.Encoder, 0, 256).Uint(uint64(w.generation)).Int(f.Size).Int(f.ModTime.UnixNano()).
		Text(f.URL).Time(f.Time).Int(int64(f.Status)).Text(f.MIME).Text(f.Redirect)
	for _, alias := range f.Aliases {
		e = e.Text(alias)
	}
	return hash64(e)
}

// A folderHolder is a site's folder on disk.
type folderHolder struct {
	*sourceWriter
	size       int64
	incomplete bool
}

func (h *folderHolder) place(file *folder.File) (captures.Place, error) {
	h.size += file.Size
	h.advance(file.Size)
	return captures.Place{Form: captures.LooseFile, Name: file.Name, ModTime: file.ModTime.UnixNano()}, nil
}

func (h *folderHolder) open(file *folder.File) (io.ReadCloser, error) {
	return os.Open(filepath.Join(h.source.Path, filepath.FromSlash(file.Name)))
}

func (h *folderHolder) unreadable(name string, err error) error {
	if _, err := os.Stat(h.source.Path); err != nil {
		return sourceError(h.source.Path, err)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && name != "." {
		err = pathErr.Err
	}
	h.incomplete = true
	h.note(captures.Problem{Name: name, Offset: -1, Message: "cannot be read, and will be tried again: " + err.Error(), Lost: true})
	return nil
}

func (h *folderHolder) commitIfDue(ctx context.Context) error {
	if !h.commitIsDue() {
		return nil
	}
	h.source.State = captures.Unfinished
	return h.commit(ctx)
}
