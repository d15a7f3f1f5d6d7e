package release

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"iter"
	"os"
)

// An output writes records to a series of WARCs, and starts the next when one reaches the size limit.
type output struct {
	*run
	name        string
	file, lines *os.File // the WARC being written, and its index lines; nil between WARCs
	warc, index *bufio.Writer
	hash        hash.Hash
	size        int64
	block       [64 << 10]byte
}

// runs cuts items into groups, starting a new group at each item that is not joined to the one before.
func runs(items []*item, joined func(*item) bool) iter.Seq[[]*item] {
	return func(yield func([]*item) bool) {
		for start, end := 0, 1; start < len(items); end++ {
			if end == len(items) || !joined(items[end]) {
				if !yield(items[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

func sizeOf(items []*item) (size int64) {
	for _, it := range items {
		size += it.size
	}
	return size
}

// write puts the records of one URL into one WARC. If they are too large for that, it keeps together
// only those that are tied.
func (o *output) write(ctx context.Context, unit []*item) error {
	if sizeOf(unit) <= o.MaxSize {
		return o.writeTogether(ctx, unit)
	}
	for some := range runs(unit, func(it *item) bool { return it.tied }) {
		if err := o.writeTogether(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// writeTogether puts items into one WARC, even if they are over the size limit.
func (o *output) writeTogether(ctx context.Context, items []*item) error {
	size := sizeOf(items)
	if size > 0 && o.size+size > o.MaxSize {
		if err := o.finishWARC(items[0].source, items[0].Offset); err != nil {
			return err
		}
	}
	if size > 0 && o.file == nil {
		if err := o.startWARC(); err != nil {
			return err
		}
	}
	if size > o.MaxSize {
		o.summary.Oversize++
		o.Notify(fmt.Sprintf("%s is over the size limit: %.200q takes %d bytes, and cannot be split.", o.name, items[0].url, size))
	}
	for _, it := range items {
		o.count(it)
		if it.outcome == blocked {
			continue
		}
		if it.indexed {
			_, _ = o.index.WriteString(it.cdxj(o.name, o.size, it.size) + "\n") // Flush returns any error.
		}
		if err := o.copy(ctx, it); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) copy(ctx context.Context, it *item) error {
	for left := it.size; left > 0; {
		block := o.block[:min(left, int64(len(o.block)))]
		if _, err := io.ReadFull(it.content, block); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if _, err := o.warc.Write(block); err != nil {
			return err
		}
		left -= int64(len(block))
	}
	o.size += it.size
	return nil
}

func (o *output) count(it *item) {
	s := &o.summary
	s.Damaged += it.damaged
	s.SavedBytes += it.saved
	switch it.outcome {
	case blocked:
		s.Blocked++
		return
	case revisited:
		s.Revisits++
	case tooSmall:
		s.TooSmall++
	case referenced:
		s.Referenced++
	case different:
		s.Different++
	case unsuitable:
		s.Unsuitable++
	}
	s.Records++
}

func (o *output) startWARC() (err error) {
	o.name = warcName(len(o.folder.receipts))
	o.hash = sha256.New()
	if o.lines, err = os.Create(o.folder.linesPath(len(o.folder.receipts))); err != nil {
		return err
	}
	if o.file, err = os.CreateTemp(o.folder.scratch, ""); err != nil {
		return err
	}
	o.warc = bufio.NewWriterSize(io.MultiWriter(o.file, o.hash), 1<<20)
	o.index = bufio.NewWriterSize(o.lines, 64<<10)
	return nil
}

// finishWARC publishes the open WARC, if there is one. The next begins at the given source and offset.
func (o *output) finishWARC(source int, offset int64) error {
	if o.file == nil {
		return nil
	}
	warcErr := cmp.Or(o.warc.Flush(), o.file.Chmod(0o644), o.file.Sync(), o.file.Close())
	indexErr := cmp.Or(o.index.Flush(), o.lines.Sync(), o.lines.Close())
	if err := cmp.Or(warcErr, indexErr); err != nil {
		return err
	}
	o.summary.Outputs++
	o.summary.OutputBytes += o.size
	written := o.file.Name()
	o.file, o.lines = nil, nil
	o.size = 0
	sum := hex.EncodeToString(o.hash.Sum(nil))
	return o.folder.publish(written, receipt{SHA256: sum, Source: source, Offset: offset, Summary: o.summary})
}

// abandon closes the files of a WARC that was not finished. Closing nil does nothing.
func (o *output) abandon() {
	_ = o.file.Close()
	_ = o.lines.Close()
}
