package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// content is half noise and half zeros.
func content(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data[:size/2])
	return data
}

func writeCopy(tb testing.TB, data []byte) string {
	path := filepath.Join(tb.TempDir(), "copies", "1")
	check(tb, WriteCopy(tb.Context(), path, bytes.NewReader(data)))
	return path
}

func readCopyAt(path string) ([]byte, error) {
	file, err := OpenCopy(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
}

func TestACopyGivesAnyRangeToManyReaders(t *testing.T) {
	for _, size := range []int{0, 1, blockSize - 1, blockSize, blockSize + 1, 5*blockSize + 17} {
		data := content(size)
		file, err := OpenCopy(writeCopy(t, data))
		check(t, err)
		if file.Size() != int64(size) {
			t.Errorf("the size is %d, want %d", file.Size(), size)
		}
		var readers sync.WaitGroup
		for seed := range uint64(4) {
			readers.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				for range 50 {
					offset, p := random.IntN(size+1), make([]byte, random.IntN(2*blockSize))
					n, err := file.ReadAt(p, int64(offset))
					if !bytes.Equal(p[:n], data[offset:min(offset+len(p), size)]) || errors.Is(err, io.EOF) != (n < len(p)) {
						t.Errorf("%d bytes at %d of %d: got %d, %v", len(p), offset, size, n, err)
					}
				}
			})
		}
		readers.Wait()
		check(t, file.Close())
	}
}

func TestACopyKeepsWhatCameBeforeAnError(t *testing.T) {
	data, path := content(blockSize+9), filepath.Join(t.TempDir(), "1")
	err := WriteCopy(t.Context(), path, io.MultiReader(bytes.NewReader(data), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	if got, err := readCopyAt(path); err != nil || !bytes.Equal(got, data) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestAnErrorThatWrapsEOFIsNotTheEndOfTheSource(t *testing.T) {
	dropped := fmt.Errorf("fetch: %w", io.EOF)
	source := io.MultiReader(strings.NewReader("start"), iotest.ErrReader(dropped))
	if err := WriteCopy(t.Context(), filepath.Join(t.TempDir(), "copy"), source); !errors.Is(err, dropped) {
		t.Errorf("got %v, want %v", err, dropped)
	}
}

func TestACancelledCopyLeavesTheOldOneAlone(t *testing.T) {
	path := writeCopy(t, []byte("old"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := WriteCopy(ctx, path, bytes.NewReader([]byte("new"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	if got, err := readCopyAt(path); string(got) != "old" || len(entries) != 1 {
		t.Errorf("got %q, %v, in a folder with %v", got, err, entries)
	}
}

func TestADamagedCopyNeverGivesWrongBytes(t *testing.T) {
	data := append(content(200), make([]byte, blockSize)...)
	path := writeCopy(t, data)
	stored, err := os.ReadFile(path)
	check(t, err)
	for i := range stored {
		flipped := bytes.Clone(stored)
		flipped[i] ^= 0x81
		for _, damaged := range [][]byte{flipped, stored[:i]} {
			check(t, os.WriteFile(path, damaged, 0o644))
			if got, err := readCopyAt(path); !errors.Is(err, errDamagedCopy) && !bytes.Equal(got, data) {
				t.Fatalf("damage at %d: got %d bytes, %v", i, len(got), err)
			}
		}
	}
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func FuzzCopy(f *testing.F) {
	stored, err := os.ReadFile(writeCopy(f, make([]byte, blockSize+5)))
	check(f, err)
	f.Add(stored)
	f.Fuzz(func(t *testing.T, stored []byte) {
		file, err := readCopy(memoryFile{bytes.NewReader(stored)}, "fuzz")
		if err == nil {
			_, err = io.Copy(io.Discard, io.NewSectionReader(file, 0, file.Size()))
		}
		if err != nil && !errors.Is(err, errDamagedCopy) {
			t.Error(err)
		}
	})
}
