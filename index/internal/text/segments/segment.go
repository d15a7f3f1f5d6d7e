package segments

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"
	mmap "github.com/blevesearch/mmap-go"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// contents is a segment that can be read. Blocks are read as they are needed and not mapped, so
// that resident memory does not grow with the index.
type contents struct {
	unmetered
	name                   string
	file                   io.ReaderAt
	blocks                 []block
	records, ends, lengths []byte
}

type block struct {
	firstKey []byte
	offset   int64
	size     int
	checksum uint32
}

func (c *contents) damaged() error {
	return fmt.Errorf("%s is damaged: delete the archive's text folder and run reindex", c.name)
}

// load finds the parts of data, which is all that file holds.
func (c *contents) load(name string, data []byte, file io.ReaderAt) error {
	c.name, c.file = name, file
	if len(data) < footerSize {
		return c.damaged()
	}
	data, footer := data[:len(data)-footerSize], data[len(data)-footerSize:]
	start := binary.LittleEndian.Uint64(footer)
	if start > uint64(len(data)) || crc32.Checksum(data[start:], castagnoli) != binary.LittleEndian.Uint32(footer[8:]) {
		return c.damaged()
	}
	table, body := reader{rest: data[start:]}, reader{rest: data[:start]}
	documents, records := table.number(), table.number()
	for offset := int64(0); len(table.rest) > 0; {
		b := block{firstKey: table.counted(), offset: offset, size: len(body.take(table.number())), checksum: uint32(table.number())}
		c.blocks, offset = append(c.blocks, b), offset+int64(b.size)
	}
	c.records, c.ends, c.lengths = body.take(records), body.take(8*documents), body.take(uint64(termFields)*documents)
	if table.failed || body.failed || len(body.rest) > 0 || documents > start {
		return c.damaged()
	}
	return nil
}

func (c *contents) Count() uint64    { return uint64(len(c.ends) / 8) }
func (c *contents) Fields() []string { return slices.Clone(fields[:]) }

func (c *contents) record(number uint64) ([]byte, error) {
	if number >= c.Count() {
		return nil, c.damaged()
	}
	start, end := uint64(0), binary.LittleEndian.Uint64(c.ends[8*number:])
	if number > 0 {
		start = binary.LittleEndian.Uint64(c.ends[8*number-8:])
	}
	if start > end || end > uint64(len(c.records)) {
		return nil, c.damaged()
	}
	return c.records[start:end], nil
}

func (c *contents) stored(number uint64) (id, note []byte, err error) {
	record, err := c.record(number)
	r := reader{rest: record}
	if id = r.counted(); r.failed {
		err = c.damaged()
	}
	return id, r.rest, err
}

func (c *contents) DocID(number uint64) ([]byte, error) {
	id, _, err := c.stored(number)
	return id, err
}

func (c *contents) VisitStoredFields(number uint64, visit segment.StoredFieldValueVisitor) error {
	id, note, err := c.stored(number)
	if err == nil && visit(IDField, 't', id, nil) {
		visit(NoteField, 't', note, nil)
	}
	return err
}

// DocNumbers takes the ids in order, so that no block is read twice.
func (c *contents) DocNumbers(ids []string) (*roaring.Bitmap, error) {
	numbers, d := roaring.New(), c.dictionary(idField)
	for _, id := range slices.Sorted(slices.Values(ids)) {
		if d.find([]byte(id)) {
			for p := d.postings(nil); p.step(); {
				numbers.Add(p.document)
			}
		}
	}
	return numbers, d.err
}

// A newSegment is in memory, until bleve has it written and opens the file in its place.
type newSegment struct {
	contents
}

func (*newSegment) AddRef()       {}
func (*newSegment) DecRef() error { return nil }
func (*newSegment) Close() error  { return nil }

func (s *newSegment) Persist(path string) error {
	return writeFile(path, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(s.file, 0, 1<<62))
		return err
	})
}

// A fileSegment is closed when its last user lets go of it.
type fileSegment struct {
	contents
	handle *os.File
	mapped mmap.MMap
	users  atomic.Int32
}

func open(path string) (segment.Segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &fileSegment{handle: file}
	s.users.Store(1)
	if s.mapped, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, errors.Join(fmt.Errorf("map %s: %w", path, err), file.Close())
	}
	if err := s.load(path, s.mapped, file); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *fileSegment) Path() string { return s.name }
func (s *fileSegment) AddRef()      { s.users.Add(1) }
func (s *fileSegment) Close() error { return s.DecRef() }

func (s *fileSegment) DecRef() error {
	if s.users.Add(-1) != 0 {
		return nil
	}
	return errors.Join(s.mapped.Unmap(), s.handle.Close())
}
