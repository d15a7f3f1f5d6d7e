package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"

	"revenant/index/internal/captures"
	"revenant/index/internal/cdxfile"
	"revenant/index/internal/payload"
	"revenant/internal/source/records"
	"revenant/internal/source/storage"
)

// A listedContainer is a container, alone or in a WACZ, with what an index says of it.
type listedContainer struct {
	name       string // its path inside the source; empty for the source itself
	base, size int64
	file       *cdxfile.File // nil if it has no lines
}

// A listedUpdate stores the captures that an index lists for one source.
type listedUpdate struct {
	writer     *sourceWriter
	sorted     *cdxfile.Sorted
	indexStamp storage.Stamp
	start      containerStart // of the source's file
	containers []listedContainer
	damage     []string
	batchSize  int
}

// The first batch of listed rows is small, so that something can be browsed soon. The later ones of all jobs share
// listedBatchMemory. Pebble writes a large batch straight to a table, which spares it the skip list and some compaction.
const (
	firstListedBatch  = 1 << 20
	listedBatchMemory = 30 << 20
)

// An unsuitedError says why a source must be read in spite of its index. It may be empty if there is none.
type unsuitedError struct{ reason string }

func (e *unsuitedError) Error() string { return e.reason }

const (
	holdsMail   = "holds mail, which an index cannot keep private"
	isOneStream = "is compressed as one stream, in which an index cannot find records"
)

// updateListed brings a source up to date from its index, or reads it if the index does not suit it.
func (ig *Ingester) updateListed(ctx context.Context, w *sourceWriter) error {
	j := w.job
	if j.stamp == nil {
		stamp, err := storage.Stat(ctx, j.path)
		if err != nil {
			return payload.NewSourceError(j.path, err)
		}
		j.stamp = &stamp
	}
	var err error
	if j.kind == captures.Bundle {
		err = ig.updateListedWACZ(ctx, w)
	} else {
		err = ig.updateListedContainer(ctx, w)
	}
	unsuited, isUnsuited := errors.AsType[*unsuitedError](err)
	if !isUnsuited {
		return err
	}
	w.readInstead = unsuited.reason
	j.index = ""
	if w.source.Size == 0 {
		w.source.Index = "" // Nothing is stored yet, so there is nothing to replace.
	}
	return ig.updateFile(ctx, w)
}

func (ig *Ingester) updateListedContainer(ctx context.Context, w *sourceWriter) (err error) {
	j, l := w.job, w.job.listing
	u := listedUpdate{writer: w, start: j.start}
	if u.indexStamp, err = l.stat(ctx); err != nil {
		return err
	}
	if u.isUnchanged() {
		return nil
	}
	if j.start.length == 0 || j.startErr != nil {
		if u.start, err = readStart(ctx, j.path, 0, j.stamp.Size); err != nil {
			return payload.NewSourceError(j.path, err)
		}
	}
	if err := u.start.checkSuitsIndex(); err != nil {
		return err
	}

	var skipped cdxfile.Skipped
	u.sorted, skipped, err = l.open(ctx, ig.scratchDir, func(n int64) { w.advance(n / 4) })
	if _, isOfIndex := errors.AsType[*IndexError](err); isOfIndex && l.wasFound {
		return &unsuitedError{"has an index beside it, but " + err.Error()}
	}
	if err != nil {
		return err
	}
	index := storage.Redact(l.location)
	u.noteSkipped(index, skipped)
	file, err := l.find(u.sorted, j.names())
	switch {
	case err != nil && l.wasFound:
		return &unsuitedError{fmt.Sprintf("has the index %s beside it, but that %v", index, err)}
	case err != nil:
		file = nil
		u.damage = append(u.damage, fmt.Sprintf("has no captures, since the index %s %v: add it without --cdx, or with its own index", index, err))
	case file.HasMail:
		return &unsuitedError{holdsMail}
	case file.End > j.stamp.Size && l.wasFound:
		return &unsuitedError{fmt.Sprintf("is shorter than the index %s beside it says", index)}
	}
	u.containers = []listedContainer{{size: j.stamp.Size, file: file}}
	return u.run(ctx)
}

func (s *containerStart) checkSuitsIndex() error {
	switch {
	case s.HasMail:
		return &unsuitedError{holdsMail}
	case s.IsOneStream:
		return &unsuitedError{isOneStream}
	}
	return nil
}

func (u *listedUpdate) noteSkipped(index string, skipped cdxfile.Skipped) {
	if skipped.Lines > 0 {
		const format = "may lack captures: %d of the lines of the index %s cannot be read, the first of them line %d"
		u.damage = append(u.damage, fmt.Sprintf(format, skipped.Lines, index, skipped.First))
	}
}

// isUnchanged reports whether the source is whole and up to date, and then sets the outcome.
func (u *listedUpdate) isUnchanged() bool {
	w := u.writer
	if w.source.State != captures.Whole || !w.job.isListedIn(&w.source, u.indexStamp, w.generation) {
		return false
	}
	w.outcome = Unchanged
	return true
}

func (u *listedUpdate) run(ctx context.Context) error {
	w := u.writer
	for _, c := range u.containers {
		if err := u.checkUnlistedEnd(ctx, c); err != nil {
			return err
		}
	}
	if err := u.chooseStart(ctx); err != nil {
		return err
	}
	u.batchSize = firstListedBatch
	source := &w.source
	source.State = captures.Unfinished
	source.Size = w.job.stamp.Size
	source.ModTime = w.job.stamp.ModTime
	source.IndexSize = u.indexStamp.Size
	source.IndexModTime = u.indexStamp.ModTime
	source.Resume = u.start.length
	source.Sample = u.start.sample
	for _, c := range u.containers {
		if err := u.store(ctx, c); err != nil {
			return err
		}
	}
	// Problems come in the last batch, so that a resumed job does not record them twice.
	for _, message := range u.damage {
		w.addDamage("", message)
	}
	for _, c := range u.containers {
		u.compareSize(c)
	}
	if err := w.refuseIfWorse(ctx); err != nil {
		return err
	}
	return w.finish(ctx)
}

// checkUnlistedEnd looks for mail after the last listed record. A message ends with its header, so one that was
// appended to a crawl shows there even if its lines were cut from the index.
func (u *listedUpdate) checkUnlistedEnd(ctx context.Context, c listedContainer) error {
	if c.file == nil || c.file.Known+maxSeparator >= c.size || u.start.length == c.size {
		return nil
	}
	length := int64(sampleLength)
	if c.file.Known < c.file.End {
		length = leastUnlisted // The index has no lengths, so the last listed record must be read too.
	}
	length = min(length, c.size-c.file.Known)
	location := u.writer.job.path
	file, _, err := storage.OpenRange(ctx, location, c.base+c.file.Known, length)
	if err != nil {
		return payload.NewSourceError(location, err)
	}
	defer file.Close()
	end := make([]byte, length)
	if _, err := io.ReadFull(io.NewSectionReader(file, c.base+c.file.Known, length), end); err != nil {
		return payload.NewSourceError(location, err)
	}
	end = bytes.TrimLeft(end, "\r\n")
	// What cannot be read there is no sign of mail.
	if found, _ := records.ReadStart(ctx, io.NewSectionReader(bytes.NewReader(end), 0, int64(len(end)))); found.HasMail {
		return &unsuitedError{holdsMail}
	}
	return nil
}

// chooseStart chooses between going on where storing stopped, starting over, and replacing the source.
func (u *listedUpdate) chooseStart(ctx context.Context) error {
	w := u.writer
	w.outcome = Added
	switch {
	case w.source.State == captures.Whole || !w.job.describes(&w.source):
		return w.beginReplacement(ctx)
	case w.job.isListedIn(&w.source, u.indexStamp, w.generation):
		return nil
	}
	return w.startOver(ctx)
}

// store puts the rows of one container that are not stored yet.
func (u *listedUpdate) store(ctx context.Context, c listedContainer) error {
	if c.file == nil {
		return nil
	}
	w := u.writer
	searchable := searchableSpans(w.rules.Current())
	for row, err := range u.sorted.Rows(c.file, c.size) {
		if err != nil {
			return err
		}
		place := &row.Place
		isBeyondEnd := place.Offset >= c.size || place.Offset+place.Length > c.size+maxSeparator
		if isBeyondEnd || c.base+place.Offset < w.source.IndexResume {
			continue
		}
		place.Length = min(place.Length, c.size-place.Offset)
		place.Size = place.Length
		place.Name = c.name
		place.Base = c.base
		place.Offset += c.base
		w.put(&row)
		if searchable.has(row.Key) {
			w.batch.EnqueueNew(&row)
		}
		w.source.IndexResume = place.Offset + 1
		if w.batch.Size() < u.batchSize {
			continue
		}
		u.batchSize = max(firstListedBatch, listedBatchMemory/max(2, runtime.GOMAXPROCS(0)))
		if err := errors.Join(ctx.Err(), w.commit(ctx)); err != nil {
			return err
		}
		w.advanceTo(float64(place.Offset) / float64(w.source.Size))
	}
	return nil
}

const (
	// maxSeparator is the length of the line ends after a record, which some indexes count even for the last.
	maxSeparator = 4
	// leastUnlisted is how many bytes must follow the last listed record before an index is thought to be short. A
	// crawler's logs lie there.
	leastUnlisted = 1 << 20
)

// compareSize records it if a container is shorter than its index says, or much longer.
func (u *listedUpdate) compareSize(c listedContainer) {
	switch {
	case c.file == nil:
	case c.file.End > c.size+maxSeparator:
		const format = "has %d bytes, but its index lists records up to %d; those beyond its end were left out"
		u.writer.addDamage(c.name, fmt.Sprintf(format, c.size, c.file.End))
	case c.size-c.file.End > max(leastUnlisted, c.size/10):
		const format = "has %s after the last record that its index lists: if the index is older than the file, add the file with its text"
		u.writer.addNote(c.name, fmt.Sprintf(format, humanize.Bytes(uint64(c.size-c.file.End))))
	}
}

// advanceTo counts a fraction of the job as done, unless more is already.
func (w *sourceWriter) advanceTo(fraction float64) {
	w.advancing.Lock()
	done := w.bytesDone
	w.advancing.Unlock()
	w.advance(int64(fraction*float64(w.job.size)) - done)
}

// isIndexName reports whether a file is named as a CDX or CDXJ file.
func isIndexName(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	return strings.HasSuffix(name, ".cdx") || strings.HasSuffix(name, ".cdxj")
}
