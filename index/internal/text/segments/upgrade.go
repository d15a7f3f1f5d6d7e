package segments

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"os"
)

// Upgrade gives a segment from an archive of format 1 its doc values, and then its trailer, and returns once
// they are on disk. It may be interrupted and repeated. It does not change a segment that has its trailer.
// Nor does it change a damaged one, for which it returns no error: opening the segment reports the damage.
func Upgrade(path string, valuesOf func(id, attributes []byte) Values) error {
	old, err := withoutTrailer(path, valuesOf)
	if err == nil && old != nil {
		err = writeAt(path, old.ends, old.endsOffset)
	}
	if err == nil && old != nil {
		old, err = withoutTrailer(path, valuesOf) // The trailer's checksum covers the values.
	}
	if err == nil && old != nil {
		err = writeAt(path, old.trailer, old.size)
	}
	if IsDamage(err) {
		return nil
	}
	return err
}

func writeAt(path string, data []byte, offset int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return Explain(path, err)
	}
	_, err = file.WriteAt(data, offset)
	if err == nil {
		err = file.Sync()
	}
	return Explain(path, cmp.Or(err, file.Close()))
}

// A pendingUpgrade is what a segment of format 1 lacks, and where it belongs.
type pendingUpgrade struct {
	ends, trailer    []byte
	endsOffset, size int64
}

// withoutTrailer returns what a segment lacks, or nil if it has its trailer.
func withoutTrailer(path string, valuesOf func(id, attributes []byte) Values) (*pendingUpgrade, error) {
	f, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	err = f.load(path, f.mapped, f.handle)
	if !IsDamage(err) {
		return nil, err
	}
	// An earlier append may have left any part of the trailer.
	for torn := 0; torn <= trailerSize && torn+footerSize <= len(f.mapped); torn++ {
		old := &contents{name: f.name, file: f.handle}
		pending := &pendingUpgrade{size: int64(len(f.mapped) - torn)}
		pending.trailer, err = f.trailerAt(old, int(pending.size))
		if err == nil {
			pending.endsOffset = old.documents.from + int64(len(old.records))
			return pending, Guard(path, func() (err error) {
				pending.ends, err = old.endsWithValues(valuesOf)
				return err
			})
		}
		if !IsDamage(err) {
			break
		}
	}
	return nil, err
}

func (c *contents) endsWithValues(valuesOf func(id, attributes []byte) Values) ([]byte, error) {
	ends := make([]byte, 0, len(c.ends))
	for number := range c.Count() {
		id, attributes, err := c.stored(number)
		if err != nil {
			return nil, err
		}
		end := binary.LittleEndian.Uint64(c.ends[8*number:]) & endMask
		ends = binary.LittleEndian.AppendUint64(ends, end|valuesOf(id, attributes).packed())
	}
	return ends, nil
}

// trailerAt loads the file's first size bytes into old, and returns their trailer. It fails with damage unless
// they are a sound segment, and what follows them is an unfinished copy of that trailer.
func (f *File) trailerAt(old *contents, size int) ([]byte, error) {
	bodySize := size - footerSize
	end := make([]byte, len(f.mapped)-bodySize)
	err := old.readAt(end, int64(bodySize))
	if err != nil {
		return nil, err
	}
	footer := end[:footerSize]
	written := end[footerSize:]
	err = old.loadTable(f.mapped[:bodySize], footer)
	if err != nil {
		return nil, err
	}
	err = Guard(f.name, old.checkWithoutTrailer)
	if err != nil {
		return nil, err
	}
	checksum, err := old.checksumOf(context.Background(), old.documents)
	if err != nil {
		return nil, err
	}
	trailer := trailerFor(footer, checksum)
	for i, b := range written {
		// After a power cut, a file can have its new length and zeros in place of its new bytes.
		if b != trailer[i] && b != 0 {
			return nil, old.malformed()
		}
	}
	return trailer, nil
}

// checkWithoutTrailer checks as much as can be checked in format 1. There the documents have no checksum,
// so their ids are compared with the terms of the id field, which do have one.
func (c *contents) checkWithoutTrailer() error {
	err := c.checkBlocks(context.Background())
	if err != nil {
		return err
	}
	ids := c.dictionary(idField)
	for from := []byte{}; ids.findFrom(from); from = append(bytes.Clone(ids.key[1:]), 0) {
		for holders := ids.postings(nil); holders.step(); {
			id, err := c.DocID(holders.Number())
			if err != nil {
				return err
			}
			if !bytes.Equal(id, ids.key[1:]) {
				return c.malformed()
			}
		}
	}
	return ids.err
}
