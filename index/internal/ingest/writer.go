package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/mailtable"
	"revenant/index/internal/payload"
	"revenant/index/internal/progress"
	"revenant/internal/privacy"
	"revenant/internal/rows"
	"revenant/internal/source/storage"
)

// commitInterval is the longest that captures wait to become visible when they come slowly.
const commitInterval = time.Second

// noOffset is the offset of a problem that concerns a whole file.
const noOffset = -1

// A sourceWriter stores the captures and the problems of one source, whose path has been claimed.
// It stores the source's own entry with every batch, so a crash never leaves the two apart.
type sourceWriter struct {
	store  *captures.Store
	space  *progress.Space
	eraser eraser
	task   *progress.Task
	rules  RuleBook

	job        *job
	generation uint32 // of the archive, when the job began

	source  captures.Source
	batch   *captures.Batch
	outcome Outcome
	// readInstead says why the source is read in spite of an index.
	readInstead string

	// memberPrivacy, if set, makes private all that is put from the current member of a bundle.
	memberPrivacy privacy.Reason

	committed      int64  // captures
	uncommitted    int64  // captures that are still in the batch
	privateFiles   int64  // captures that were kept private and are not mail
	guessedDates   int64  // files of sites whose date is a guess
	originalCopies uint32 // copies that hold a mailbag's original, and nothing of the source
	lastCommit     time.Time
	seenProblems   map[captures.Problem]bool // those without an offset, which could come twice

	advancing sync.Mutex // guards bytesDone
	bytesDone int64      // of the job's size
}

// advance counts n more of the job's bytes as done. Unlike the other methods it may be called
// concurrently, since a large container is read in several parts at once.
func (w *sourceWriter) advance(n int64) {
	w.advancing.Lock()
	defer w.advancing.Unlock()
	n = min(n, w.job.size-w.bytesDone)
	if n > 0 {
		w.bytesDone += n
		w.task.Advance(n)
	}
}

func (w *sourceWriter) put(row *rows.Row) {
	row.Place.Source = w.source.ID
	row.KeepPrivate(cmp.Or(w.source.Private, w.memberPrivacy))
	if row.AnswersLogIn() {
		row.KeepPrivate(privacy.LogIn)
	}
	if row.Why != privacy.None {
		w.privateFiles++
	}
	if row.Flags.Has(rows.GuessedTime) && row.Flags.Has(rows.Recovered) {
		w.guessedDates++
	}
	w.batch.Put(row)
	w.uncommitted++
}

func (w *sourceWriter) addProblem(p captures.Problem) {
	p.Source = w.source.ID
	if p.Offset == noOffset {
		if w.seenProblems[p] {
			return
		}
		if w.seenProblems == nil {
			w.seenProblems = map[captures.Problem]bool{}
		}
		w.seenProblems[p] = true
	}
	w.batch.PutProblem(p)
}

// addUniqueProblem is addProblem for one that cannot come twice, and so need not be remembered.
func (w *sourceWriter) addUniqueProblem(p captures.Problem) {
	p.Source = w.source.ID
	w.batch.PutProblem(p)
}

// addDamage records that something of a file is lost. An empty name is the source itself.
func (w *sourceWriter) addDamage(name, message string) {
	w.addProblem(captures.Problem{Name: name, Offset: noOffset, Message: message, Lost: true})
}

// addNote records a problem with a file that loses nothing. An empty name is the source itself.
func (w *sourceWriter) addNote(name, message string) {
	w.addProblem(captures.Problem{Name: name, Offset: noOffset, Message: message})
}

func (w *sourceWriter) commitIsDue() bool {
	if w.batch.Full() {
		return true
	}
	return w.uncommitted > 0 && time.Since(w.lastCommit) >= commitInterval
}

// commit stores the batch. If that holds captures, it first waits for room on the disk.
func (w *sourceWriter) commit(ctx context.Context) error {
	if w.uncommitted > 0 {
		if err := w.space.Wait(ctx, w.task); err != nil {
			return err
		}
	}
	w.batch.PutSource(w.source)
	if err := w.batch.Commit(); err != nil {
		return err
	}
	w.committed += w.uncommitted
	w.uncommitted = 0
	w.lastCommit = time.Now()
	return nil
}

// startOver throws away all that has been read of a source that was never whole.
func (w *sourceWriter) startOver(ctx context.Context) error {
	w.batch = w.store.NewBatch()
	w.committed, w.uncommitted, w.privateFiles = 0, 0, 0
	w.guessedDates = 0
	w.seenProblems = nil
	w.source.Resume, w.source.Sample, w.source.Copies = 0, 0, 0
	w.source.Messages = 0
	w.source.IndexResume = 0
	w.source.Generation = w.generation
	if err := w.commit(ctx); err != nil {
		return err
	}
	if err := w.eraser.empty(ctx, w.source.ID, progress.Unlisted()); err != nil {
		return err
	}
	w.source.MarkScreened()
	return nil
}

// discardMember throws away all that has been read of one member of a bundle.
func (w *sourceWriter) discardMember(ctx context.Context, name string) error {
	if err := w.commit(ctx); err != nil {
		return err
	}
	id := w.source.ID
	removed, err := w.eraser.removeRows(ctx, id, func(row *rows.Row) bool { return row.Place.Name == name })
	w.committed -= removed
	return errors.Join(
		err,
		w.eraser.removeMessages(id, func(e *mailtable.Entry) bool { return e.Member == name }),
		w.eraser.removeProblems(id, name, func(p captures.Problem) bool { return p.Name == name }),
	)
}

// beginReplacement goes on with a new, hidden source at the same path. The old one is served until
// finish, unless it has nothing to serve.
func (w *sourceWriter) beginReplacement(ctx context.Context) error {
	old := w.source
	w.outcome = Replaced
	w.source = w.job.newSource(w.store.NewSourceID(), w.generation)
	w.source.Replaces = old.Replaces
	w.source.Origin = old.Origin

	isServed := old.Replaces == 0 && w.store.Counts(old.ID).Captures > 0
	if isServed {
		w.source.Replaces = old.ID
	} else {
		w.retire(old)
	}
	return w.commit(ctx)
}

func (w *sourceWriter) retire(source captures.Source) {
	source.State = captures.Retired
	w.batch.PutSource(source)
}

// refuseIfWorse drops a replacement that has fewer captures and more damage than the source that it
// would replace. The file may yet be restored, so only Remove may drop the old captures.
func (w *sourceWriter) refuseIfWorse(ctx context.Context) error {
	if w.source.Replaces == 0 {
		return nil
	}
	if err := w.commit(ctx); err != nil {
		return err
	}
	before, now := w.store.Counts(w.source.Replaces), w.store.Counts(w.source.ID)
	if now.Captures >= before.Captures || now.Lost <= before.Lost {
		return nil
	}

	cause := fmt.Errorf("%w, and only %d of its %d captures can be read", payload.ErrSourceWorse, now.Captures, before.Captures)
	for p, err := range w.store.Problems(w.source.ID, "") {
		if err == nil && p.Lost && p.Offset != noOffset {
			cause = fmt.Errorf("%w; see offset %d", cause, p.Offset)
			break
		}
	}
	w.source.State = captures.Retired
	w.committed = 0
	return errors.Join(w.commit(ctx), &payload.SourceError{Path: storage.Redact(w.source.Path), Changed: true, Err: cause})
}

// finish marks the source whole. In the same batch it retires the source that it replaces, and any
// others whose files it has taken over.
func (w *sourceWriter) finish(ctx context.Context, takenOver ...captures.Source) error {
	if old, found := w.store.Source(w.source.Replaces); found {
		takenOver = append(takenOver, old)
	}
	for _, old := range takenOver {
		w.retire(old)
		w.outcome = Replaced
	}
	w.source.State = captures.Whole
	w.source.Replaces = 0
	w.source.Generation = w.generation
	return w.commit(ctx)
}
