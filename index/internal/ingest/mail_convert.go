package ingest

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"revenant/index/internal/mailtable"
	"revenant/index/internal/sources"
	"revenant/index/warc"
	"revenant/internal/mail"
	"revenant/internal/mail/mailformat"
	"revenant/internal/source/folder"
	"revenant/internal/source/mhtml"
)

// bagLayout marks a file of mail in a mailbag. Only those of its messages are read that have no WARC in the bag.
const bagLayout = "mailbag"

// A mailConverter turns an EML, mbox or MHTML file into one WARC, keeps that as a copy of the source, and
// has it read like any other.
type mailConverter struct {
	writer     *sourceWriter
	copies     *copyMaker
	containers *containerReader
}

// A messageFilter chooses the messages to convert. Nil chooses all.
type messageFilter func(mailformat.Header) bool

// readSource reads a source that is itself a file of mail.
func (m *mailConverter) readSource(ctx context.Context, whole region, modified time.Time) error {
	source := &m.writer.source
	var keep messageFilter
	root, name, inBag := mailtable.CutBag(filepath.ToSlash(source.Path))
	if inBag && source.Layout == bagLayout {
		keep = m.bagFilter(os.DirFS(filepath.FromSlash(root+"/")), ".", name, whole)
	}
	return m.read(ctx, whole, modified, keep)
}

// readMember reads a file of mail that a survey has found in a bundle.
func (m *mailConverter) readMember(ctx context.Context, member region, members fs.FS, find *folder.Find) error {
	var keep messageFilter
	root, _, inBag := mailtable.CutBag("/" + find.Path)
	if inBag && find.InBag {
		keep = m.bagFilter(members, path.Clean("."+root), find.Path, member)
	}
	return m.read(ctx, member, find.Info.ModTime(), keep)
}

// bagFilter chooses the messages of a mailbag's file that have no WARC in the bag at root.
func (m *mailConverter) bagFilter(files fs.FS, root, name string, in region) messageFilter {
	if mailformat.Sniff(in, name) != mailformat.Mbox {
		return nil // The file is one message, which the survey has already chosen.
	}
	bag, err := mailformat.OpenBag(files, root)
	if err != nil {
		m.writer.addNote(in.name, "its bag's list cannot be read ("+err.Error()+"), so its messages may be listed twice")
		return nil
	}
	return bag.Filter(name)
}

func (m *mailConverter) read(ctx context.Context, in region, modified time.Time, keep messageFilter) error {
	file := mail.File{Content: in.SectionReader, Time: modified}
	if keep != nil {
		file.Keep = func(header []warc.Field) bool { return keep(header) }
	}
	format := mailformat.Single
	if mailformat.Sniff(in, ".mbox") == mailformat.Mbox {
		format = mailformat.Mbox
	}

	return m.scanConverted(ctx, in, format, func(out io.Writer) error { return mail.Convert(ctx, out, file) })
}

// readSavedPage reads an MHTML file. It has the syntax of mail, but its captures are public pages.
func (m *mailConverter) readSavedPage(ctx context.Context, in region, modified time.Time) error {
	source := &m.writer.source
	name := path.Base(path.Join(sources.BaseName(cmp.Or(source.Origin, source.Path)), in.name))
	return m.scanConverted(ctx, in, mailformat.NotMail, func(out io.Writer) error {
		return mhtml.Convert(out, io.NewSectionReader(in, 0, in.Size()), modified, folder.MadeUpURL(name))
	})
}

// scanConverted keeps the WARC that convert writes as a copy of the source, and reads that.
func (m *mailConverter) scanConverted(ctx context.Context, in region, format mailformat.Format, convert func(io.Writer) error) error {
	converted, pipe := io.Pipe()
	var conversion sync.WaitGroup
	conversion.Go(func() { pipe.CloseWithError(convert(pipe)) })
	copied, err := m.copies.store(ctx, converted, in.name)
	_ = converted.Close() // This ends the conversion if the copy has failed.
	conversion.Wait()
	if err != nil || copied.Size() == 0 {
		return err
	}
	copied.converted = format
	copied.isSnapshot = format == mailformat.NotMail
	return m.containers.scan(ctx, copied, 0)
}
