package release

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"revenant/internal/dedup/internal/input"
	"revenant/internal/scratch"
	"revenant/internal/source/storage"
)

// finish writes the index, the checksums and the summary.
func (f *folder) finish(ctx context.Context, summary Summary) error {
	indexHash := sha256.New()
	writeIndex := func(w io.Writer) error { return f.sortLines(ctx, io.MultiWriter(w, indexHash)) }
	if err := f.writeFile(indexName, writeIndex); err != nil {
		return err
	}
	writeChecksums := func(w io.Writer) error {
		for number, p := range f.receipts {
			fmt.Fprintf(w, "%s  %s\n", p.SHA256, warcName(number))
		}
		_, err := fmt.Fprintf(w, "%x  %s\n", indexHash.Sum(nil), indexName)
		return err
	}
	if err := f.writeFile(checksumsName, writeChecksums); err != nil {
		return err
	}
	err := f.writeFile(summaryName, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(summary)
	})
	f.finished = err == nil
	return err
}

// writeFile makes a file in the scratch folder, and gives it its name when it is on the disk.
func (f *folder) writeFile(name string, content func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(f.scratch, name))
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	if err := cmp.Or(content(buffer), buffer.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(file.Name(), filepath.Join(f.dir, name))
}

// sortLines writes the index lines of all the WARCs to w, sorted.
func (f *folder) sortLines(ctx context.Context, w io.Writer) error {
	sorter, err := scratch.New(f.scratch)
	if err != nil {
		return err
	}
	defer sorter.Close()
	for number := range f.receipts {
		if err := errors.Join(putLines(sorter, f.linesPath(number)), ctx.Err()); err != nil {
			return err
		}
	}
	for row, err := range sorter.Rows {
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, row.Key); err != nil {
			return err
		}
	}
	return nil
}

func putLines(sorter *scratch.Sorter, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReaderSize(file, 64<<10); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err := cmp.Or(err, sorter.Put(line, nil)); err != nil {
			return err
		}
	}
}

func checksum(ctx context.Context, path string) (string, error) {
	file, _, err := storage.OpenSequential(ctx, path, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum, err := input.NewHashed(ctx, file, sha256.New(), func(int64) {}).Sum()
	return hex.EncodeToString(sum), err
}

// verifyFinished checks a finished release against its checksums.
func verifyFinished(ctx context.Context, dir string) error {
	list, err := os.ReadFile(filepath.Join(dir, checksumsName))
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(list)) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if sum, _ := checksum(ctx, filepath.Join(dir, name)); sum != want {
			changed := fmt.Errorf("%s holds this release, but its %s is missing or has changed: name an empty folder", dir, name)
			return cmp.Or(ctx.Err(), changed)
		}
	}
	return nil
}
