package screen

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"revenant/internal/privacy"
	"revenant/internal/source/bundle"
)

// These limits bound the work on one packed file, with all that is packed inside it. A file that
// passes one of them is private.
const (
	// maxExpansion bounds the bytes that are unpacked, as a multiple of the file's size.
	maxExpansion = 1100
	// maxUnpacked bounds those bytes whatever the file's size.
	maxUnpacked = 1 << 30
	maxMembers  = 100_000
	// maxLayers is how many bundles and compressions may lie one inside another. A tar.gz is two.
	maxLayers = 6
	// maxBufferedZip is the size of the largest zip that is held in memory because it cannot be read at random.
	maxBufferedZip = 32 << 20
)

const (
	gzipMagic  = "\x1f\x8b\x08"
	bzip2Magic = "BZh"
	zipMagic   = "PK\x03\x04"
)

var (
	// documentEndings are those of zips and compressed files that are one document or program.
	documentEndings = setOf(`.docx .xlsx .pptx .odt .ods .odp .epub .jar .apk .ipa .xpi .kmz .xap .swc .sb2 .sb3 .wsz .wmz
		.svgz .emz .wrl .wrz`)
	// zipEndings are those of zips that are bundles even if they start as a JAR or a document does.
	zipEndings = setOf(".zip .war .ear")

	// unreadable is the verdict on a packed file that could not be checked to its end.
	unreadable = Verdict{Private: privacy.Unreadable, Records: true, Packed: true}

	errTooMuch = errors.New("too much to unpack")
)

// A Packed is a bundle or a compressed file.
type Packed struct {
	Name string
	Size int64
	Head []byte    // Head is the file's first HeadSize bytes.
	Rest io.Reader // Rest gives what follows Head.
	// At reads the whole file at random, which spares reading all of a bundle. It may be nil.
	At io.ReaderAt
}

// IsPacked reports whether a file must be judged by Unpack rather than by Head.
func IsPacked(name string, head []byte) bool {
	if isPicture(head) || isPlainText(head) {
		return false
	}
	ending := strings.ToLower(path.Ext(name))
	if zipEndings[ending] && hasPrefix(head, zipMagic) {
		return true
	}
	packed := hasPrefix(head, gzipMagic) || kindOf(head) != bundle.None
	return packed && !documentEndings[ending]
}

// isPlainText spares most files the test for a bundle. A tar's first block has a zero byte, and the
// other formats have a control character or a byte beyond ASCII among their first eight.
func isPlainText(head []byte) bool {
	const block = 512
	for _, c := range head[:min(len(head), 8)] {
		isControl := c < ' ' && c != '\n' && c != '\r' && c != '\t'
		if isControl || c > '~' {
			return false
		}
	}
	return bytes.IndexByte(head[:min(len(head), block)], 0) < 0 && !hasPrefix(head, bzip2Magic)
}

func kindOf(head []byte) bundle.Kind {
	return bundle.Sniff(bytes.NewReader(head), int64(len(head)))
}

// Unpack judges a compressed file by what it expands to. A bundle is private if any of its members
// would be private as a loose file. Damage is not an error: a file that cannot be checked to its end
// is private, and may hold records.
func Unpack(p Packed) Verdict {
	u := unpacker{
		bytesLeft:   min(max(p.Size, HeadSize)*maxExpansion, maxUnpacked),
		membersLeft: maxMembers,
	}
	return u.judgePacked(p, 1)
}

// An unpacker judges one packed file, and counts the work that it may still do.
type unpacker struct {
	bytesLeft   int64
	membersLeft int
}

// judgePacked judges a file that is the given layer of packing, counted from 1.
func (u *unpacker) judgePacked(p Packed, layer int) Verdict {
	whole := io.MultiReader(bytes.NewReader(p.Head), p.Rest)
	var verdict Verdict
	switch kind := kindOf(p.Head); {
	case layer > maxLayers:
		return unreadable
	case kind == bundle.Tar && p.At != nil:
		verdict = u.judgeTar(p.Name, io.NewSectionReader(p.At, 0, p.Size), layer)
	case kind == bundle.Tar:
		verdict = u.judgeTar(p.Name, whole, layer)
	case hasPrefix(p.Head, gzipMagic):
		plain, err := gzip.NewReader(whole)
		if err != nil {
			return unreadable
		}
		verdict = u.judgeContent(p.Name, u.limit(plain), layer)
	case hasPrefix(p.Head, bzip2Magic):
		verdict = u.judgeContent(p.Name, u.limit(bzip2.NewReader(whole)), layer)
	case kind == bundle.Zip || hasPrefix(p.Head, zipMagic):
		verdict = u.judgeZip(p, whole, layer)
	default:
		return unreadable
	}
	verdict.Packed = true
	return verdict
}

// judgeContent judges what came out of a layer of packing, as if it were a loose file of that name.
func (u *unpacker) judgeContent(name string, content io.Reader, layer int) Verdict {
	head, err := io.ReadAll(io.LimitReader(content, HeadSize))
	if err != nil {
		return unreadable
	}
	if IsPacked(name, head) {
		return u.judgePacked(Packed{Name: name, Head: head, Rest: content}, layer+1)
	}
	verdict := Head(name, head)
	if verdict.Private != privacy.None || len(head) < HeadSize {
		return verdict
	}
	search := Search(name, head)
	if search == nil {
		return verdict
	}
	verdict.Private, err = search.searchRest(head, content)
	if err != nil {
		return unreadable
	}
	return verdict
}

// searchRest searches what follows a file's head, until it finds something private.
func (search Searcher) searchRest(head []byte, rest io.Reader) (privacy.Reason, error) {
	var stretch bytes.Buffer
	stretch.Write(head)
	for {
		stretch.Next(stretch.Len() - SearchOverlap)
		_, err := io.CopyN(&stretch, rest, 4*HeadSize)
		if reason := search(stretch.Bytes()); reason != privacy.None {
			return reason, nil
		}
		if errors.Is(err, io.EOF) {
			return privacy.None, nil
		}
		if err != nil {
			return privacy.None, err
		}
	}
}

func (u *unpacker) judgeTar(name string, r io.Reader, layer int) Verdict {
	list := memberList{unpacker: u, dir: path.Dir(name), layer: layer}
	members := tar.NewReader(r)
	for !list.isDecided() {
		header, err := members.Next()
		switch {
		case errors.Is(err, io.EOF):
			return list.verdict
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			list.merge(unreadable)
		case header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader:
			list.add(header.Name, members)
		}
	}
	return list.verdict
}

func (u *unpacker) judgeZip(p Packed, whole io.Reader, layer int) Verdict {
	if p.At == nil {
		content, err := io.ReadAll(io.LimitReader(whole, maxBufferedZip+1))
		if err != nil || len(content) > maxBufferedZip {
			return unreadable
		}
		p.At = bytes.NewReader(content)
		p.Size = int64(len(content))
	}
	directory, err := zip.NewReader(p.At, p.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return unreadable
	}
	list := memberList{unpacker: u, dir: path.Dir(p.Name), layer: layer}
	for _, member := range directory.File {
		if list.isDecided() {
			break
		}
		list.addZipped(member)
	}
	return list.verdict
}

// limit returns a reader that fails once the unpacker has unpacked all that it may.
func (u *unpacker) limit(r io.Reader) io.Reader {
	return limitedReader{from: r, left: &u.bytesLeft}
}

// A limitedReader shares its limit with other readers. Unlike io.LimitedReader it fails at the
// limit, so that the limit is not taken for the end of the file.
type limitedReader struct {
	from io.Reader
	left *int64
}

func (r limitedReader) Read(into []byte) (int, error) {
	if *r.left <= 0 {
		return 0, errTooMuch
	}
	n, err := r.from.Read(into)
	*r.left -= int64(n)
	return n, err
}
