package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"

	"revenant/internal/watched"
)

const (
	localHeaderSize = 30
	encryptedFlag   = 1 << 0
	descriptorFlag  = 1 << 3 // the sizes follow the data
	madeByUnix      = 3
)

var errBomb = fmt.Errorf("its members would unpack to more than %d times its size, which no real zip does", maxExpansion)

// readZip lists the members of a zip. A read error is returned, and is not reported as damage.
func (b *Bundle) readZip() error {
	file := &watched.ReaderAt{From: b.r, Size: b.size}
	table, err := zip.NewReader(file, b.size)
	if file.Err() != nil {
		return file.Err()
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return b.salvageZip(file)
	}
	room := uint64(min(b.size, math.MaxInt64/maxExpansion)) * maxExpansion
	for _, f := range table.File {
		offset, err := f.DataOffset()
		switch {
		case file.Err() != nil:
			return file.Err()
		case err != nil || offset > b.size || f.CompressedSize64 > uint64(b.size-offset):
			b.addProblem("%q was left out: the zip is damaged where it should lie", f.Name)
			continue
		case f.Method == zip.Deflate && f.UncompressedSize64 > room:
			return errBomb
		}
		room -= min(room, f.UncompressedSize64)
		if err := b.addZipMember(&f.FileHeader, offset); err != nil {
			return err
		}
	}
	return file.Err()
}

func (b *Bundle) addZipMember(header *zip.FileHeader, offset int64) error {
	name := unixName(header.Name)
	if header.CreatorVersion>>8 != madeByUnix {
		name = ToSlashes(header.Name)
	}
	m := &member{modTime: header.Modified.Unix()}
	switch {
	case strings.HasSuffix(name, "/") || header.Mode().IsDir():
		m.mode = fs.ModeDir
		return b.add(name, m)
	case header.Flags&encryptedFlag != 0:
		b.addProblem("%q is encrypted: unpack the zip and add the folder", name)
		return nil
	case header.Method != zip.Store && header.Method != zip.Deflate:
		b.addProblem("%q is compressed by method %d, not deflate: unpack the zip and add the folder", name, header.Method)
		return nil
	case header.Method == zip.Store && header.CompressedSize64 != header.UncompressedSize64:
		b.addProblem("%q was left out: the zip gives it two different sizes", name)
		return nil
	}
	m.extent = Extent{
		Offset:   offset,
		Length:   int64(header.CompressedSize64),
		Size:     int64(header.UncompressedSize64),
		Deflated: header.Method == zip.Deflate,
	}
	if err := b.add(name, m); err != nil {
		return err
	}
	if header.Mode()&fs.ModeSymlink != 0 {
		b.makeLink(name)
	}
	return nil
}

// makeLink turns a member into the symbolic link that its content names.
func (b *Bundle) makeLink(stored string) {
	name, _ := cleanName(stored)
	m := b.members[name]
	if m == nil || m.IsDir() {
		return
	}
	var target []byte
	if content, err := b.Open(name); err == nil {
		target, _ = io.ReadAll(io.LimitReader(content, maxName))
	}
	m.mode = fs.ModeSymlink
	m.target = string(target)
	m.extent = Extent{}
}
