package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func read(tb testing.TB, file File) string {
	tb.Helper()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		tb.Error(err)
	}
	return string(data)
}

func write(tb testing.TB, dir, name, text string) string {
	path := filepath.Join(dir, name)
	check(tb, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestThePoolNoticesChanges(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not replace or remove an open file")
	}
	dir, pool := t.TempDir(), NewPool(4)
	defer pool.Close()
	path := write(t, dir, "a", "one")
	expect := func(want string) {
		t.Helper()
		file, stamp, err := pool.Open(path)
		check(t, err)
		defer file.Close()
		if got := read(t, file); got != want || stamp.Size != int64(len(want)) {
			t.Errorf("got %q, %+v, want %q", got, stamp, want)
		}
	}
	expect("one")
	write(t, dir, "a", "longer")
	expect("longer")

	info, err := os.Stat(path)
	check(t, err)
	twin := write(t, dir, "b", "LONGER")
	check(t, os.Chtimes(twin, info.ModTime(), info.ModTime()))
	check(t, os.Rename(twin, path))
	expect("LONGER")

	check(t, os.Remove(path))
	if _, _, err := pool.Open(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a removed file gave %v", err)
	}
	if _, _, err := pool.Open(dir); err == nil {
		t.Error("a folder was opened")
	}
}

func TestAFileIsClosedByItsLastUser(t *testing.T) {
	pool := NewPool(1)
	path := writeCopy(t, []byte("text"))
	first, _, err := pool.Open(path)
	check(t, err)
	second, _, err := pool.Open(path)
	check(t, err)
	original, err := pool.OpenCopy(path) // pushes the other two out
	check(t, err)
	check(t, errors.Join(first.Close(), first.Close(), pool.Close()))
	if read(t, second) == "text" || read(t, original) != "text" {
		t.Error("the copy and its stored bytes were mixed up")
	}
	check(t, errors.Join(second.Close(), original.Close()))
	if _, err := second.ReadAt(make([]byte, 1), 0); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after its last user the file gave %v", err)
	}
	if _, _, err := pool.Open(path); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a closed pool gave %v", err)
	}
}

func TestOnlyIdleFilesAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, pool := t.TempDir(), NewPool(4)
		defer pool.Close()
		visit := func(path string) File {
			file, _, err := pool.Open(path)
			check(t, err)
			check(t, file.Close())
			return file
		}
		busyPath := write(t, dir, "busy", "busy")
		busy, idle := visit(busyPath), visit(write(t, dir, "idle", "idle"))
		slow, _, err := pool.Open(write(t, dir, "slow", "slow"))
		check(t, err)
		defer slow.Close()
		for range 10 {
			time.Sleep(idleLimit / 9)
			visit(busyPath)
		}
		if _, err := idle.ReadAt(make([]byte, 1), 0); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("the idle file gave %v", err)
		}
		if read(t, busy) != "busy" || read(t, slow) != "slow" {
			t.Error("a file in use was closed")
		}
	})
}

func TestManyUsersOfASmallPool(t *testing.T) {
	dir, pool := t.TempDir(), NewPool(2)
	defer pool.Close()
	var paths []string
	for i := range 5 {
		paths = append(paths, write(t, dir, fmt.Sprint(i), fmt.Sprint(i)))
	}
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			for i := range 200 {
				path := paths[i*user%len(paths)]
				file, _, err := pool.Open(path)
				if err != nil {
					t.Error(err)
					return
				}
				pool.Forget(paths[0])
				if got := read(t, file); got != filepath.Base(path) {
					t.Errorf("%s holds %q", path, got)
				}
				file.Close()
			}
		})
	}
	users.Wait()
}
