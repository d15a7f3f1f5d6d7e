package ingest

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"

	"revenant/index/internal/payload"
	"revenant/index/internal/sources"
	"revenant/internal/privacy"
	"revenant/internal/rows"
	"revenant/internal/source/folder"
)

// A siteScreening judges the stored files of one site, and makes private those that should be. A file
// that it cannot judge becomes private too, unless the site is known to be a mirror.
type siteScreening struct {
	writer *sourceWriter
	// isSite says that the source's folder is still taken for a site, and not for a backup that holds some.
	isSite bool
	// judged has the offsets of the rows that were judged. It is kept only for a source that is withheld.
	judged map[int64]bool
}

func screenSite(ctx context.Context, w *sourceWriter, isArchive func(dir string) bool) error {
	root := w.source.Path
	entries, err := os.ReadDir(root)
	if err != nil {
		return payload.NewSourceError(root, err)
	}
	if len(entries) == 0 {
		return noFilesError(root)
	}

	s := siteScreening{writer: w, judged: map[int64]bool{}}
	options := folder.Options{BaseURL: w.source.BaseURL, Captured: w.source.Captured, Precision: w.source.Precision, Skip: isArchive}
	if err := s.judgeSites(ctx, options); err != nil {
		return err
	}
	if _, err := os.Stat(root); err != nil {
		// The disk has gone meanwhile, which says nothing about the files that were not seen.
		return payload.NewSourceError(root, err)
	}
	if w.source.Withheld {
		if err := s.withholdTheRest(ctx); err != nil {
			return err
		}
	}
	w.source.MarkScreened()
	return w.commit(ctx)
}

// judgeSites judges the files of each site that a survey now finds in the source's folder.
func (s *siteScreening) judgeSites(ctx context.Context, options folder.Options) error {
	w := s.writer
	for find, err := range folder.Survey(ctx, w.source.Path, options) {
		if err != nil || find.Kind != folder.SiteFolder {
			continue
		}
		if find.Path == w.source.Path {
			s.isSite = true
			s.judgePlace(ctx, options)
		}
		if err := s.judgeFiles(ctx, &find); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), w.batch.Commit())
}

// judgePlace makes an upgraded source private if that follows from where it lies, as in a dot folder.
func (s *siteScreening) judgePlace(ctx context.Context, options folder.Options) {
	w := s.writer
	if !w.source.Upgraded {
		return
	}
	options.FromAbove = int(w.source.Depth) + 1
	for find := range folder.Survey(ctx, w.source.Path, options) {
		if find.Kind == folder.SiteFolder && find.Path == w.source.Path {
			w.source.Private = cmp.Or(w.source.Private, find.Private)
			break
		}
	}
	w.job.private = w.source.Private
}

func (s *siteScreening) judgeFiles(ctx context.Context, find *folder.Find) error {
	source := &s.writer.source
	kept, _ := source.Sites.At("")
	find.Site.Settle(ctx, folder.Placement{Kept: kept.Address, ByName: !source.ByEvidence})
	for file, err := range find.Site.Files(ctx) {
		if err != nil {
			continue
		}
		name := path.Join(nameUnder(source.Path, find.Path), file.Name)
		row, found, err := s.writer.store.At(rows.Location{Source: source.ID, Offset: rows.FileOffset(name)})
		if found {
			err = s.judge(&row, &file, cmp.Or(source.Private, find.Private))
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// judge reads a file, and makes its row private for its own reason or for the site's.
func (s *siteScreening) judge(row *rows.Row, file *folder.File, siteReason privacy.Reason) error {
	w := s.writer
	// The reason for a file's privacy is part of its fingerprint. A row that was up to date gets the
	// new fingerprint, so that the next add does not read it again.
	fingerprint := row.Place.Fingerprint
	asPublic := *file
	asPublic.Private = privacy.None
	if fingerprint == fingerprintOf(&asPublic, w.generation) {
		fingerprint = fingerprintOf(file, w.generation)
	}

	if err := inspectOnDisk(file, s.pathOf(row)); err != nil {
		return nil //nolint:nilerr // The file is left unjudged.
	}
	if w.source.Withheld {
		s.judged[row.Place.Offset] = true
	}
	w.task.Advance(1)

	holding := holdingFlags[file.Holds]
	why := cmp.Or(file.Private, siteReason)
	if why != privacy.None && !row.Flags.Has(rows.Private) {
		s.makePrivate(row, why, holding, fingerprint)
	} else if holding != 0 {
		w.batch.MarkHolder(row, holding)
	}
	return w.batch.CommitIfFull()
}

func inspectOnDisk(file *folder.File, path string) error {
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	return file.Inspect(content)
}

func (s *siteScreening) pathOf(row *rows.Row) string {
	return filepath.Join(s.writer.source.Path, filepath.FromSlash(row.Place.Name))
}

// makePrivate removes a row and puts it again, which corrects the counts and queues its text.
func (s *siteScreening) makePrivate(row *rows.Row, why privacy.Reason, holding rows.Flags, fingerprint uint64) {
	s.writer.batch.Remove(row)
	row.KeepPrivate(why)
	row.Flags |= holding
	row.Place.Fingerprint = fingerprint
	s.writer.batch.PutFrom(s.writer.store, row)
}

// withholdTheRest makes private the files that have vanished, could not be read, or are no part of
// a site. Each loses its fingerprint, so that it is judged anew if an add ever meets it.
func (s *siteScreening) withholdTheRest(ctx context.Context) error {
	w := s.writer
	for row, err := range w.store.InSource(w.source.ID) {
		if err := cmp.Or(err, ctx.Err(), w.batch.CommitIfFull()); err != nil {
			return err
		}
		if s.judged[row.Place.Offset] || row.Flags.Has(rows.Private) {
			continue
		}
		why := privacy.Unchecked
		if w.source.Upgraded && !s.isSite && sources.Exists(s.pathOf(&row)) {
			why = privacy.OutsideRoot
		}
		s.makePrivate(&row, why, 0, 0)
	}
	return nil
}
