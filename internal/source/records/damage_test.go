package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/gzip"

	"revenant/internal/rows"
	"revenant/internal/testkit"
)

func page(name string, fields ...string) testkit.Record {
	return testkit.Record{URL: site + "/" + name, Body: "<p>The page that is called " + name + ".</p>", Fields: fields}
}

func TestDamage(t *testing.T) {
	one, two, three := plainFile(t, page("1")), plainFile(t, page("2")), plainFile(t, page("3"))
	zipOne, zipTwo, zipThree := testkit.Gzip(one), testkit.Gzip(two), testkit.Gzip(three)
	badChecksum := slices.Clone(zipTwo)
	badChecksum[len(badChecksum)-6]++
	offBy := func(n int, fields ...string) []byte {
		const header = len("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
		return plainFile(t, page("2", append(fields, fmt.Sprint("Content-Length: ", header+len(page("2").Body)+n))...))
	}
	holding := func(inner []byte) []byte {
		return plainFile(t, testkit.Record{URL: site + "/2", Header: []string{"Content-Type: application/warc"}, Body: string(inner)})
	}
	nested := holding(plainFile(t, page("inner"), page("inner"), page("inner")))
	zipNested := uncompressedMember(holding(gzipFile(t, page("inner"), page("inner"), page("inner"))))
	const noDigest = "WARC-Payload-Digest:"
	huge := strings.Repeat("x", 1<<20)

	for name, c := range map[string]struct {
		pieces        [][]byte // the damage is in the second
		pages, report string
	}{
		"cut member":              {[][]byte{zipOne, zipTwo[:len(zipTwo)/2]}, "1", "tail"},
		"cut member header":       {[][]byte{zipOne, zipTwo[:1]}, "1", "tail"},
		"cut checksum":            {[][]byte{zipOne, zipTwo[:len(zipTwo)-1]}, "1", "tail"},
		"cut block":               {[][]byte{one, two[:len(two)-5]}, "1", "tail"},
		"cut header":              {[][]byte{one, two[:40]}, "1", "tail"},
		"cut version":             {[][]byte{one, two[:3]}, "1", "tail"},
		"cut separator":           {[][]byte{one, two[:len(two)-3]}, "1 2", ""},
		"cut, then more":          {[][]byte{one, two[:len(two)-9], three}, "1 3", "lost"},
		"cut header, then more":   {[][]byte{one, two[:60], three}, "1 3", "lost"},
		"cut member, then more":   {[][]byte{zipOne, zipTwo[:90], zipThree}, "1 3", "lost"},
		"wrong checksum":          {[][]byte{zipOne, badChecksum, zipThree}, "1 3", "lost"},
		"garbage":                 {[][]byte{one, []byte("junk"), three}, "1 3", "lost"},
		"garbage among members":   {[][]byte{zipOne, []byte("junk"), zipThree}, "1 3", "lost"},
		"a member of garbage":     {[][]byte{zipOne, testkit.Gzip([]byte("junk")), zipThree}, "1 3", "lost"},
		"garbage first":           {[][]byte{nil, []byte("\x00junk"), one, two}, "1 2", "lost"},
		"garbage before members":  {[][]byte{nil, make([]byte, 512), zipOne, zipTwo}, "1 2", "lost"},
		"corrupt first member":    {[][]byte{nil, append(zipOne[:10:10], 0xff, 0xff), zipTwo}, "2", "lost"},
		"a hole":                  {[][]byte{zipOne, make([]byte, 100000), zipThree}, "1 3", "lost"},
		"zeros at the end":        {[][]byte{zipOne, make([]byte, 512)}, "1", "sloppy"},
		"byte order mark":         {[][]byte{nil, []byte("\xef\xbb\xbf\r\n"), one}, "1", ""},
		"a little short":          {[][]byte{one, offBy(-3), three}, "1 2 3", "sloppy"},
		"a little long":           {[][]byte{zipOne, testkit.Gzip(offBy(2)), zipThree}, "1 2 3", "sloppy"},
		"a little short, unsure":  {[][]byte{one, offBy(-3, noDigest), three}, "1 2 3", "sloppy"},
		"far too long":            {[][]byte{one, offBy(1 << 30), three}, "1 2 3", "lost"},
		"far too short":           {[][]byte{zipOne, testkit.Gzip(offBy(-50)), zipThree}, "1 2 3", "lost"},
		"far too long, unsure":    {[][]byte{one, offBy(100, noDigest), three}, "1 3", "lost"},
		"far too short, unsure":   {[][]byte{zipOne, testkit.Gzip(offBy(-20, noDigest)), zipThree}, "1 3", "lost"},
		"no length":               {[][]byte{one, plainFile(t, page("2", "Content-Length:")), three}, "1 2 3", "lost"},
		"no date":                 {[][]byte{one, plainFile(t, page("2", "WARC-Date:")), three}, "1 3", "lost"},
		"no URI":                  {[][]byte{one, plainFile(t, page("2", "WARC-Target-URI:")), three}, "1 3", "lost"},
		"first segment":           {[][]byte{one, plainFile(t, page("2", "WARC-Segment-Number: 1")), three}, "1 3", "lost"},
		"continuation":            {[][]byte{one, plainFile(t, page("2", "WARC-Type: continuation")), three}, "1 3", "lost"},
		"WARC header too large":   {[][]byte{zipOne, gzipFile(t, page("2", "X: "+huge)), zipThree}, "1 3", "lost"},
		"HTTP header too large":   {[][]byte{one, plainFile(t, testkit.Record{URL: site, Header: []string{"X: " + huge}}), three}, "1 3", "lost"},
		"a WARC in a record":      {[][]byte{one, nested, three}, "1 2 3", ""},
		"a WARC in a cut record":  {[][]byte{one, nested[:len(nested)-20]}, "1", "tail"},
		"members in a member":     {[][]byte{zipOne, zipNested, zipThree}, "1 2 3", ""},
		"members in a cut member": {[][]byte{zipOne, zipNested[:len(zipNested)-40]}, "1", "tail"},
	} {
		t.Run(name, func(t *testing.T) {
			file := bytes.Join(c.pieces, nil)
			r := scan(t, file)
			pages := strings.ReplaceAll(strings.Join(r.urls(), " "), site+"/", "")
			if pages != c.pages || severity(r.problems) != c.report || r.inflated || !Sniff(bytes.NewReader(file), int64(len(file))) {
				t.Fatalf("pages %q, inflated %v, problems %+v", pages, r.inflated, r.problems)
			}
			at := int64(len(c.pieces[0]))
			if c.report != "" && r.problems[0].Offset != at || c.report == "tail" && r.checkpoints[len(r.checkpoints)-1].offset != at {
				t.Errorf("the damage is at %d: problems %+v, checkpoints %+v", at, r.problems, r.checkpoints)
			}
			for _, row := range r.rows {
				if body := r.body(t, row); row.MIME == "text/html" && body != page(row.URL[len(site)+1:]).Body {
					t.Errorf("%s is %q", row.URL, body)
				}
			}
			checkResuming(t, r)
		})
	}
}

func severity(problems []Problem) string {
	switch {
	case len(problems) == 0:
		return ""
	case len(problems) > 1:
		return "several"
	case problems[0].Tail && problems[0].Lost:
		return "tail"
	case problems[0].Lost:
		return "lost"
	}
	return "sloppy"
}

func uncompressedMember(data []byte) []byte {
	var member bytes.Buffer
	w := must(gzip.NewWriterLevel(&member, gzip.NoCompression))
	must(w.Write(data))
	must(0, w.Close())
	return member.Bytes()
}

func TestDamageInAFileCompressedWhole(t *testing.T) {
	file := uncompressedMember(plainFile(t, page("1"), page("2"), page("3")))
	flipped := bytes.Replace(file, []byte("called 2"), []byte("called 7"), 1)
	for name, c := range map[string]struct {
		file  []byte
		pages []string
	}{
		"cut":                      {file[:len(file)-40], []string{site + "/1", site + "/2"}},
		"a changed byte":           {flipped, []string{site + "/1", site + "/3"}},
		"cut, then another stream": {append(slices.Clone(file[:len(file)-40]), gzipFile(t, page("4"))...), []string{site + "/1", site + "/2", site + "/4"}},
	} {
		if r := scan(t, c.file); !slices.Equal(r.urls(), c.pages) || len(r.lost()) == 0 || !r.inflated {
			t.Errorf("%s: %q, %+v", name, r.urls(), r.problems)
		}
	}
	wrongDigest := testkit.Gzip(plainFile(t, page("1"), page("2", "WARC-Payload-Digest: "+testkit.Digest("other"))))
	if r := scan(t, wrongDigest); len(r.rows) != 2 || len(r.problems) > 0 {
		t.Errorf("a wrong digest in a sound stream: %q, %+v", r.urls(), r.problems)
	}
}

func TestARCDialects(t *testing.T) {
	const block = "HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\nhello"
	record := func(format string, n int) string { return fmt.Sprintf(format, len(block)+n) + "\n" + block + "\n" }
	r := scan(t, []byte("filedesc://a.arc 0.0.0.0 19960923142103 text/plain 4\n2 0\n\n"+
		record("http://example.org/v2 192.0.2.1 19961104142103 text/plain 200 fac069150613fe55599cc7fa88aa089d - 209 a.arc %d", 0)+
		record("http://example.org/long 192.0.2.1 19961104142103 text/plain %d", 70)+
		record("http://example.org/a b 192.0.2.1 199611041421 text/plain; charset=x %d", 0)+
		"http://example.org/old 192.0.2.1 19961104142103 text/plain 5\nhello\n"))
	if want := []string{site + "/v2", site + "/a b", site + "/old"}; !slices.Equal(r.urls(), want) || severity(r.problems) != "lost" {
		t.Fatalf("%q, %+v", r.urls(), r.problems)
	}
	for _, row := range r.rows {
		if r.body(t, row) != "hello" || row.MIME != "text/plain" || row.Time.Year() != 1996 {
			t.Errorf("%+v", row)
		}
	}
	checkResuming(t, r)
}

var errUnplugged = errors.New("the disk was unplugged")

// A failingFile fails at one read, and only that one.
type failingFile struct {
	io.ReaderAt
	before atomic.Int64
}

func (f *failingFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.before.Add(-1) == -1 {
		return 0, errUnplugged
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestAFailedReadIsNeverDamage(t *testing.T) {
	for seed := range 3 * uint64(packings) {
		g := newGenerator(seed)
		start, pieces := g.pack(g.records(8))
		pieces[3] = pieces[3][:len(pieces[3])/2]
		file := g.join(start, pieces)
		want, wantErr := scanFrom(file, 0, partSize)
		for reads := int64(0); ; reads++ {
			f, got := &failingFile{ReaderAt: bytes.NewReader(file)}, &result{}
			f.before.Store(reads)
			err := Scan(t.Context(), f, int64(len(file)), 0, got)
			if errors.Is(err, wantErr) && wantErr != nil {
				err = readInflated(f, int64(len(file)))
			}
			if f.before.Load() >= 0 {
				break
			}
			if !errors.Is(err, errUnplugged) || len(got.problems) > len(want.problems) {
				t.Fatalf("seed %d, read %d: %v, %+v", seed, reads, err, got.problems)
			}
		}
	}
}

func readInflated(r io.ReaderAt, size int64) error {
	stream, err := Inflate(r, size, func(Problem) {})
	if err != nil {
		return err
	}
	defer stream.Close()
	_, err = io.Copy(io.Discard, stream)
	return err
}

type refusingSink struct{ result }

func (*refusingSink) Capture(rows.Row) error { return errUnplugged }

func TestScanStopsWhenToldTo(t *testing.T) {
	file := bytes.Repeat(gzipFile(t, page("1")), 500)
	r, size := bytes.NewReader(file), int64(len(file))
	if err := scanInParts(t.Context(), r, size, 0, &refusingSink{}, 1000); !errors.Is(err, errUnplugged) {
		t.Errorf("the sink's error became %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Scan(ctx, r, size, 0, &result{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the context's error became %v", err)
	}
}
