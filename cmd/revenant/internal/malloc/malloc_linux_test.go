//go:build cgo

package malloc

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestThreadsShareTheArenas(t *testing.T) {
	if os.Getenv("MALLOC_ARENA_MAX") != "" {
		t.Skip("MALLOC_ARENA_MAX is set")
	}
	const threads = 32
	var started sync.WaitGroup
	started.Add(threads)
	for range threads {
		go func() {
			runtime.LockOSThread()
			started.Done()
			<-t.Context().Done()
		}()
	}
	started.Wait()

	mappings, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	// Each arena after the first reserves an aligned 64 MiB, of which it has used next to nothing here.
	const reserved = 64 << 20
	arenas := 1
	for line := range strings.Lines(string(mappings)) {
		var from, to uint64
		_, err := fmt.Sscanf(line, "%x-%x ---p", &from, &to)
		if err == nil && to%reserved == 0 && to-from < reserved && to-from > reserved-1<<20 {
			arenas++
		}
	}
	if arenas > 2 {
		t.Errorf("%d threads have %d arenas", threads, arenas)
	}
}
