package storage

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
	"github.com/natefinch/atomic"
)

// A copy is laid out as follows. Numbers are 8 bytes, little-endian.
//
//	block 0 … block n-1   each a zstd frame with a checksum, of blockSize bytes but for the last
//	start 0 … start n     where each block starts, and where the last one ends
//	size                  of the original
//	copyMagic             whose last byte is the version of this layout
const (
	blockSize  = 64 << 10
	copyMagic  = "RVNCOPY1"
	footerSize = 16
)

// WriteCopy stores what r gives as a compressed file that can be read at random. The file
// appears at path whole or not at all. If r fails, what it gave until then is stored, and
// its error is returned.
func WriteCopy(ctx context.Context, path string, r io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// The names are fixed, so that the next attempt reuses what a killed one left.
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer discard(file)
	table, err := os.Create(path + ".table")
	if err != nil {
		return err
	}
	defer discard(table)

	source := &untilError{r: r}
	if err := writeBlocks(ctx, file, table, source); err != nil {
		return err
	}
	if err := cmp.Or(ctx.Err(), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(file.Name(), path); err != nil {
		return err
	}
	syncFolder(filepath.Dir(path))
	return source.err
}

// writeBlocks writes a whole copy to file. The table waits in a file of its own, as it grows
// with the source.
func writeBlocks(ctx context.Context, file, table *os.File, source *untilError) error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	starts := bufio.NewWriter(table)
	block := make([]byte, blockSize)
	var frame []byte
	var start, size int64
	for ctx.Err() == nil {
		n, _ := io.ReadFull(source, block)
		if n == 0 {
			break
		}
		frame = encoder.EncodeAll(block[:n], frame[:0])
		if _, err := file.Write(frame); err != nil {
			return err
		}
		if err := binary.Write(starts, binary.LittleEndian, start); err != nil {
			return err
		}
		start += int64(len(frame))
		size += int64(n)
	}
	_ = binary.Write(starts, binary.LittleEndian, []int64{start, size}) // Flush reports a failure
	_, _ = starts.WriteString(copyMagic)
	if err := starts.Flush(); err != nil {
		return err
	}
	if _, err := table.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(file, table)
	return err
}

// untilError ends a stream at its first error, and keeps that error.
type untilError struct {
	r     io.Reader
	ended bool
	err   error
}

func (u *untilError) Read(p []byte) (int, error) {
	if u.ended {
		return 0, io.EOF
	}
	n, err := u.r.Read(p)
	if u.ended = err != nil; u.ended && err != io.EOF {
		u.err = err
	}
	return n, nil
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// syncFolder makes a rename last, on the systems that can sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
