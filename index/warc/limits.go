package warc

import "errors"

// ErrLimit is wrapped by the errors for input that exceeds a limit, such as a header of over 1 MiB.
var ErrLimit = errors.New("past a limit")

// These limits protect against hostile input. All are well above what real files need.
const (
	maxHeader     = 1 << 20   // bytes in a WARC header, or in an HTTP header
	maxCodings    = 4         // content codings on one payload
	maxDictionary = 32 << 20  // bytes in a zstd dictionary
	maxWindow     = 128 << 20 // bytes in a zstd window

	// Decompression stops once the output is past both a size and a multiple of its input.
	payloadAllowance, payloadRatio = 128 << 20, 250
	memberAllowance, memberRatio   = 4 << 30, 500
)

// bufferSize is the size of the pooled buffers. It lets most records be read with one system call.
const bufferSize = 64 << 10
