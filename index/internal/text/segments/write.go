package segments

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
)

const (
	// blockSize is about how much is read to find a term. A term with more postings has its own block.
	blockSize  = 16 << 10
	footerSize = 12
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A writer takes all terms in order, and then all documents. finish reports its first error.
type writer struct {
	out  *bufio.Writer
	size uint64

	postings     []byte   // of the term under way
	count, last  uint32   // their number, and the last document
	steps        []uint32 // of the list of seams under way
	block, key   []byte   // the block under way, and its last key
	table        []byte   // the part that lists blocks
	records      uint64   // their size
	ends, length []byte
}

func newWriter(w io.Writer) *writer { return &writer{out: bufio.NewWriterSize(w, 256<<10)} }

func (w *writer) write(p []byte) {
	_, _ = w.out.Write(p) // Flush repeats any error.
	w.size += uint64(len(p))
}

// posting adds a document, after all earlier ones, to the term that endTerm names next.
func (w *writer) posting(document uint32, frequency byte) {
	step := uint64(document-w.last) << 1
	if frequency == 1 {
		w.postings = binary.AppendUvarint(w.postings, step)
	} else {
		w.postings = append(binary.AppendUvarint(w.postings, step|1), frequency)
	}
	w.count, w.last = w.count+1, document
}

// endTerm writes a term, unless it has no postings.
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
	shared := 0
	for shared < min(len(key), len(w.key)) && key[shared] == w.key[shared] {
		shared++
	}
	w.block = appendCounted(binary.AppendUvarint(w.block, uint64(shared)), key[shared:])
	w.block = appendCounted(binary.AppendUvarint(w.block, uint64(w.count)), w.postings)
	w.key, w.postings, w.count, w.last = append(w.key[:0], key...), w.postings[:0], 0, 0
}

func (w *writer) endBlock() {
	if len(w.block) > 0 {
		w.table = binary.AppendUvarint(w.table, uint64(len(w.block)))
		w.table = binary.AppendUvarint(w.table, uint64(crc32.Checksum(w.block, castagnoli)))
		w.write(w.block)
		w.block, w.key = w.block[:0], w.key[:0]
	}
}

func (w *writer) document(record, lengths []byte) {
	w.endBlock()
	w.write(record)
	w.records += uint64(len(record))
	w.ends, w.length = binary.LittleEndian.AppendUint64(w.ends, w.records), append(w.length, lengths...)
}

func (w *writer) finish() (size uint64, err error) {
	w.endBlock()
	w.write(w.ends)
	w.write(w.length)
	table := append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(w.ends)/8)), w.records), w.table...)
	footer := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, w.size), crc32.Checksum(table, castagnoli))
	w.write(table)
	w.write(footer)
	return w.size, w.out.Flush()
}

// writeFile returns once the file is on disk, or is removed. bleve lists a file only after that.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(path) // bleve also clears away the files that it does not list.
	}
	return err
}
