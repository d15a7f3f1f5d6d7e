package testkit

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/nlnwa/gowarc/v3"
)

// There is one reader, made before any test runs: making one writes to a global of the uuid
// package, which would race with a parallel test that writes a WARC.
var (
	strictReader = gowarc.NewUnmarshaler(gowarc.WithStrictValidation())
	strictLock   sync.Mutex
)

// StrictHeaders returns the header of each record of a WARC, and fails the test unless all pass
// gowarc's strict validation, digests included.
func StrictHeaders(tb testing.TB, content []byte) (headers []*gowarc.WarcFields) {
	tb.Helper()
	strictLock.Lock()
	defer strictLock.Unlock()
	for in := bufio.NewReader(bytes.NewReader(content)); ; {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return headers
		}
		record, _, violations, err := strictReader.Unmarshal(in)
		if err == nil && len(violations) == 0 {
			violations, err = record.ValidateDigest()
			err = errors.Join(err, record.Close())
		}
		if err != nil || len(violations) > 0 {
			tb.Fatalf("record %d: %v %v", len(headers), err, violations)
		}
		headers = append(headers, record.WarcHeader())
	}
}
