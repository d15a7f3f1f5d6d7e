package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"revenant/internal/mail/mailformat"
	"revenant/internal/source/bundle"
	"revenant/internal/source/mhtml"
	"revenant/internal/source/records"
	"revenant/internal/watched"
)

// emitArchiveEntry is emitArchive for an entry of a listing. A file that has vanished since then counts as dealt
// with.
func (s *surveyor) emitArchiveEntry(name string, entry fs.DirEntry, sc scope) bool {
	info, err := entry.Info()
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.fail(err)
		}
		return true
	}
	return s.emitArchive(name, info, sc)
}

// emitArchive yields a file that is a container, a bundle, mail or a saved page, and reports whether it dealt with the file.
func (s *surveyor) emitArchive(name string, info fs.FileInfo, sc scope) bool {
	kind, ok, err := s.sniff(name, info)
	if err != nil {
		s.fail(err)
		return true
	}
	find := Find{Kind: kind, Path: s.tree.show(name), Info: info, Collection: sc.collection}
	inPackage := sc.onlyArchives && sc.collection == ""
	outsideRoots := sc.backup != nil && sc.collection == ""
	isNamedAsSource := namedAsContainer(name) || path.Base(name) == homeBundle
	switch {
	case kind == SavedPage && (sc.onlyArchives || sc.backup != nil):
		return false
	case kind == SavedPage:
		find.Private = s.privateFolder(path.Dir(name))
	case kind == Mail:
		return s.emitMail(find, name, sc)
	case kind == Bundle && inPackage:
		return false // It is an attachment.
	case ok && kind != Container && outsideRoots && !isNamedAsSource:
		return false // It is a bundle that the server never offered.
	case kind == Bundle && !namedAsContainer(name):
		find.Private = s.privateFolder(path.Dir(name))
	case kind == Skipped && ok:
		find.Lost = true
		find.Message = "only zip, tar and tar.gz are read in place: unpack this one and add the folder"
		ok = !inPackage || namedAsContainer(name)
	case !ok && namedAsContainer(name) && name != s.root:
		find.Kind = Skipped
		find.Lost = true
		find.Message = NotArchiveMessage(name, info.Size())
		ok = true
	}
	if ok && find.Kind != Skipped {
		find.Private = cmp.Or(find.Private, s.privateByPlace(name, sc))
	}
	if ok {
		s.emit(find)
	}
	return ok
}

// sniff returns the kind of a file by its content, and whether it recognised the file at all. A bundle that
// cannot be read in place is recognised, with the kind Skipped.
func (s *surveyor) sniff(name string, info fs.FileInfo) (Kind, bool, error) {
	if s.options.Known != nil {
		if kind, ok := s.options.Known(s.tree.show(name), info); ok {
			return kind, true, nil
		}
	}
	if info.Size() == 0 {
		return Skipped, false, nil
	}
	f, err := s.tree.Open(name)
	if err != nil {
		return Skipped, false, err
	}
	defer f.Close()
	content := &watched.ReaderAt{From: readerAt(f)}
	packing := bundle.Sniff(content, info.Size())
	switch {
	case packing != bundle.None && packing != bundle.Other:
		return Bundle, true, nil
	case records.Sniff(content, info.Size()):
		return Container, true, nil
	case mhtml.Sniff(content, name):
		return SavedPage, true, nil
	case mailformat.Sniff(content, name) != mailformat.NotMail && content.Err() == nil:
		return Mail, true, nil
	case content.Err() != nil:
		return Skipped, false, fmt.Errorf("reading %s: %w", s.tree.show(name), content.Err())
	}
	return Skipped, packing == bundle.Other, nil
}
