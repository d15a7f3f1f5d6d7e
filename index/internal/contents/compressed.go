package contents

import (
	"bufio"
	"compress/bzip2"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxNesting is the deepest nesting of bundles, and the most layers of compression on one file.
	maxNesting    = 3
	maxZstdWindow = 128 << 20
)

var errTooDeep = fmt.Errorf("it is packed more than %d levels deep", maxNesting)

func (w *walker) walkCompressed(content *io.SectionReader, format kind, at location) error {
	if at.compressions == maxNesting {
		w.markIncomplete(at, errTooDeep)
		return nil
	}
	plain, err := decompress(bufio.NewReader(content), format)
	if err != nil {
		w.markIncomplete(at, err)
		return nil
	}
	defer plain.Close()
	at.compressions++
	at.name = decompressedName(at.name)
	return w.walkUnpacked(plain, at)
}

func decompress(compressed io.Reader, format kind) (io.ReadCloser, error) {
	switch format {
	case gzipFile:
		return gzip.NewReader(compressed)
	case bzip2File:
		return io.NopCloser(bzip2.NewReader(compressed)), nil
	}
	decoder, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// decompressedName removes an ending such as .gz. That may uncover one such as .eml, which helps to
// recognise mail.
func decompressedName(name string) string {
	ending := path.Ext(name)
	if slices.Contains([]string{".gz", ".zst", ".bz2"}, strings.ToLower(ending)) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}
