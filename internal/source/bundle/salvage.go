package bundle

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"time"

	"github.com/klauspost/compress/flate"

	"revenant/internal/watched"
)

const (
	descriptorMagic = "PK\x07\x08"
	zip64Tag        = 0x0001
	timestampTag    = 0x5455
)

var littleEndian = binary.LittleEndian

// salvageZip reads a zip that has lost its central directory, as an interrupted download has. It
// uses the local header that comes before each member.
func (b *Bundle) salvageZip(file *watched.ReaderAt) error {
	at := int64(0)
	for {
		header, offset, ok := b.localHeader(file, at)
		if !ok {
			break
		}
		end, ok := b.measure(file, header, offset)
		if !ok {
			b.addProblem("the zip is cut short or damaged inside %q, at offset %d", header.Name, offset)
			return file.Err()
		}
		if header.UncompressedSize64/maxExpansion > header.CompressedSize64 && header.Method == zip.Deflate {
			return errBomb
		}
		if err := b.addZipMember(header, offset); err != nil {
			return err
		}
		at = end
	}
	b.addProblem("the zip is cut short or damaged at offset %d; the members before that were read", at)
	return file.Err()
}

// localHeader reads the header at an offset, and returns where the member's bytes start.
func (b *Bundle) localHeader(r io.ReaderAt, at int64) (*zip.FileHeader, int64, bool) {
	in := io.NewSectionReader(r, at, b.size-at)
	fixed := make([]byte, localHeaderSize)
	if _, err := io.ReadFull(in, fixed); err != nil || !bytes.HasPrefix(fixed, []byte(zipMagic)) {
		return nil, 0, false
	}
	nameSize := int(littleEndian.Uint16(fixed[26:]))
	variable := make([]byte, nameSize+int(littleEndian.Uint16(fixed[28:])))
	if _, err := io.ReadFull(in, variable); err != nil {
		return nil, 0, false
	}
	header := &zip.FileHeader{
		Name:               string(variable[:nameSize]),
		Flags:              littleEndian.Uint16(fixed[6:]),
		Method:             littleEndian.Uint16(fixed[8:]),
		Modified:           dosTime(littleEndian.Uint16(fixed[12:]), littleEndian.Uint16(fixed[10:])),
		CompressedSize64:   uint64(littleEndian.Uint32(fixed[18:])),
		UncompressedSize64: uint64(littleEndian.Uint32(fixed[22:])),
	}
	for extra := variable[nameSize:]; len(extra) >= 4; {
		end := min(len(extra), 4+int(littleEndian.Uint16(extra[2:])))
		switch tag, field := littleEndian.Uint16(extra), extra[4:end]; {
		case tag == zip64Tag && len(field) >= 16:
			header.UncompressedSize64, header.CompressedSize64 = littleEndian.Uint64(field), littleEndian.Uint64(field[8:])
		case tag == timestampTag && len(field) >= 5 && field[0]&1 != 0:
			header.Modified = time.Unix(int64(littleEndian.Uint32(field[1:])), 0)
		}
		extra = extra[end:]
	}
	return header, at + localHeaderSize + int64(len(variable)), true
}

func dosTime(date, clock uint16) time.Time {
	return time.Date(1980+int(date>>9), time.Month(date>>5&15), int(date&31),
		int(clock>>11), int(clock>>5&63), int(clock&31)*2, 0, time.UTC)
}

// measure finds a member's sizes if its header lacks them, and returns where the next header should
// be. It reports false if the member is cut short or damaged.
func (b *Bundle) measure(r io.ReaderAt, header *zip.FileHeader, offset int64) (int64, bool) {
	if header.Flags&descriptorFlag == 0 {
		return offset + int64(header.CompressedSize64), header.CompressedSize64 <= uint64(b.size-offset)
	}
	section := io.NewSectionReader(r, offset, b.size-offset)
	in := bufio.NewReader(section)
	position := func() int64 {
		read, _ := section.Seek(0, io.SeekCurrent)
		return read - int64(in.Buffered())
	}
	var size int64
	var err error
	if header.Method == zip.Deflate {
		size, err = io.Copy(io.Discard, flate.NewReader(in))
	} else {
		size, err = skipToDescriptor(in)
	}
	if err != nil {
		return 0, false
	}
	header.CompressedSize64, header.UncompressedSize64 = uint64(position()), uint64(size)
	// A descriptor takes 12 to 24 bytes, depending on whether it has its magic and 64-bit sizes.
	after, _ := in.Peek(24 + len(zipMagic))
	for skip := 12; skip <= len(after); skip += 4 {
		if bytes.HasPrefix(after[skip:], []byte(zipMagic)) {
			return offset + position() + int64(skip), true
		}
	}
	return offset + position(), true
}

// skipToDescriptor skips an uncompressed member's bytes and returns their number. It knows the end
// by a descriptor that gives exactly that number.
func skipToDescriptor(in *bufio.Reader) (int64, error) {
	for size := int64(0); ; {
		ahead, err := in.Peek(12)
		if err != nil {
			return 0, err
		}
		if bytes.HasPrefix(ahead, []byte(descriptorMagic)) && int64(littleEndian.Uint32(ahead[8:])) == size&math.MaxUint32 {
			return size, nil
		}
		ahead, _ = in.Peek(in.Buffered())
		step := 1 + bytes.IndexByte(ahead[1:], descriptorMagic[0])
		if step == 0 {
			step = len(ahead)
		}
		_, _ = in.Discard(step) // they are buffered
		size += int64(step)
	}
}
