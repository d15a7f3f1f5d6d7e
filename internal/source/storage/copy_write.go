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

	"revenant/internal/watched"
)

// A copy is laid out as follows. Numbers are 8 bytes, little-endian.
//
//	block 0 … block n-1   each a zstd frame with a checksum, of blockSize bytes except the last
//	start 0 … start n     where each block starts, and where the last one ends
//	size                  of the original
//	copyMagic             whose last byte is the version of this layout
const (
	blockSize  = 64 << 10
	copyMagic  = "RVNCOPY1"
	footerSize = 16
)

// WriteCopy stores the bytes of r as a compressed file that can be read at any offset. The file
// appears at path complete or not at all. If reading r fails, the bytes read until then are stored
// and the error is returned.
func WriteCopy(ctx context.Context, path string, r io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// The names are fixed, so that the next attempt overwrites the files of one that was killed.
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer closeAndRemove(file)
	table, err := os.Create(path + ".table")
	if err != nil {
		return err
	}
	defer closeAndRemove(table)

	source := &watched.Reader{From: r}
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
	return source.Err
}

// writeBlocks writes a whole copy to file. It stops at the first error of source, and leaves that
// in source.Err. The table of offsets grows with the source, so it is collected in a file of its
// own and appended at the end.
func writeBlocks(ctx context.Context, file, table *os.File, source *watched.Reader) error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	starts := bufio.NewWriter(table)
	block := make([]byte, blockSize)
	var frame []byte
	var start, size int64
	for ended := false; !ended && ctx.Err() == nil; {
		n, err := io.ReadFull(source, block)
		ended = err != nil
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

func closeAndRemove(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// syncFolder makes a rename durable, on the systems that can sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
