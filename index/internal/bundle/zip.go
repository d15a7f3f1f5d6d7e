package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
)

const (
	localHeaderSize = 30
	encryptedFlag   = 1 << 0
	descriptorFlag  = 1 << 3 // the sizes follow the data
	madeByUnix      = 3
)

var errBomb = fmt.Errorf("its members would unpack to more than %d times its size, which no real zip does", maxExpansion)

func (b *Bundle) readZip() error {
	medium := &faultReader{ReaderAt: b.r}
	table, err := zip.NewReader(medium, b.size)
	if medium.fault != nil {
		return medium.fault
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return b.salvageZip(medium)
	}
	room := uint64(min(b.size, math.MaxInt64/maxExpansion)) * maxExpansion
	for _, f := range table.File {
		offset, err := f.DataOffset()
		switch {
		case medium.fault != nil:
			return medium.fault
		case err != nil || offset > b.size || f.CompressedSize64 > uint64(b.size-offset):
			b.problem("%q was left out: the zip is damaged where it should lie", f.Name)
			continue
		case f.Method == zip.Deflate && f.UncompressedSize64 > room:
			return errBomb
		}
		room -= min(room, f.UncompressedSize64)
		if err := b.addZipMember(&f.FileHeader, offset); err != nil {
			return err
		}
	}
	return medium.fault
}

func (b *Bundle) addZipMember(header *zip.FileHeader, offset int64) error {
	name := unixName(header.Name)
	if header.CreatorVersion>>8 != madeByUnix {
		name = Slashes(header.Name)
	}
	m := &member{modTime: header.Modified.Unix()}
	switch {
	case strings.HasSuffix(name, "/") || header.Mode().IsDir():
		m.mode = fs.ModeDir
		return b.add(name, m)
	case header.Flags&encryptedFlag != 0:
		b.problem("%q is encrypted: unpack the zip and add the folder", name)
		return nil
	case header.Method != zip.Store && header.Method != zip.Deflate:
		b.problem("%q is compressed by method %d, not deflate: unpack the zip and add the folder", name, header.Method)
		return nil
	case header.Method == zip.Store && header.CompressedSize64 != header.UncompressedSize64:
		b.problem("%q was left out: the zip gives it two different sizes", name)
		return nil
	}
	m.extent = Extent{
		Offset:   offset,
		Length:   int64(header.CompressedSize64),
		Size:     int64(header.UncompressedSize64),
		Deflated: header.Method == zip.Deflate,
	}
	if err := b.add(name, m); err != nil || header.Mode()&fs.ModeSymlink == 0 {
		return err
	}
	b.makeLink(name)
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
	m.mode, m.target, m.extent = fs.ModeSymlink, string(target), Extent{}
}
