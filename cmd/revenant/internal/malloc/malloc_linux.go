package malloc

// In a build with cgo, Pebble takes its cache and its memtables from the C library, and not from Go's heap.
//
// By default glibc gives threads up to eight arenas for each core, and what is freed in one arena cannot be used
// in another. Goroutines wander between threads, so in time every arena grows to hold much of the cache. glibc
// also stops mapping large blocks once one has been freed, after which the memtables of finished sorts stay in
// the arenas too.

/*
#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>

// This must run before Go starts its threads, each of which takes an arena at once.
__attribute__((constructor)) static void setUpMalloc(void) {
	if (getenv("MALLOC_ARENA_MAX") == NULL) {
		mallopt(M_ARENA_MAX, 2);
	}
	// Memtables are mapped, and so return to the system when they are freed. The blocks of tables are smaller.
	mallopt(M_MMAP_THRESHOLD, 512 << 10);
}
#endif
*/
import "C"
