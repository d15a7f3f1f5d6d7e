package index

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"revenant/index/internal/captures"
	"revenant/index/internal/letter"
	"revenant/index/mail"
	"revenant/index/warc"
)

// bagLayout marks a mail source of which only the messages without a WARC in their bag are read.
const bagLayout = "mailbag"

// readMailSource converts a source that is an EML or mbox file.
func (r *fileReader) readMailSource(ctx context.Context, whole region, modified time.Time) error {
	var keep func(letter.Header) bool
	if root, name, inBag := cutBag(filepath.ToSlash(r.source.Path)); inBag && r.source.Layout == bagLayout {
		keep = r.bagFilter(os.DirFS(filepath.FromSlash(root+"/")), ".", name, whole)
	}
	return r.readMail(ctx, whole, modified, keep)
}

// readMailMember converts an EML or mbox file inside a bundle.
func (b *bundleReader) readMailMember(ctx context.Context, member region, name string, modified time.Time, inBag bool) error {
	var keep func(letter.Header) bool
	if root, _, found := cutBag("/" + name); found && inBag {
		keep = b.bagFilter(b.members, filepath.ToSlash(filepath.Clean("."+root)), name, member)
	}
	return b.readMail(ctx, member, modified, keep)
}

// bagFilter chooses the messages of a bag's file that have no WARC. Nil chooses all.
func (r *fileReader) bagFilter(fsys fs.FS, root, name string, in region) func(letter.Header) bool {
	if letter.Sniff(in, name) != letter.Mbox { // The survey has chosen the file, and so its one message.
		return nil
	}
	bag, err := letter.OpenBag(fsys, root)
	if err != nil {
		r.note(captures.Problem{Name: in.name, Offset: -1, Message: "its bag's list cannot be read (" + err.Error() + "), so its messages may be listed twice"})
		return nil
	}
	return bag.Filter(name)
}

// readMail converts mail into one WARC, which it keeps as a copy of the source, and reads that.
func (r *fileReader) readMail(ctx context.Context, in region, modified time.Time, keep func(letter.Header) bool) error {
	file := mail.File{Content: in.SectionReader, Time: modified}
	if keep != nil {
		file.Keep = func(header []warc.Field) bool { return keep(header) }
	}
	format := letter.Single
	if letter.Sniff(in, ".mbox") == letter.Mbox {
		format = letter.Mbox
	}
	converted, pipe := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		pipe.CloseWithError(mail.Convert(ctx, pipe, file))
	}()
	copied, err := r.seekableCopy(ctx, converted, in.name)
	_ = converted.Close() // It ends a conversion that the copy has given up on.
	<-done
	if copied.converted = format; err != nil || copied.Size() == 0 {
		return err
	}
	return r.scan(ctx, copied, 0)
}

// cutBag divides a path with slashes into a mailbag's folder and the name inside that.
func cutBag(path string) (root, name string, found bool) {
	for rest := path; ; {
		at := strings.LastIndex(rest, "/data/")
		if at < 0 {
			return "", "", false
		}
		if format, _, deeper := strings.Cut(path[at+len("/data/"):], "/"); deeper && (format == "warc" || format == "eml" || format == "mbox") {
			return path[:at], path[at+1:], true
		}
		rest = rest[:at]
	}
}

// depthUnder counts the folders between a path that was named and a file beneath it.
func depthUnder(root, path string) uint32 {
	return uint32(max(0, strings.Count(strings.TrimPrefix(path, root), string(filepath.Separator))-1))
}
