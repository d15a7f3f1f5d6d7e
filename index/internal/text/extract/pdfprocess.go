package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"
)

// A hostile PDF can send the parser into an endless loop, an endless recursion or a huge
// allocation, and a Go program can stop none of these in itself. So each PDF is read by a copy of
// this program that does nothing else. It prints the title on one line and then the text.
const (
	pdfReaderVariable = "REVENANT_PDF_READER"
	pdfMemoryLimit    = 400 << 20

	// exitUnreadable goes with a reason on stderr. A crash exits with 2.
	exitUnreadable = 3
)

// pdfTimeLimit is a variable for the sake of tests.
var pdfTimeLimit = 10 * time.Second

func init() {
	if limit, err := time.ParseDuration(os.Getenv(pdfReaderVariable)); err == nil {
		actAsPDFReader(limit)
	}
}

func actAsPDFReader(timeLimit time.Duration) {
	fail := func(err error) {
		fmt.Fprint(os.Stderr, err)
		os.Exit(exitUnreadable)
	}
	debug.SetMaxStack(32 << 20)
	debug.SetMemoryLimit(pdfMemoryLimit / 2)
	content, err := io.ReadAll(os.Stdin)
	if err != nil {
		fail(err)
	}
	// Packages are still being initialised, but other goroutines already run.
	go func() { fail(exceeded(timeLimit)) }()
	if err := readPDF(content, os.Stdout); err != nil {
		fail(err)
	}
	os.Exit(0)
}

// exceeded returns once this process has taken too much time or memory.
func exceeded(timeLimit time.Duration) error {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for start := time.Now(); time.Since(start) < timeLimit; time.Sleep(10 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > pdfMemoryLimit {
			return fmt.Errorf("it needs more than %d MB of memory", pdfMemoryLimit>>20)
		}
	}
	return fmt.Errorf("it takes more than %v to read", timeLimit)
}

func readPDFApart(ctx context.Context, content []byte, title, body *writer) error {
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	bounded, cancel := context.WithTimeout(ctx, pdfTimeLimit+20*time.Second)
	defer cancel()
	var output, complaint bytes.Buffer
	reader := exec.CommandContext(bounded, program)
	reader.Env = append(os.Environ(), pdfReaderVariable+"="+pdfTimeLimit.String(), "GOTRACEBACK=none")
	reader.Stdin, reader.Stdout, reader.Stderr = bytes.NewReader(content), &output, &complaint
	err = reader.Run()

	first, rest, _ := bytes.Cut(output.Bytes(), []byte("\n"))
	title.write(first)
	for line := range bytes.Lines(rest) {
		body.writeBlock(line)
	}
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !errors.As(err, &exit), strings.Contains(exit.String(), "interrupt"): // Ctrl-C reaches the reader too
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	case exit.ExitCode() == exitUnreadable:
		reason := writer{limit: maxTitle}
		reason.write(complaint.Bytes())
		return errors.New(string(reason.text))
	}
	return errors.New("its structure is damaged")
}
