package mail

import (
	"bytes"
	"context"
	"hash/maphash"
	"io"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"revenant/index/internal/letter"
	"revenant/index/warc"
)

// A File is an EML or mbox file for Convert.
type File struct {
	Content *io.SectionReader
	// Time dates the messages that do not say when they were sent.
	Time time.Time
	// Keep, if set, is given the raw header of each message in turn, and chooses among them.
	Keep func(header []warc.Field) bool
}

// Messages are converted in batches of about this size. A larger one goes straight to the output.
const batchSize = 1 << 20

// Convert writes the messages of a file one after another, as a single WARC. It fetches nothing.
// What was guessed about a message is in the Revenant-Warning fields of its headers.json.
func Convert(ctx context.Context, w io.Writer, file File) error {
	group, ctx := errgroup.WithContext(ctx)
	// Each batch's turn is a function that waits for its records and writes them.
	turns := make(chan func() error, min(runtime.GOMAXPROCS(0), 8))
	group.Go(func() error {
		for turn := range turns {
			if err := turn(); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		defer close(turns)
		return file.batches(func(batch []*draft, size int64) error {
			turn := func() error { return writeBatch(ctx, w, batch) }
			if size <= 2*batchSize {
				records, done := new(bytes.Buffer), make(chan error, 1)
				group.Go(func() error {
					done <- writeBatch(ctx, records, batch)
					return nil
				})
				turn = func() error {
					err := <-done
					if err == nil {
						_, err = records.WriteTo(w)
					}
					return err
				}
			}
			select {
			case turns <- turn:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	return group.Wait()
}

func (f *File) batches(take func(batch []*draft, size int64) error) error {
	var batch []*draft
	var size int64
	var order numbering
	for raw, err := range letter.Split(f.Content) {
		var header letter.Header
		if err == nil {
			header, err = raw.Header()
		}
		if err != nil {
			return err
		}
		d := order.next(raw, header, f.Time)
		if f.Keep != nil && !f.Keep(header) {
			continue
		}
		if batch, size = append(batch, d), size+raw.Content.Size()+512; size >= batchSize {
			if err := take(batch, size); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return take(batch, size)
}

func writeBatch(ctx context.Context, w io.Writer, batch []*draft) error {
	records := warc.NewWriter(w)
	for i, d := range batch {
		if _, err := d.write(ctx, records, nil); err != nil {
			return err
		}
		if batch[i] = nil; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// A numbering counts messages in the order of reading, and notices a repeated Message-ID.
type numbering struct {
	count int
	seen  map[uint64]struct{}
}

var idSeed = maphash.MakeSeed()

func (n *numbering) next(raw letter.Raw, header letter.Header, fileTime time.Time) *draft {
	if n.count++; n.seen == nil {
		n.seen = map[uint64]struct{}{}
	}
	id := maphash.String(idSeed, header.ID())
	_, repeated := n.seen[id]
	n.seen[id] = struct{}{}
	return &draft{raw: raw, number: n.count, fileTime: fileTime, repeated: repeated}
}
