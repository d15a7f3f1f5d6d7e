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

	"revenant/index/warc"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/rows"
)

// An item is a record on its way into the release.
type item struct {
	*capture       // for a record that is not a capture, only place, url, id and outcome are set
	indexed  bool  // it is a capture, and gets a line in the index
	follows  bool  // it should be in one WARC with the item before it, if the size limit allows
	tied     bool  // it must be, or else a capture would be indexed differently
	damaged  int64 // how many damaged stretches come just before it

	content io.Reader   // the gzipped record, as it is to be written
	size    int64       // of content
	saved   int64       // how many bytes were saved by making it a revisit
	spill   *input.Temp // holds the content of a large record
}

// largeRecord is the stored size above which a record is not kept in memory.
const largeRecord = 256 << 10

// An encoder holds what one goroutine reuses from record to record.
type encoder struct {
	record bytes.Buffer
	writer *warc.Writer // writes to record
	member *gzip.Writer
	blocks [2][32 << 10]byte
}

var encoders = sync.Pool{New: func() any {
	e := &encoder{member: gzip.NewWriter(nil)}
	e.writer = warc.NewWriter(&e.record)
	return e
}}

// encode sets an item's content: a revisit if it is a duplicate that can be replaced, or else the whole record.
func (r *run) encode(ctx context.Context, file io.ReaderAt, it *item) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	if err := e.whole(file, it, r.folder.scratch); err != nil || it.outcome != duplicate {
		return err
	}
	from := r.sources[it.original.source]
	originalFile, err := r.originals.open(ctx, from, it.original)
	if err != nil {
		return err
	}
	defer originalFile.Close()
	revisit, digest, result, err := e.revisit(ctx, file, originalFile, it.capture)
	if err != nil {
		return fmt.Errorf("comparing it with its original in %s: %w", from, err)
	}
	it.outcome = result
	if result != revisited {
		return nil
	}
	if int64(len(revisit)) >= it.size {
		it.outcome = tooSmall
		return nil
	}
	it.saved = it.size - int64(len(revisit))
	it.content = bytes.NewReader(revisit)
	it.size = int64(len(revisit))
	it.digest = digest
	it.flags |= rows.Revisit
	return nil
}

// whole sets an item's content to the whole record. A sound, gzipped WARC record is used as it is stored,
// and any other is converted and compressed.
func (e *encoder) whole(file io.ReaderAt, it *item, scratch string) error {
	magic := e.blocks[0][:2]
	if _, err := file.ReadAt(magic, it.Offset); err != nil {
		return err
	}
	isGzip := string(magic) == "\x1f\x8b"
	isARC := it.id == ""
	if isGzip && !isARC && it.Correction == 0 {
		it.content = io.NewSectionReader(file, it.Offset, it.Length)
		it.size = it.Length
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
	it.size = out.size
	it.spill = out.file
	it.content = &out.memory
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
	s.size += int64(len(p))
	if s.size <= largeRecord {
		return s.memory.Write(p)
	}
	if s.file == nil {
		file, err := input.NewTemp(s.dir)
		if err != nil {
			return 0, err
		}
		s.file = &file
		s.buffer = bufio.NewWriterSize(file, 64<<10)
		if _, err := s.memory.WriteTo(s.buffer); err != nil {
			return 0, err
		}
	}
	return s.buffer.Write(p)
}
