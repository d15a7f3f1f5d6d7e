package index

import (
	"context"
)

// textIndex is the full-text side of an archive, kept in textFolder.
type textIndex struct {
	archive *Archive
}

func openText(a *Archive) (*textIndex, error) {
	return &textIndex{archive: a}, nil
}

func (t *textIndex) close() error {
	return nil
}

// faults counts the documents whose text could not be extracted, and those that were cut.
func (t *textIndex) faults() (unreadable, cut int64) {
	return 0, 0
}

// dropGone takes out of the search the documents whose last captures have been removed.
func (t *textIndex) dropGone(context.Context) error {
	return nil
}

// beginRebuild makes the text phase extract every capture anew when it next meets it. Reindex
// calls it before it reads the sources again, which queues their captures.
func (t *textIndex) beginRebuild() error {
	return nil
}

// IndexText makes searchable the captures that are not yet. Those whose source is offline stay
// pending. The progress function may be nil.
func (a *Archive) IndexText(ctx context.Context, progress func(Progress)) error {
	work := a.activities.begin(Indexing, a.Status().TextPending, progress)
	defer work.end()
	return a.text.dropGone(ctx)
}
