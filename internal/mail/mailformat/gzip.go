package mailformat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"revenant/internal/watched"
)

// maxDecompressed bounds a gzipped message, so that a small file cannot fill the disk. It is well
// above what mail servers accept.
const maxDecompressed = 256 << 20

var errExpandsTooFar = fmt.Errorf("it is gzipped and expands to more than %d MiB: if it is really mail, unpack it first",
	maxDecompressed>>20)

func isGzip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x1f\x8b\x08"))
}

// sniffGzip recognizes a single gzipped message, which is how Dovecot stores those of a Maildir.
// A gzipped mbox is NotMail, because it can be of any size.
func sniffGzip(r io.ReaderAt, name string) Format {
	// Twice the length leaves room for gzip's own header, and for data that did not compress.
	plain, err := gzip.NewReader(io.NewSectionReader(r, 0, 2*headLength))
	if err != nil {
		return NotMail
	}
	head, _ := io.ReadAll(io.LimitReader(plain, headLength)) // What precedes any damage is enough.
	if ending := path.Ext(name); strings.EqualFold(ending, ".gz") {
		name = strings.TrimSuffix(name, ending)
	}
	if sniffHead(head, name) != Single {
		return NotMail
	}
	return Single
}

// A File is an EML file, an mbox or a file of a Maildir, decompressed if it was gzipped.
type File struct {
	content *io.SectionReader
	temp    *os.File // holds content if that was too large for memory
	damaged bool     // the gzip stream is corrupt or cut short
}

// Open prepares a file for reading. The parser needs random access, so a gzipped file is
// decompressed first: into memory if it is small, and otherwise into a temporary file.
func Open(content *io.SectionReader) (*File, error) {
	var magic [3]byte
	n, _ := content.ReadAt(magic[:], 0) // Reading the messages reports any failure.
	if !isGzip(magic[:n]) {
		return &File{content: content}, nil
	}
	f := &File{}
	if err := f.decompress(content); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) decompress(compressed *io.SectionReader) error {
	// Watching both sides of the decompressor tells a failing disk from damaged data.
	disk := &watched.Reader{From: between(compressed, 0, compressed.Size())}
	stream, err := gzip.NewReader(disk)
	if err != nil {
		return fmt.Errorf("its gzip header cannot be read: %w", err)
	}
	plain := &watched.Reader{From: io.LimitReader(stream, maxDecompressed+1)}
	err = f.store(plain)
	switch {
	case disk.Err != nil:
		return disk.Err
	case plain.Count > maxDecompressed:
		return errExpandsTooFar
	case err != nil && !errors.Is(err, plain.Err):
		return err
	}
	f.damaged = plain.Err != nil
	return nil
}

// store makes what r gives the file's content. If r fails, the content is what came before.
func (f *File) store(r io.Reader) error {
	start, err := io.ReadAll(io.LimitReader(r, smallMessage))
	if err != nil || len(start) < smallMessage {
		f.content = inMemory(start)
		return err
	}
	f.temp, err = os.CreateTemp("", "revenant-mail-")
	if err != nil {
		return err
	}
	// Without a name, the file cannot outlive a killed process. Windows refuses, so Close tries again.
	_ = os.Remove(f.temp.Name())
	size, err := io.Copy(f.temp, io.MultiReader(bytes.NewReader(start), r))
	f.content = io.NewSectionReader(f.temp, 0, size)
	return err
}

// Messages yields the file's messages as Split does. They can be read until the file is closed.
func (f *File) Messages() iter.Seq2[Raw, error] {
	return func(yield func(Raw, error) bool) {
		for raw, err := range Split(f.content) {
			if f.damaged {
				raw.warnings = append(raw.warnings, "its gzip data is damaged or cut short, and what could be decompressed was kept")
			}
			if !yield(raw, err) {
				return
			}
		}
	}
}

// Close deletes the temporary file, if there is one. It does not close what was given to Open.
func (f *File) Close() error {
	if f.temp == nil {
		return nil
	}
	err := f.temp.Close()
	_ = os.Remove(f.temp.Name()) // Except on Windows, it is gone already.
	return err
}
