//go:build !linux

package corpus

// Uncache does nothing, since only Linux lets a user drop files from the cache.
func Uncache(string) error { return nil }
