package contents

import (
	"bytes"
	"io"

	"revenant/internal/mail/mailformat"
	"revenant/internal/source/bundle"
	"revenant/internal/source/records"
)

// A kind is a file's format, as far as it decides how to look into the file.
type kind int

const (
	plainFile   kind = iota // it has no items
	recordsFile             // WARC or ARC, compressed or not
	mailFile
	zipFile
	tarFile
	gzipFile
	zstdFile
	bzip2File
	unsupportedFile // 7z, rar, PST and the like
)

// headSize is how much of a file is needed to tell whether it is a plainFile.
const headSize = 256 << 10

// kindOf detects the kind of a file from its content. It fails only if reading the file fails.
func kindOf(content *io.SectionReader, name string) (kind, error) {
	magic := make([]byte, 4)
	if _, err := content.ReadAt(magic, 0); err != nil && err != io.EOF {
		return plainFile, err
	}
	packing := bundle.Sniff(content, content.Size())
	switch {
	case packing == bundle.Tar:
		return tarFile, nil
	case packing == bundle.Zip || string(magic) == "PK\x03\x04":
		// Package bundle leaves out DOCX, JAR and similar zips, but they can hold a copy as well.
		return zipFile, nil
	case records.Sniff(content, content.Size()):
		return recordsFile, nil
	case bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		return gzipFile, nil
	case isZstd(magic):
		return zstdFile, nil
	case packing == bundle.Other && bytes.HasPrefix(magic, []byte("BZh")):
		return bzip2File, nil
	case packing == bundle.Other:
		return unsupportedFile, nil
	}
	switch mailformat.Sniff(content, name) {
	case mailformat.NotMail:
		return plainFile, nil
	case mailformat.Single, mailformat.Mbox:
		return mailFile, nil
	}
	return unsupportedFile, nil
}

// isZstd reports whether a file starts with a zstd frame, or with the skippable frame that some
// compressors write first.
func isZstd(magic []byte) bool {
	skippable := magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18"
	return skippable || string(magic) == "\x28\xb5\x2f\xfd"
}
