package bundle

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"strings"

	"revenant/internal/watched"
)

// readTar lists the members of a tar. After a damaged header it resumes at the next good one. After
// an end mark it looks for another tar that was appended.
func (b *Bundle) readTar() error {
	file := &watched.ReaderAt{From: b.r, Size: b.size}
	for from := int64(0); from < b.size; {
		stop, err := b.readTarRun(file, from)
		if err != nil {
			return err
		}
		from = b.nextTarHeader(file, stop)
	}
	return file.Err()
}

// readTarRun reads members up to an end mark or damage, and returns where to look for more.
func (b *Bundle) readTarRun(file *watched.ReaderAt, from int64) (int64, error) {
	section := io.NewSectionReader(file, from, b.size-from)
	members := tar.NewReader(section)
	for start := from; ; {
		header, err := members.Next()
		read, _ := section.Seek(0, io.SeekCurrent)
		offset := from + read
		switch {
		case file.Err() != nil:
			return 0, file.Err()
		case errors.Is(err, io.EOF) && offset > start:
			return offset, nil // past an end mark
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			b.addProblem("the tar is cut short at offset %d", min(start, b.size))
			return b.size, nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			b.addProblem("the tar has a damaged header at offset %d", start)
			return start + tarBlock, nil
		}
		stored := int64(0)
		if header.Typeflag == tar.TypeReg && !isSparse(header) {
			stored = header.Size
		}
		if stored > b.size-offset {
			b.addProblem("the tar is cut short inside %q, at offset %d", header.Name, offset)
			return b.size, nil
		}
		if err := b.addTarMember(header, offset); err != nil {
			return 0, err
		}
		start = wholeBlocks(offset + stored)
	}
}

func (b *Bundle) addTarMember(header *tar.Header, offset int64) error {
	m := &member{modTime: header.ModTime.Unix()}
	switch {
	case isSparse(header):
		b.addProblem("%q was left out: it is a sparse file; unpack the tar and add the folder", header.Name)
		return nil
	case header.Typeflag == tar.TypeReg:
		m.extent = Extent{Offset: offset, Length: header.Size, Size: header.Size}
	case header.Typeflag == tar.TypeDir:
		m.mode = fs.ModeDir
	case header.Typeflag == tar.TypeSymlink:
		m.mode = fs.ModeSymlink
		m.target = header.Linkname
	case header.Typeflag == tar.TypeLink:
		name, _ := cleanName(unixName(header.Linkname))
		target := b.members[name]
		if target == nil || target.IsDir() {
			b.addProblem("%q was left out: it links to %q, which is not in the tar", header.Name, header.Linkname)
			return nil
		}
		m.mode = target.mode
		m.extent = target.extent
		m.target = target.target
	default:
		return nil // devices, pipes and volume labels have no content
	}
	return b.add(unixName(header.Name), m)
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

// nextTarHeader returns the offset of the first header at or after from, or the tar's size.
func (b *Bundle) nextTarHeader(file io.ReaderAt, from int64) int64 {
	from = wholeBlocks(from)
	blocks := bufio.NewReader(io.NewSectionReader(file, from, max(0, b.size-from)))
	block := make([]byte, tarBlock)
	for ; ; from += tarBlock {
		if _, err := io.ReadFull(blocks, block); err != nil {
			return b.size
		}
		if isTarHeader(block) {
			return from
		}
	}
}

func wholeBlocks(n int64) int64 { return (n + tarBlock - 1) / tarBlock * tarBlock }
