package index

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/checked"
	"revenant/index/internal/folder"
	"revenant/index/urlkey"
)

// A fileHolder is where a site's files lie: a folder or a bundle.
type fileHolder interface {
	place(*folder.File) (captures.Place, error)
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
	buffer := make([]byte, 64<<10)
	for file, err := range site.Files(ctx) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			err = holder.unreadable(".", err)
		} else if !isUnderAny(file.Name, w.ceded) {
			err = w.readSiteFile(&file, holder, buffer)
		}
		if err == nil {
			err = holder.commitIfDue(ctx)
		}
		if err != nil {
			return err
		}
	}
	for _, note := range site.Notes() {
		w.note(captures.Problem{Offset: -1, Message: note.Message, Lost: note.Lost})
	}
	for _, url := range site.Missing() {
		w.batch.PutMissing(w.source.ID, url)
	}
	return ctx.Err()
}

func (w *sourceWriter) readSiteFile(file *folder.File, holder fileHolder, buffer []byte) error {
	place, err := holder.place(file)
	if err != nil {
		return holder.unreadable(file.Name, err)
	}
	place.Source, place.Offset, place.Fingerprint = w.source.ID, nameOffset(place.Name), w.fingerprint(file)
	stored, found, err := w.archive.store.Fingerprint(place.Spot)
	if err != nil || found && stored == place.Fingerprint {
		return err
	}
	row, err := inspect(file, place, holder, buffer)
	if err != nil {
		return holder.unreadable(file.Name, err)
	}
	if found {
		old, _, err := w.archive.store.At(place.Spot)
		if err != nil {
			return err
		}
		w.batch.Remove(&old)
	}
	w.put(&row)
	return nil
}

// inspect reads a file once, for its type and its digests.
func inspect(file *folder.File, place captures.Place, holder fileHolder, buffer []byte) (captures.Row, error) {
	content, err := holder.open(file)
	if err != nil {
		return captures.Row{}, err
	}
	defer content.Close()
	digest, crc := sha1.New(), crc32.New(checked.Table)
	var size byteCount
	hashed := io.TeeReader(content, io.MultiWriter(digest, crc, &size))
	if err := file.Inspect(hashed); err != nil {
		return captures.Row{}, err
	}
	if _, err := io.CopyBuffer(new(byteCount), hashed, buffer); err != nil {
		return captures.Row{}, err
	}
	if place.Size, place.CRC = int64(size), crc.Sum32(); place.Form == captures.LooseFile {
		place.Length = place.Size
	}
	row := captures.Row{
		Key: urlkey.Key(file.URL), Time: file.Time.UTC().Truncate(time.Second), URL: file.URL,
		Status: file.Status, MIME: file.MIME, Redirect: file.Redirect, Flags: captures.Recovered, Place: place,
		Digest: captures.Digest{Algorithm: "sha1", Sum: string(digest.Sum(nil))},
	}
	if file.GuessedTime {
		row.Flags |= captures.GuessedTime
	}
	for _, alias := range file.Aliases {
		if key := urlkey.Key(alias); key != row.Key && !slices.Contains(row.Aliases, key) {
			row.Aliases = append(row.Aliases, key)
		}
	}
	return row, nil
}

type byteCount int64

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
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
