package records

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"testing"

	"revenant/index/warc"
	"revenant/internal/rows"
	"revenant/internal/testkit"
)

// A result is all that a scan delivered, and the bytes that its rows point into.
type result struct {
	file        []byte
	inflated    bool
	rows        []rows.Row
	problems    []Problem
	checkpoints []checkpoint
}

// A checkpoint counts what had been delivered when it was given.
type checkpoint struct {
	offset         int64
	rows, problems int
}

func (r *result) Capture(row rows.Row) error { r.rows = append(r.rows, row); return nil }
func (r *result) Problem(p Problem) error    { r.problems = append(r.problems, p); return nil }

func (r *result) Checkpoint(offset int64) error {
	r.checkpoints = append(r.checkpoints, checkpoint{offset, len(r.rows), len(r.problems)})
	return nil
}

func (r *result) lost() (problems []Problem) {
	for _, p := range r.problems {
		if p.Lost {
			problems = append(problems, p)
		}
	}
	return problems
}

func (r *result) urls() (urls []string) {
	for _, row := range r.rows {
		urls = append(urls, row.URL)
	}
	return urls
}

func scanFrom(file []byte, from, partSize int64) (*result, error) {
	r := &result{file: file}
	return r, scanInParts(context.Background(), bytes.NewReader(file), int64(len(file)), from, r, partSize)
}

// scan reads a file as adding it does: inflated, if it cannot be read at random.
func scan(tb testing.TB, file []byte) *result {
	tb.Helper()
	r, err := scanFrom(file, 0, partSize)
	if errors.Is(err, ErrNotSeekable) {
		var damage []Problem
		r, err = scanFrom(inflate(tb, file, func(p Problem) { damage = append(damage, p) }), 0, partSize)
		r.inflated, r.problems = true, append(r.problems, damage...)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func inflate(tb testing.TB, file []byte, damaged func(Problem)) []byte {
	tb.Helper()
	stream, err := Inflate(bytes.NewReader(file), int64(len(file)), damaged)
	if err != nil {
		tb.Fatal(err)
	}
	defer stream.Close()
	plain, err := io.ReadAll(stream)
	if err != nil {
		tb.Fatal(err)
	}
	return plain
}

// open returns a row's message and payload, which must be what the row says.
func (r *result) open(tb testing.TB, row rows.Row) (*Message, []byte) {
	tb.Helper()
	m, err := Open(bytes.NewReader(r.file), row.Place)
	if err != nil {
		tb.Fatalf("%s: %v", row.URL, err)
	}
	defer m.Body.Close()
	payload, err := io.ReadAll(m.Body)
	if err != nil {
		tb.Fatalf("%s: %v", row.URL, err)
	}
	if m.URL != row.URL || m.Status != row.Status || int64(len(payload)) != row.Place.Size || crc32.Checksum(payload, castagnoli) != row.Place.CRC {
		tb.Fatalf("opened %q, %d, with %d bytes; the row is %+v", m.URL, m.Status, len(payload), row)
	}
	return m, payload
}

// body returns a row's payload without its content coding.
func (r *result) body(tb testing.TB, row rows.Row) string {
	tb.Helper()
	m, payload := r.open(tb, row)
	decoder, err := warc.Decode(bytes.NewReader(payload), m.Coding)
	if err != nil {
		tb.Fatalf("%s: %v", row.URL, err)
	}
	defer decoder.Close()
	body, err := io.ReadAll(decoder)
	if err != nil {
		tb.Fatalf("%s, coded as %q: %v", row.URL, m.Coding, err)
	}
	return string(body)
}

func sample(tb testing.TB, name string) []byte {
	tb.Helper()
	file, err := os.ReadFile(testkit.Sample(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return file
}
