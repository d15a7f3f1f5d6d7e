package index

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"revenant/index/internal/bundle"
	"revenant/index/internal/captures"
	"revenant/index/internal/checked"
	"revenant/index/internal/records"
	"revenant/index/internal/storage"
)

// updateFile brings a container, a bundle or a file of mail up to date.
func (w *sourceWriter) updateFile(ctx context.Context) error {
	current := w.job.describes(&w.source) && w.source.Generation == w.generation
	if current && w.source.State == captures.Whole && w.job.stamp != nil && stampOf(&w.source) == *w.job.stamp {
		w.outcome = Unchanged
		return nil
	}
	from := int64(0)
	if current && w.job.stamp != nil && w.source.Resume < w.job.stamp.Size && stampOf(&w.source) == *w.job.stamp {
		from = w.source.Resume
	}
	file, stamp, err := storage.OpenSweep(ctx, w.job.path, from)
	if err != nil {
		return sourceError(w.job.path, err)
	}
	defer file.Close()
	input := &sourceInput{file: file, read: w.advance}
	err = w.readFile(ctx, input, stamp, current)
	if failure := input.failure(); failure != nil && ctx.Err() == nil {
		return sourceError(w.job.path, failure)
	}
	return err
}

func (w *sourceWriter) readFile(ctx context.Context, input *sourceInput, stamp storage.Stamp, current bool) error {
	whole := region{SectionReader: io.NewSectionReader(input, 0, stamp.Size)}
	if err := w.prepareFile(ctx, whole, stamp, current); err != nil {
		return err
	}
	w.source.State, w.source.Size, w.source.ModTime = captures.Unfinished, stamp.Size, stamp.ModTime
	r := &fileReader{sourceWriter: w, input: input}
	defer r.closeCopies(0)
	var err error
	switch w.source.Kind {
	case captures.Bundle:
		err = r.readBundle(ctx, whole, 0)
	case captures.Mailbox:
		err = r.readMailSource(ctx, whole, time.Unix(0, stamp.ModTime))
	default:
		err = r.readContainer(ctx, whole)
	}
	if err != nil {
		return err
	}
	if !r.resumable() {
		w.source.Resume = stamp.Size
	}
	if w.source.Sample, err = sampleOf(input, w.source.Resume); err != nil {
		return err
	}
	if w.source.Copies > 0 && !storage.IsRemote(w.source.Path) {
		if w.source.Checksum, err = checksumOf(ctx, whole.SectionReader); err != nil {
			return err
		}
	}
	if failure := input.failure(); failure != nil {
		return failure
	}
	if err := w.refuseIfDecayed(ctx); err != nil {
		return err
	}
	return w.finish(ctx)
}

// prepareFile chooses between going on where reading stopped, starting over and replacing.
func (w *sourceWriter) prepareFile(ctx context.Context, whole region, stamp storage.Stamp, current bool) error {
	s := &w.source
	isContainer := records.Sniff(whole, whole.Size())
	if isContainer != (w.job.kind == captures.Container) || w.job.kind == captures.Bundle && bundle.Sniff(whole, whole.Size()) == bundle.None {
		return &SourceError{Path: s.Path, Changed: true, Err: fmt.Errorf("%w, or is another kind of file", errDecayed)}
	}
	w.outcome = Added
	if current && isContainer && s.Copies == 0 && s.Resume > 0 && (stampOf(s) == stamp || stamp.Size > s.Size) {
		if sample, err := sampleOf(whole, s.Resume); err == nil && sample == s.Sample {
			if s.State == captures.Whole {
				w.outcome = Updated
			}
			return w.archive.removeProblems(s.ID, "", func(p captures.Problem) bool { return p.Offset >= s.Resume })
		}
	}
	if s.State == captures.Whole || !w.job.describes(s) {
		return w.replace(ctx)
	}
	return w.startOver(ctx)
}

const sampleLength = 8 << 10

// sampleOf sums a file's first bytes and those just before end. While they stay the same, a file
// that has grown is taken to have been appended to.
func sampleOf(file io.ReaderAt, end int64) (uint32, error) {
	sum, length := crc32.New(checked.Table), min(end, sampleLength)
	_, err := io.Copy(sum, io.MultiReader(io.NewSectionReader(file, 0, length), io.NewSectionReader(file, end-length, length)))
	return sum.Sum32(), err
}

func checksumOf(ctx context.Context, file *io.SectionReader) (uint32, error) {
	const step = 16 << 20
	sum := crc32.New(checked.Table)
	for offset := int64(0); offset < file.Size(); offset += step {
		if _, err := io.Copy(sum, io.NewSectionReader(file, offset, step)); err != nil || ctx.Err() != nil {
			return 0, errors.Join(err, ctx.Err())
		}
	}
	return sum.Sum32(), nil
}

// A sourceInput is a user's file as it is being added. It remembers an I/O error, so that no
// layer above can take one for damage.
type sourceInput struct {
	file io.ReaderAt
	read func(n int64)

	lock   sync.Mutex
	failed error
}

func (in *sourceInput) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	in.lock.Lock()
	defer in.lock.Unlock()
	in.read(int64(n))
	if err != nil && in.failed == nil {
		// Reads stop at the size that the file had, so even its end comes too early.
		in.failed = err
	}
	return n, err
}

func (in *sourceInput) failure() error {
	in.lock.Lock()
	defer in.lock.Unlock()
	return in.failed
}
