package admission

import (
	"net/http"
	"time"
)

// A Refusal is the reason why a request gets no answer now.
type Refusal int

// The refusals.
const (
	Busy      Refusal = iota // the server has no room
	TooMany                  // the client is asking for more than its share
	Preparing                // the answer is being made, and will be kept for the client's return
	TooSlow                  // the answer could not be made in time, although there was room
)

// Error explains the refusal to a program.
func (r Refusal) Error() string {
	switch r {
	case TooMany:
		return "too many of your requests are under way; send fewer at once"
	case Preparing:
		return "the answer is being prepared; ask again shortly"
	case TooSlow:
		return "the answer took too long; try again shortly, or ask for less"
	default:
		return "the server is busy; try again shortly"
	}
}

// Status returns the refusal's HTTP status.
func (r Refusal) Status() int {
	if r == TooMany {
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}

// RetryAfter returns how long the client should wait before it asks again.
func (r Refusal) RetryAfter() time.Duration {
	if r == Preparing {
		return 2 * time.Second
	}
	return 5 * time.Second
}
