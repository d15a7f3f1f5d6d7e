package segments

import (
	"bytes"
	"cmp"
	"context"
	"os"
)

// Upgrade appends the trailer to a segment from an archive of format 1, and returns once the trailer is on
// disk. It may be interrupted and repeated. It does not change a segment that has its trailer. Nor does it
// change a damaged one, for which it returns no error: opening the segment reports the damage.
func Upgrade(path string) error {
	trailer, offset, err := missingTrailer(path)
	if IsDamage(err) {
		return nil
	}
	if err != nil || trailer == nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return Explain(path, err)
	}
	_, err = file.WriteAt(trailer, offset)
	if err == nil {
		err = file.Sync()
	}
	return Explain(path, cmp.Or(err, file.Close()))
}

// missingTrailer returns the trailer that a segment lacks, and the offset at which to write it. The
// trailer is nil if the segment has one.
func missingTrailer(path string) (trailer []byte, offset int64, err error) {
	f, err := mapFile(path)
	if err != nil {
		return nil, 0, err
	}
	defer f.Close()
	err = f.load(path, f.mapped, f.handle)
	if !IsDamage(err) {
		return nil, 0, err
	}
	// An earlier append may have left any part of the trailer.
	for torn := 0; torn <= trailerSize && torn+footerSize <= len(f.mapped); torn++ {
		size := len(f.mapped) - torn
		trailer, err = f.trailerAt(size)
		if !IsDamage(err) {
			return trailer, int64(size), err
		}
	}
	return nil, 0, err
}

// trailerAt returns the trailer for the file's first size bytes. It fails with damage unless they
// are a sound segment, and what follows them is an unfinished copy of that trailer.
func (f *File) trailerAt(size int) ([]byte, error) {
	old := &contents{name: f.name, file: f.handle}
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
