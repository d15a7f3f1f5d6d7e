// Package contents lists what a file holds copies of: the records of a WARC or ARC, the messages of
// a mailbox, and the members of a bundle. With that list, a rule that blocks one of them can
// withhold the file that holds a copy of it too.
package contents

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"

	"revenant/internal/interrupt"
)

// An Item is one thing that a file holds a copy of. The fields that do not apply to it are empty.
type Item struct {
	// URL is the target URI of a record, or the URI that a message's body gets when it is converted.
	URL string
	// MessageID has no brackets. It is set for a message, and for the headers.json record of a mail WARC.
	MessageID string
	// Original is the value of a message's mailformat.OriginalField. It is set for the same items as MessageID.
	Original string
	// SHA1 is the 20 bytes of the digest of a bundle's member, a payload, an attachment, or what a compressed
	// file unpacks to.
	SHA1 string
	// Enclosed is set for a record's payload and a message's attachment, and for all that lies in one.
	Enclosed bool
}

// Walk calls visit for each item in a file. It looks inside gzip, zstd, bzip2, zip and tar
// files. A file of any other kind has no items. A member that has items of its own is an item too,
// and an item may come more than once. Payloads and attachments are looked into as far as they
// can be, and what is wrong inside one is no error, since any crawl has some that are cut short.
//
// The name helps to tell mail from other text. Temporary files go into scratchDir, which is made
// if it is missing, and are removed again.
//
// A nil error means that the list is complete. Walk goes on past a part that it cannot look into,
// and reports the first such part at the end. An error of visit or ctx ends it at once.
func Walk(ctx context.Context, file io.Reader, name, scratchDir string, visit func(Item) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &walker{ctx: ctx, scratchDir: scratchDir, visit: visit}
	if err := w.walkFile(file, location{name: name}); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return w.incomplete
}

// A walker is the state of one call of Walk. Its methods return only the errors that end the walk.
type walker struct {
	ctx        context.Context
	scratchDir string
	visit      func(Item) error
	budget     int64 // how many more bytes may be unpacked
	incomplete error // describes the first part that could not be looked into
}

// A location says where some content lies in the file.
type location struct {
	name         string
	enclosures   int // how many payloads and attachments are around it
	bundles      int // how many bundles are around it
	compressions int // how often it was decompressed since it left the innermost bundle
}

// markIncomplete records that something could not be looked into. Only the first cause is kept.
func (w *walker) markIncomplete(at location, cause error) {
	if w.incomplete == nil && (at.enclosures == 0 || errors.Is(cause, errBomb)) {
		w.incomplete = fmt.Errorf("cannot look into all of %q: %w", at.name, cause)
	}
}

func (w *walker) yield(item Item, at location) error {
	item.Enclosed = at.enclosures > 0
	if err := w.ctx.Err(); err != nil {
		return err
	}
	return w.visit(item)
}

// walkFile looks into the outermost file, whose size sets the limit on unpacking.
func (w *walker) walkFile(file io.Reader, at location) error {
	walk := func(content *io.SectionReader) error {
		w.budget = budgetFor(content.Size())
		return w.walkContent(content, at)
	}
	if content, ok := asSection(file); ok {
		return walk(content)
	}
	stream := &salvagingReader{source: interrupt.Reader(w.ctx, file)}
	if err := w.bufferIfContainer(stream, at, walk); err != nil {
		return err
	}
	return w.checkStream(stream, at)
}

// walkUnpacked yields the digest of a member or of decompressed content, and looks into it.
func (w *walker) walkUnpacked(content io.Reader, at location) error {
	sum := sha1.New()
	stream := w.limitUnpacking(io.TeeReader(content, sum))
	err := w.bufferIfContainer(stream, at, func(held *io.SectionReader) error { return w.walkContent(held, at) })
	if err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return err
	}
	if stream.failure != nil {
		return w.checkStream(stream, at)
	}
	return w.yield(Item{SHA1: string(sum.Sum(nil))}, at)
}

// walkEnclosed yields the digest of a payload or an attachment, and looks into it.
func (w *walker) walkEnclosed(content io.Reader, name string, at location) error {
	if at.enclosures == maxNesting {
		return nil
	}
	return w.walkUnpacked(content, location{name: at.name + "/" + name, bundles: at.bundles, enclosures: at.enclosures + 1})
}

// checkStream records the failure, if any, that ended a stream early. Exceeding the budget ends the
// whole walk.
func (w *walker) checkStream(stream *salvagingReader, at location) error {
	if errors.Is(stream.failure, errBomb) {
		w.markIncomplete(at, errBomb)
		return w.incomplete
	}
	if stream.failure != nil {
		w.markIncomplete(at, stream.failure)
	}
	return w.ctx.Err()
}

// bufferIfContainer copies a stream to memory or to a temporary file, and calls use with the copy.
// It does not call use if the start of a long stream shows that it has no items.
func (w *walker) bufferIfContainer(stream *salvagingReader, at location, use func(*io.SectionReader) error) error {
	head, err := io.ReadAll(io.LimitReader(stream, headSize))
	if err != nil {
		return err
	}
	start := io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))
	if len(head) < headSize {
		return use(start)
	}
	found, err := kindOf(start, at.name)
	if err != nil || found == plainFile {
		return err
	}
	return w.spool(io.MultiReader(start, stream), func(content *io.SectionReader) error {
		if errors.Is(stream.failure, errBomb) {
			return nil
		}
		return use(content)
	})
}

func (w *walker) walkContent(content *io.SectionReader, at location) error {
	found, err := kindOf(content, at.name)
	if err != nil {
		return err
	}
	switch found {
	case recordsFile:
		return w.walkRecords(content, at)
	case mailFile:
		return w.walkMail(content, at)
	case zipFile, tarFile:
		return w.walkBundle(content, found, at)
	case gzipFile, zstdFile, bzip2File:
		return w.walkCompressed(content, found, at)
	case unsupportedFile:
		w.markIncomplete(at, errors.New("its format is not supported"))
	}
	return nil
}
