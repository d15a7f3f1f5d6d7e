package segments

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"revenant/internal/damage"
)

// contents is the part of a segment that reads it, whether it is in memory or on disk. Blocks are read as
// they are needed and not mapped, so that resident memory does not grow with the index. Records, ends,
// lengths and the few large blocks are mapped, and must be read under Guard.
type contents struct {
	unmetered
	name                   string
	file                   io.ReaderAt
	data                   []byte // all that the file holds
	table                  []byte
	blocks                 []block
	records, ends, lengths []byte
	documents              extent // records, ends and lengths together
	recent                 recentLookUps
	owner                  *Owner // nil unless bleve uses the segment
}

// A block is the table's entry for a run of terms that are read together. It has no pointer, so that the garbage
// collector need not read the entries of a large index.
type block struct {
	offset   int64
	size     int
	checksum uint32
	// Its first key is table[keyFrom:keyTo].
	keyFrom, keyTo uint32
}

func (c *contents) firstKey(number int) []byte {
	return c.table[c.blocks[number].keyFrom:c.blocks[number].keyTo]
}

// damaged returns a damage error that names the segment, and reports it to the owner.
func (c *contents) damaged(cause string) error {
	return c.owner.reportDamage(damage.At(c.name, cause))
}

func (c *contents) malformed() error {
	return c.damaged("its parts do not fit together")
}

func (c *contents) readAt(data []byte, offset int64) error {
	_, err := c.file.ReadAt(data, offset)
	return c.owner.reportDamage(Explain(c.name, err))
}

func (c *contents) Count() uint64    { return uint64(len(c.ends) / 8) }
func (c *contents) Fields() []string { return slices.Clone(fields[:]) }

// record returns the encoded id and attributes of a document.
func (c *contents) record(number uint64) ([]byte, error) {
	if number >= c.Count() {
		return nil, c.malformed()
	}
	start, end := uint64(0), binary.LittleEndian.Uint64(c.ends[8*number:])&endMask
	if number > 0 {
		start = binary.LittleEndian.Uint64(c.ends[8*number-8:]) & endMask
	}
	if start > end || end > uint64(len(c.records)) {
		return nil, c.malformed()
	}
	return c.records[start:end], nil
}

func (c *contents) stored(number uint64) (id, attributes []byte, err error) {
	record, err := c.record(number)
	r := reader{rest: record}
	id = r.counted()
	if r.failed {
		err = c.malformed()
	}
	return id, r.rest, err
}

func (c *contents) DocID(number uint64) ([]byte, error) {
	id, _, err := c.stored(number)
	return id, err
}

func (c *contents) VisitStoredFields(number uint64, visit segment.StoredFieldValueVisitor) error {
	id, attributes, err := c.stored(number)
	if err == nil && visit(IDField, 't', id, nil) {
		visit(AttributesField, 't', attributes, nil)
	}
	return err
}

// DocNumbers returns the numbers of the documents with some ids. It sorts the ids, so that no block is
// read twice.
func (c *contents) DocNumbers(ids []string) (*roaring.Bitmap, error) {
	numbers := roaring.New()
	d := c.dictionary(idField)
	for _, id := range slices.Sorted(slices.Values(ids)) {
		if d.find([]byte(id)) {
			for p := d.postings(nil); p.step(); {
				numbers.Add(p.document)
			}
		}
	}
	return numbers, d.err
}

// A newSegment is a segment in memory. bleve later has it written to a file, and opens that file in its
// place.
type newSegment struct {
	contents
}

func (*newSegment) AddRef()       {}
func (*newSegment) DecRef() error { return nil }
func (*newSegment) Close() error  { return nil }

func (s *newSegment) Persist(path string) error {
	return s.owner.write(path, func() error {
		return writeFile(path, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(s.file, 0, 1<<62))
			return err
		})
	})
}
