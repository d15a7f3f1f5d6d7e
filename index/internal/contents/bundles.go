package contents

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"revenant/internal/source/bundle"
)

// walkBundle goes through every member that is stored in a zip or tar. It does not use package
// bundle, which shows only what unpacking would leave, and so hides a member that a later one of
// the same name replaces.
func (w *walker) walkBundle(content *io.SectionReader, format kind, at location) error {
	if at.bundles == maxNesting {
		w.markIncomplete(at, errTooDeep)
		return nil
	}
	if format == zipFile {
		return w.walkZip(content, at)
	}
	return w.walkTar(content, at)
}

func (p location) member(name string) location {
	return location{name: p.name + "/" + name, bundles: p.bundles + 1, enclosures: p.enclosures}
}

func (w *walker) walkZip(content *io.SectionReader, at location) error {
	const encryptedFlag = 1
	table, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		w.markIncomplete(at, err)
		return w.salvageZip(content, at)
	}
	for _, file := range table.File {
		switch {
		case file.Mode().IsDir() && file.UncompressedSize64 == 0:
		case file.Flags&encryptedFlag != 0:
			w.markIncomplete(at.member(file.Name), errors.New("it is encrypted"))
		default:
			if err := w.walkMember(file.Open, at.member(file.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// salvageZip looks into what is left of a zip that has lost its central directory. The caller has
// already marked the walk as incomplete.
func (w *walker) salvageZip(content *io.SectionReader, at location) error {
	members, err := bundle.Open(content, content.Size())
	if err != nil {
		w.markIncomplete(at, err)
		return nil
	}
	return fs.WalkDir(members, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		open := func() (io.ReadCloser, error) { return members.Open(name) }
		return w.walkMember(open, at.member(name))
	})
}

func (w *walker) walkMember(open func() (io.ReadCloser, error), at location) error {
	member, err := open()
	if err != nil {
		w.markIncomplete(at, err)
		return nil
	}
	defer member.Close()
	return w.walkUnpacked(member, at)
}

// walkTar goes through the members of a tar, and of any tar that was appended after its end mark.
func (w *walker) walkTar(content *io.SectionReader, at location) error {
	stream := bufio.NewReader(content)
	members := tar.NewReader(stream)
	for w.ctx.Err() == nil {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			err = skipZeros(stream)
			if errors.Is(err, io.EOF) {
				return nil
			}
			members = tar.NewReader(stream)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			w.markIncomplete(at, fmt.Errorf("the tar is damaged or cut short: %w", err))
			return nil
		}
		if header == nil || !hasContent(header) {
			continue
		}
		if err := w.walkUnpacked(members, at.member(header.Name)); err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

func hasContent(header *tar.Header) bool {
	return header.Typeflag == tar.TypeReg || header.Size > 0
}

// skipZeros reads up to the next byte that is not zero. It returns io.EOF if there is none.
func skipZeros(stream *bufio.Reader) error {
	for {
		next, err := stream.ReadByte()
		if err != nil {
			return err
		}
		if next != 0 {
			return stream.UnreadByte()
		}
	}
}
