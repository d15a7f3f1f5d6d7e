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

// An output shares records among WARCs of limited size.
type output struct {
	*run
	name        string
	file, lines *os.File // the WARC being written, and its index lines; nil between WARCs
	warc, index *bufio.Writer
	hash        hash.Hash
	size        int64
	block       [64 << 10]byte
}

// runs yields the stretches of items in which each is joined to the one before.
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

// write puts the records of one URL into one WARC, if any can hold them all.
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

func (o *output) writeTogether(ctx context.Context, items []*item) error {
	size := sizeOf(items)
	if size > 0 && o.size+size > o.MaxSize {
		if err := o.finishPart(items[0].source, items[0].Offset); err != nil {
			return err
		}
	}
	if size > 0 && o.file == nil {
		if err := o.startPart(); err != nil {
			return err
		}
	}
	if size > o.MaxSize {
		o.summary.Oversize++
		o.Note(fmt.Sprintf("%s is over the size limit: %.200q takes %d bytes, and cannot be split.", o.name, items[0].url, size))
	}
	for _, it := range items {
		o.count(it)
		if it.fate == blocked {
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
	s.Damaged, s.SavedBytes = s.Damaged+it.damaged, s.SavedBytes+it.saved
	switch it.fate {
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

func (o *output) startPart() (err error) {
	o.name, o.hash = partName(len(o.folder.parts)), sha256.New()
	if o.lines, err = os.Create(o.folder.linesPath(len(o.folder.parts))); err != nil {
		return err
	}
	if o.file, err = os.CreateTemp(o.folder.scratch, ""); err != nil {
		return err
	}
	o.warc, o.index = bufio.NewWriterSize(io.MultiWriter(o.file, o.hash), 1<<20), bufio.NewWriterSize(o.lines, 64<<10)
	return nil
}

// finishPart publishes the open WARC, if there is one. The next begins at the given source and offset.
func (o *output) finishPart(source int, offset int64) error {
	if o.file == nil {
		return nil
	}
	if err := cmp.Or(o.warc.Flush(), o.index.Flush(), o.file.Chmod(0o644), o.file.Sync(), o.lines.Sync(), o.file.Close(), o.lines.Close()); err != nil {
		return err
	}
	o.summary.Outputs, o.summary.OutputBytes = o.summary.Outputs+1, o.summary.OutputBytes+o.size
	written := o.file.Name()
	o.file, o.lines, o.size = nil, nil, 0
	return o.folder.publish(written, part{SHA256: hex.EncodeToString(o.hash.Sum(nil)), Source: source, Offset: offset, Summary: o.summary})
}

// abandon closes the files of a WARC that was not finished. Closing nil does nothing.
func (o *output) abandon() {
	_ = o.file.Close()
	_ = o.lines.Close()
}
