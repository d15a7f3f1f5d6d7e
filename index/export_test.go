package index

import "github.com/cockroachdb/pebble/v2/vfs"

// SetFreeSpace makes the archive take the word of free for the room on its disk.
func SetFreeSpace(a *Archive, free func() int64) {
	a.diskUsage = func(string) (vfs.DiskUsage, error) {
		return vfs.DiskUsage{AvailBytes: uint64(free()), TotalBytes: 1 << 41}, nil
	}
}
