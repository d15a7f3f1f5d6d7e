package segments

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// blockSize is about how much is read to find a term. A term with more postings has its own block.
const blockSize = 16 << 10

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A writer writes a segment. It must be given all the terms in order, and then all the documents. Its
// first error is reported by finish.
type writer struct {
	out  *bufio.Writer
	size uint64 // bytes written so far

	// These describe the term, or the list of pair hashes, that is being written.
	postings []byte
	count    uint32   // the number of postings
	last     uint32   // the document of the last posting
	steps    []uint32 // for a list of pair hashes, the steps between its documents

	block []byte // the block that is being filled
	key   []byte // the last key in that block
	table []byte // the table's entries for the blocks so far

	recordsSize   uint64
	ends, lengths []byte // held back until all records are written
	checksum      uint32 // of what writeDocuments has written
}

func newWriter(w io.Writer) *writer {
	return &writer{out: bufio.NewWriterSize(w, 256<<10)}
}

func (w *writer) write(p []byte) {
	_, _ = w.out.Write(p) // Flush repeats any error.
	w.size += uint64(len(p))
}

// writeDocuments writes some of the records, ends or lengths.
func (w *writer) writeDocuments(p []byte) {
	w.checksum = crc32.Update(w.checksum, castagnoli, p)
	w.write(p)
}

// posting adds a document to the current term. Documents must come in ascending order.
func (w *writer) posting(document uint32, frequency byte) {
	step := uint64(document-w.last) << 1
	if frequency == 1 {
		w.postings = binary.AppendUvarint(w.postings, step)
	} else {
		w.postings = append(binary.AppendUvarint(w.postings, step|1), frequency)
	}
	w.count++
	w.last = document
}

// endTerm writes the postings that were added under a key, and starts the next term. A term without
// postings is left out.
func (w *writer) endTerm(key []byte) {
	if w.count == 0 {
		return
	}
	if len(w.block)+len(w.postings) > blockSize {
		w.endBlock()
	}
	if len(w.block) == 0 {
		w.table = appendCounted(w.table, key)
	}
	shared := sharedLength(key, w.key)
	w.block = binary.AppendUvarint(w.block, uint64(shared))
	w.block = appendCounted(w.block, key[shared:])
	w.block = binary.AppendUvarint(w.block, uint64(w.count))
	w.block = appendCounted(w.block, w.postings)

	w.key = append(w.key[:0], key...)
	w.postings = w.postings[:0]
	w.count = 0
	w.last = 0
}

func (w *writer) endBlock() {
	if len(w.block) > 0 {
		w.table = binary.AppendUvarint(w.table, uint64(len(w.block)))
		w.table = binary.AppendUvarint(w.table, uint64(crc32.Checksum(w.block, castagnoli)))
		w.write(w.block)
		w.block = w.block[:0]
		w.key = w.key[:0]
	}
}

// document writes the next document's record, and keeps its values and field lengths for finish.
func (w *writer) document(record []byte, values Values, lengths []byte) {
	w.endBlock()
	w.writeDocuments(record)
	w.recordsSize += uint64(len(record))
	w.ends = binary.LittleEndian.AppendUint64(w.ends, w.recordsSize|values.packed())
	w.lengths = append(w.lengths, lengths...)
}

// finish writes all that follows the records, and returns the segment's size.
func (w *writer) finish() (size uint64, err error) {
	w.endBlock()
	w.writeDocuments(w.ends)
	w.writeDocuments(w.lengths)
	table := binary.AppendUvarint(nil, uint64(len(w.ends)/8))
	table = binary.AppendUvarint(table, w.recordsSize)
	table = append(table, w.table...)
	footer := binary.LittleEndian.AppendUint64(nil, w.size)
	footer = binary.LittleEndian.AppendUint32(footer, crc32.Checksum(table, castagnoli))
	w.write(table)
	w.write(footer)
	w.write(trailerFor(footer, w.checksum))
	return w.size, w.out.Flush()
}

// writeFile creates a file and syncs it, or removes it if that fails. bleve lists a file only after this
// has returned. The write function runs under Guard, because it may read other segments of the folder.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = Guard(filepath.Dir(path), func() error { return write(file) })
	if err == nil {
		err = file.Sync()
	}
	err = cmp.Or(err, file.Close())
	if err != nil {
		_ = os.Remove(path) // bleve also clears away the files that it does not list.
	}
	return err
}
