package control

import (
	"fmt"
)

// The exit statuses, other than 0 for success.
const (
	ExitFailed     = 1
	ExitUsage      = 2
	ExitIncomplete = 3 // The work was done, but some input was damaged or unreadable.
)

// ErrIncomplete ends a command with ExitIncomplete. It has no message, since the command has
// already said what was damaged.
var ErrIncomplete = &Exit{Status: ExitIncomplete}

// An Exit is an error that calls for a particular exit status. The message may be empty.
type Exit struct {
	Status  int
	Message string
}

func (e *Exit) Error() string { return e.Message }

// UsageError formats an error that ends a command with ExitUsage.
func UsageError(format string, args ...any) error {
	return &Exit{Status: ExitUsage, Message: fmt.Sprintf(format, args...)}
}
