package release

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"revenant/index/dedup/internal/input"
	"revenant/index/internal/captures"
	"revenant/index/warc"
)

// An item is a record on its way into the release.
type item struct {
	*capture      // of any other record, only the place, URL, id and fate
	indexed  bool // it is a capture
	follows  bool // it belongs in one WARC with the item before it
	tied     bool // and its capture would be another if it were not
	damaged  int64

	content io.Reader // gzip members
	size    int64
	saved   int64
	spill   *input.Temp // holds the content of a large record
}

// largeRecord is the stored size above which a record is not kept in memory.
const largeRecord = 256 << 10

// An encoder holds what one goroutine reuses from record to record.
type encoder struct {
	record bytes.Buffer
	writer *warc.Writer // to record
	member *gzip.Writer
	blocks [2][32 << 10]byte
}

var encoders = sync.Pool{New: func() any {
	e := &encoder{member: gzip.NewWriter(nil)}
	e.writer = warc.NewWriter(&e.record)
	return e
}}

// encode gives an item its content.
func (r *run) encode(ctx context.Context, file io.ReaderAt, it *item) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	if err := e.whole(file, it, r.folder.scratch); err != nil || it.fate != duplicate {
		return err
	}
	from := r.sources[it.original.source]
	lending, err := r.originals.open(ctx, from, it.original)
	if err != nil {
		return err
	}
	defer lending.Close()
	revisit, digest, outcome, err := e.revisit(ctx, file, lending, it.capture)
	if err != nil {
		return fmt.Errorf("comparing it with its original in %s: %w", from.Name, err)
	}
	if it.fate = outcome; outcome != revisited {
		return nil
	}
	if int64(len(revisit)) >= it.size {
		it.fate = tooSmall
		return nil
	}
	it.saved = it.size - int64(len(revisit))
	it.content, it.size, it.digest = bytes.NewReader(revisit), int64(len(revisit)), digest
	it.flags |= captures.Revisit
	return nil
}

// whole takes a gzipped WARC record as it is stored, and compresses any other.
func (e *encoder) whole(file io.ReaderAt, it *item, scratch string) error {
	magic := e.blocks[0][:2]
	if _, err := file.ReadAt(magic, it.Offset); err != nil {
		return err
	}
	if isARC := it.id == ""; string(magic) == "\x1f\x8b" && !isARC && it.Correction == 0 {
		it.content, it.size = io.NewSectionReader(file, it.Offset, it.Length), it.Length
		return nil
	}
	record, err := warc.Open(file, 0, it.Extent)
	if err != nil {
		return err
	}
	defer record.Close()
	out := &spiller{dir: scratch}
	e.member.Reset(out)
	err = cmp.Or(record.Export(e.member), e.member.Close())
	it.size, it.spill, it.content = out.size, out.file, &out.memory
	if out.file != nil {
		it.content = io.NewSectionReader(out.file, 0, out.size)
		return cmp.Or(err, out.buffer.Flush())
	}
	return err
}

// A spiller keeps what is written in memory until that is too much, and then in a file.
type spiller struct {
	dir    string
	size   int64
	memory bytes.Buffer
	file   *input.Temp
	buffer *bufio.Writer
}

func (s *spiller) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size <= largeRecord {
		return s.memory.Write(p)
	}
	if s.file == nil {
		file, err := input.NewTemp(s.dir)
		if err != nil {
			return 0, err
		}
		s.file, s.buffer = &file, bufio.NewWriterSize(file, 64<<10)
		if _, err := s.memory.WriteTo(s.buffer); err != nil {
			return 0, err
		}
	}
	return s.buffer.Write(p)
}
