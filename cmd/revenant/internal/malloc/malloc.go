// Package malloc sets up the C library's allocator in a program that imports it. It does something only in a
// build with cgo and glibc.
package malloc
