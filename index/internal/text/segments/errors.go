package segments

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"syscall"

	"revenant/internal/damage"
)

const (
	cutShort = "it is cut short"
	notAFile = "it is not a file"
)

// Explain classifies an error from using a path of the text index. A file that is missing, cut short or
// unreadable on the disk is damage. Any other failure may be temporary, and becomes a plain error with
// advice. Nil and damage are returned as they are.
func Explain(path string, err error) error {
	advice := "check the disk and its free space, and try again"
	switch {
	case err == nil, IsDamage(err):
		return err
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return damage.At(path, "it is missing")
	case errors.Is(err, syscall.EISDIR):
		return damage.At(path, notAFile)
	case errors.Is(err, syscall.EIO):
		return damage.At(path, "the disk cannot read it")
	case errors.Is(err, io.EOF):
		return damage.At(path, cutShort)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		advice = "make sure that you may read and write the archive's folder"
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		advice = "raise the limit on open files, and try again"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		advice = "free some space on the archive's disk, and try again"
	}
	return fmt.Errorf("cannot use the text index at %s (%w): %s", path, err, advice)
}

// IsDamage reports whether an error is, or wraps, a *damage.Error.
func IsDamage(err error) bool {
	_, found := errors.AsType[*damage.Error](err)
	return found
}

// A memoryFault is the value of a panic that comes from reading a mapping past its file's end.
type memoryFault interface{ Addr() uintptr }

// Guard calls a function that reads the segment at path, or the segments in the folder at path. Reading a
// mapped file that has shrunk would end the process, and Guard returns that as damage. It returns any
// other panic as a plain error. It covers only the calling goroutine.
func Guard(path string, read func() error) (err error) {
	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case memoryFault:
			err = damage.At(path, "it was cut short while in use")
		default:
			err = fmt.Errorf("internal error while reading the text index at %s: %v", path, cause)
		}
	}()
	return read()
}
