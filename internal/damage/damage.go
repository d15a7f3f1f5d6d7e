// Package damage describes damage to the archive's own files, as opposed to the user's sources.
// Everything that it describes can be built again by reindexing.
package damage

import (
	"errors"
	"fmt"
	"strings"
)

// An Error says that a file or folder of the archive is missing, or is not as it was written.
// A failure that may pass, such as a lock or a full disk, is never an Error.
type Error struct {
	Path  string
	Cause error
}

// At returns an Error for a path. The cause reads on from "is damaged", as in "its checksum differs".
func At(path, cause string) *Error {
	return &Error{Path: path, Cause: errors.New(cause)}
}

// Error returns one line that names the cure. Libraries put stack traces and dumps after the
// first line of a cause, so the rest is left out.
func (e *Error) Error() string {
	cause, _, _ := strings.Cut(e.Cause.Error(), "\n")
	return fmt.Sprintf(`%s is damaged (%.200s): run "revenant reindex" to mend it`, e.Path, cause)
}

func (e *Error) Unwrap() error {
	return e.Cause
}
