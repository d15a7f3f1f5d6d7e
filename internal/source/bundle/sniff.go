package bundle

import (
	"bytes"
	"encoding/binary"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Kind is the format of a bundle.
type Kind int

// The kinds of bundle.
const (
	None    Kind = iota // not a bundle
	Zip                 // WACZ too
	Tar                 // not compressed
	TarGzip             // must be inflated before Open
	Other               // 7z, rar, xz and the like, which the user must unpack
)

const (
	tarBlock  = 512
	gzipMagic = "\x1f\x8b\x08"
	zipMagic  = "PK\x03\x04"
	// maxGzipLead bounds the compressed bytes that Sniff reads to get one tar block.
	maxGzipLead = 256 << 10
)

var otherMagics = []string{
	"7z\xbc\xaf\x27\x1c", "Rar!\x1a\x07", "\xfd7zXZ\x00", "\x28\xb5\x2f\xfd", "\x04\x22\x4d\x18",
	"LZIP\x01", "\x1f\x9d\x90", "MSCF\x00\x00\x00\x00", "StuffIt ", "SIT!\x00", "PK\x07\x08PK",
}

// documentMembers are the names of the first member in zips that are really one document or
// program: DOCX, ODT, EPUB, JAR and APK.
var documentMembers = []string{"[Content_Types].xml", "_rels/", "docProps/", "mimetype", "META-INF/", "AndroidManifest.xml"}

// Sniff detects the kind of a bundle from its content. Check first whether the file is a WARC,
// since any zstd stream is Other here.
func Sniff(r io.ReaderAt, size int64) Kind {
	head := make([]byte, tarBlock)
	n, _ := io.ReadFull(io.NewSectionReader(r, 0, size), head)
	head = head[:n]
	switch {
	case isTarHeader(head):
		return Tar
	case bytes.HasPrefix(head, []byte(zipMagic)):
		if isDocument(head) {
			return None
		}
		return Zip
	case bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return Zip
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		if holdsTar(io.NewSectionReader(r, 0, min(size, maxGzipLead))) {
			return TarGzip
		}
	case isOther(string(head)):
		return Other
	}
	return None
}

func holdsTar(compressed io.Reader) bool {
	z, err := gzip.NewReader(compressed)
	if err != nil {
		return false
	}
	block := make([]byte, tarBlock)
	_, err = io.ReadFull(z, block)
	return err == nil && isTarHeader(block)
}

// isTarHeader recognises a tar header by its checksum, since the oldest tars have no magic number.
func isTarHeader(block []byte) bool {
	if len(block) < tarBlock {
		return false
	}
	const from, to = 148, 156
	want, err := strconv.ParseInt(strings.Trim(string(block[from:to]), " \x00"), 8, 64)
	if err != nil {
		return false
	}
	var unsigned, signed int64
	for i, c := range block[:tarBlock] {
		if from <= i && i < to {
			c = ' '
		}
		unsigned += int64(c)
		signed += int64(int8(c))
	}
	return want == unsigned || want == signed
}

func isDocument(head []byte) bool {
	if len(head) < localHeaderSize {
		return false
	}
	end := min(len(head), localHeaderSize+int(binary.LittleEndian.Uint16(head[26:])))
	name := string(head[localHeaderSize:end])
	for _, member := range documentMembers {
		if name == member || strings.HasSuffix(member, "/") && strings.HasPrefix(name, member) {
			return true
		}
	}
	return false
}

func isOther(head string) bool {
	for _, magic := range otherMagics {
		if strings.HasPrefix(head, magic) {
			return true
		}
	}
	if len(head) < 10 {
		return false
	}
	bzip2 := head[:3] == "BZh" && head[4:10] == "1AY&SY"
	lzh := head[2:5] == "-lh" && head[6] == '-'
	return bzip2 || lzh
}
