package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/internal/mailbox"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
)

// A region is a container or a bundle: a whole source, a member of a bundle, or a copy of either.
type region struct {
	*io.SectionReader
	copy uint32 // which copy it lies in; 0 for the source itself
	base int64  // where it starts there
	name string // its path inside the source; empty for the source itself
	// converted is the format of the mail that it was made from, if it was.
	converted letter.Format
}

// A fileReader turns one container or bundle on disk into captures.
type fileReader struct {
	*sourceWriter
	input  *sourceInput
	copies []storage.File
}

// resumable reports whether the source is read in one sweep, which can stop and go on anywhere.
func (r *fileReader) resumable() bool {
	return r.source.Kind == captures.Container && r.source.Copies == 0
}

func (r *fileReader) readContainer(ctx context.Context, in region) error {
	from := int64(0)
	if r.resumable() {
		from = r.source.Resume
	}
	err := r.scan(ctx, in, from)
	if !errors.Is(err, records.ErrNotSeekable) {
		return err
	}
	if err := r.discardRegion(ctx, in); err != nil {
		return err
	}
	plain, err := records.Inflate(in, in.Size(), func(p records.Problem) { r.noteIn(in, p) })
	if err != nil {
		return err
	}
	defer plain.Close()
	if in, err = r.seekableCopy(ctx, plain, in.name); err != nil {
		return err
	}
	return r.scan(ctx, in, 0)
}

// discardRegion takes back what was read from a region before it proved to need a copy.
func (r *fileReader) discardRegion(ctx context.Context, in region) error {
	if r.source.Kind == captures.Container {
		return r.startOver(ctx)
	}
	if err := r.commit(ctx); err != nil {
		return err
	}
	removed, err := r.archive.removeRows(ctx, r.source.ID, nil, func(row *captures.Row) bool { return row.Place.Name == in.name })
	r.stored -= removed
	err = errors.Join(err, r.archive.mailbox().Remove(r.source.ID, func(e *mailbox.Entry) bool { return e.Member == in.name }))
	return errors.Join(err, r.archive.removeProblems(r.source.ID, in.name, func(p captures.Problem) bool { return p.Name == in.name }))
}

func (r *fileReader) noteIn(in region, p records.Problem) {
	r.note(captures.Problem{Name: in.name, Offset: p.Offset, Message: p.Message, Lost: p.Lost})
}

// commitIfDue stores the batch, unless it may hold the effects of an I/O error.
func (r *fileReader) commitIfDue(ctx context.Context) (err error) {
	if !r.commitIsDue() {
		return nil
	}
	if r.source.Sample, err = sampleOf(r.input, r.source.Resume); err != nil {
		return err
	}
	if failure := r.input.failure(); failure != nil {
		return failure
	}
	return r.commit(ctx)
}

// A containerSink receives one scan. It commits only at checkpoints, together with their offset.
type containerSink struct {
	*fileReader
	ctx context.Context
	in  region
}

func (s *containerSink) Capture(row captures.Row) error {
	row.Place.Copy, row.Place.Base, row.Place.Name = s.in.copy, s.in.base, s.in.name
	row.Place.Offset += s.in.base
	s.put(&row)
	return nil
}

func (s *containerSink) Problem(p records.Problem) error {
	if s.in.copy != 0 {
		p.Message += " (the offset counts decompressed bytes)"
	}
	s.noteIn(s.in, p)
	return nil
}

func (s *containerSink) Checkpoint(offset int64) error {
	if s.resumable() {
		s.source.Resume = offset
	}
	return s.commitIfDue(s.ctx)
}

// seekableCopy stores a stream in the archive folder so that it can be read at random. If the
// stream is damaged, that is noted and what came before is kept.
func (r *fileReader) seekableCopy(ctx context.Context, stream io.Reader, name string) (region, error) {
	r.source.Copies++
	number := r.source.Copies
	path := r.archive.copyPath(r.source.ID, number)
	if err := os.MkdirAll(r.archive.copiesPath(r.source.ID), 0o777); err != nil {
		return region{}, err
	}
	paced := &pacedReader{stream: stream, wait: func() error { return r.archive.waitForSpace(ctx, r.work) }}
	err := storage.WriteCopy(ctx, path, paced)
	if err := errors.Join(ctx.Err(), r.input.failure()); err != nil {
		return region{}, err
	}
	if paced.damage != nil && errors.Is(err, paced.damage) {
		r.note(captures.Problem{Name: name, Offset: -1, Lost: true,
			Message: fmt.Sprintf("cannot be decompressed past its first %d bytes (%v); what came before was read", paced.total, paced.damage)})
	} else if err != nil {
		return region{}, fmt.Errorf("cannot keep a seekable copy of %s: %w; check that the archive's disk has room, and run the command again", r.source.Path, err)
	}
	file, err := storage.OpenCopy(path)
	if err != nil {
		return region{}, err
	}
	r.copies = append(r.copies, file)
	return region{SectionReader: io.NewSectionReader(file, 0, file.Size()), copy: number, name: name}, nil
}

// closeCopies closes the copies that were opened after the first keep of them.
func (r *fileReader) closeCopies(keep int) {
	for _, file := range r.copies[keep:] {
		_ = file.Close() // It was only read.
	}
	r.copies = r.copies[:keep]
}

// A pacedReader calls wait every few megabytes, and tells the stream's errors from the copy's.
type pacedReader struct {
	stream      io.Reader
	wait        func() error
	total, next int64
	damage      error
}

func (p *pacedReader) Read(buffer []byte) (int, error) {
	if p.total >= p.next {
		p.next = p.total + 4<<20
		if err := p.wait(); err != nil {
			return 0, err
		}
	}
	n, err := p.stream.Read(buffer)
	p.total += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		p.damage = err
	}
	return n, err
}
