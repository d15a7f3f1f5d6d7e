package contents_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"revenant/index/internal/contents"
	"revenant/internal/mail"
	"revenant/internal/testkit"
)

const page = "a page"

// bzip2Page is page compressed, since Go has no compressor for bzip2.
const bzip2Page = "425a6839314159265359084dba7d000000918040002280400020002183419a09431c5dc914e142402136e9f4"

const mbox = `From ada@example.org Mon Mar  4 09:15:00 2019
From: ada@example.org
Message-ID:
 <tide#1@example.org>
Subject: Tides

>From the shore.

From bram@example.org Mon Mar  4 10:15:00 2019
From: bram@example.org
Subject: No id

Hello.
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// walkAll lists a file both as a stream and in place, and checks that the two agree and clean up.
func walkAll(t *testing.T, name, content string) ([]contents.Item, error) {
	t.Helper()
	scratch := t.TempDir()
	list := func(file io.Reader) ([]contents.Item, error) {
		var items []contents.Item
		err := contents.Walk(t.Context(), file, name, scratch, func(item contents.Item) error {
			items = append(items, item)
			return nil
		})
		return items, err
	}
	items, err := list(strings.NewReader(content))
	streamed, streamErr := list(bytes.NewBufferString(content))
	if !slices.Equal(items, streamed) || fmt.Sprint(err) != fmt.Sprint(streamErr) {
		t.Errorf("in place it gives %+v, %v, and as a stream %+v, %v", items, err, streamed, streamErr)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
	return items, err
}

// walk is walkAll without what payloads and attachments hold.
func walk(t *testing.T, name, content string) ([]contents.Item, error) {
	t.Helper()
	items, err := walkAll(t, name, content)
	return slices.DeleteFunc(items, func(item contents.Item) bool { return item.Enclosed }), err
}

func TestWalkLooksIntoPayloads(t *testing.T) {
	inner := recordOf(t, "response", "http://example.org/a", zipOf(t, page, "Rar!\x1a\x07\x00...."))
	items, err := walkAll(t, "file", recordOf(t, "response", "http://example.org/inner.warc.gz", gzipOf(inner)))
	check(t, err)
	for _, want := range []contents.Item{digestOf(page), {URL: "http://example.org/a"}} {
		want.Enclosed = true
		if !slices.Contains(items, want) {
			t.Errorf("%+v lacks %+v", items, want)
		}
	}
}

func digestOf(content string) contents.Item {
	sum := sha1.Sum([]byte(content))
	return contents.Item{SHA1: string(sum[:])}
}

func gzipOf(content string) string { return string(testkit.Gzip([]byte(content))) }

func zstdOf(t *testing.T, content string) string {
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	return string(encoder.EncodeAll([]byte(content), nil))
}

// zipOf gives every member the same name, which must not hide any of them.
func zipOf(t *testing.T, members ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, content := range members {
		member, err := w.Create("member")
		check(t, err)
		_, err = io.WriteString(member, content)
		check(t, err)
	}
	check(t, w.Close())
	return packed.String()
}

func tarOf(t *testing.T, members ...string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	check(t, w.WriteHeader(&tar.Header{Name: "folder/", Typeflag: tar.TypeDir}))
	for _, content := range members {
		check(t, w.WriteHeader(&tar.Header{Name: "folder/member", Size: int64(len(content))}))
		_, err := io.WriteString(w, content)
		check(t, err)
	}
	check(t, w.Close())
	return packed.String()
}

func recordOf(t *testing.T, kind, url, body string) string {
	return string(testkit.Record{Type: kind, URL: url, Body: body}.Bytes(t))
}

func TestWalkListsEverything(t *testing.T) {
	large := strings.Repeat("a line of text\n", 40_000)
	first := recordOf(t, "response", "http://example.org/a", large)
	second := recordOf(t, "metadata", "http://example.org/b", page)
	a := contents.Item{URL: "http://example.org/a"}
	b := contents.Item{URL: "http://example.org/b"}
	arc := "http://example.org/a 192.0.2.1 20010101000000 text/html 21\nHTTP/1.0 200 OK\r\n\r\nhi\n"
	bzipped, err := hex.DecodeString(bzip2Page)
	check(t, err)
	inner := zipOf(t, first+second)
	middle := tarOf(t, inner)
	for name, c := range map[string]struct {
		content string
		want    []contents.Item
	}{
		"empty":              {"", nil},
		"plain":              {large, nil},
		"WARC":               {first + second, []contents.Item{a, b}},
		"WARC by record":     {gzipOf(first) + gzipOf(second), []contents.Item{a, b}},
		"WARC gzipped whole": {gzipOf(first + second), []contents.Item{a, b}},
		"WARC in zstd":       {zstdOf(t, first+second), []contents.Item{a, b}},
		"ARC":                {arc, []contents.Item{a}},
		"gzip":               {gzipOf(large), []contents.Item{digestOf(large)}},
		"zstd":               {zstdOf(t, page), []contents.Item{digestOf(page)}},
		"bzip2":              {string(bzipped), []contents.Item{digestOf(page)}},
		"zip":                {zipOf(t, page, large), []contents.Item{digestOf(page), digestOf(large)}},
		"appended tars":      {tarOf(t, page, "2") + tarOf(t, "3"), []contents.Item{digestOf(page), digestOf("2"), digestOf("3")}},
		"three bundles deep": {zipOf(t, gzipOf(middle)), []contents.Item{
			a, b, digestOf(first + second), digestOf(inner), digestOf(middle), digestOf(gzipOf(middle)),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			items, err := walk(t, "file", c.content)
			check(t, err)
			if diff := cmp.Diff(c.want, items); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMessagesMatchTheirConversion(t *testing.T) {
	var converted bytes.Buffer
	file := mail.File{Content: io.NewSectionReader(strings.NewReader(mbox), 0, int64(len(mbox))), Time: time.Now()}
	check(t, mail.Convert(t.Context(), &converted, file))
	records, err := walk(t, "mail.warc.gz", converted.String())
	check(t, err)
	if len(records) != 6 || records[1].MessageID != "tide#1@example.org" || !strings.HasPrefix(records[1].Original, "sha256:") {
		t.Fatalf("the conversion holds %+v", records)
	}
	want := []contents.Item{
		{URL: "mailto:tide%231@example.org/body.html", MessageID: "tide#1@example.org", Original: records[1].Original},
		{URL: "http://mailbag/2/body.html", Original: records[4].Original},
	}
	if records[0].URL != want[0].URL || records[3].URL != want[1].URL {
		t.Errorf("the conversion holds %+v", records)
	}
	items, err := walk(t, "Tips.html", mbox)
	check(t, err)
	if diff := cmp.Diff(want, items); diff != "" {
		t.Error(diff)
	}
	items, err = walk(t, "2019-March.txt.gz", gzipOf(mbox))
	check(t, err)
	if diff := cmp.Diff(append(want, digestOf(mbox)), items); diff != "" {
		t.Error(diff)
	}
}

func TestWalkReportsWhatItCannotLookInto(t *testing.T) {
	record := recordOf(t, "response", "http://example.org/a", page)
	target := contents.Item{URL: "http://example.org/a"}
	zipped := zipOf(t, page)
	encrypted := []byte(zipOf(t, "secret", page))
	encrypted[bytes.Index(encrypted, []byte("PK\x01\x02"))+8] |= 1
	gzipped := gzipOf(tarOf(t, page))
	zeros := gzipOf(strings.Repeat("\x00", 1<<20))
	for name, c := range map[string]struct {
		content string
		cause   string
		spared  contents.Item
	}{
		"7z":           {zipOf(t, "7z\xbc\xaf\x27\x1c....", page), "not supported", digestOf(page)},
		"rar":          {tarOf(t, "Rar!\x1a\x07\x00....", page), "not supported", digestOf(page)},
		"PST":          {zipOf(t, "!BDN....", page), "not supported", digestOf(page)},
		"encrypted":    {string(encrypted), "encrypted", digestOf(page)},
		"cut WARC":     {record + record[:len(record)-10], "ends in the middle", target},
		"damaged WARC": {gzipOf(record) + "garbage" + gzipOf(record), "not a record", target},
		"cut zip":      {zipped[:len(zipped)-30], "not a valid zip", digestOf(page)},
		"cut tar":      {tarOf(t, page, page)[:2050], "unexpected EOF", digestOf(page)},
		"cut gzip":     {gzipped[:len(gzipped)-4], "unexpected EOF", digestOf(page)},
		"four bundles": {zipOf(t, page, zipOf(t, zipOf(t, zipped))), "levels deep", digestOf(page)},
		"four gzips":   {zipOf(t, page, gzipOf(gzipOf(gzipOf(gzipOf("x"))))), "levels deep", digestOf(page)},
		"bomb":         {zipOf(t, page, strings.Repeat(zeros, 200)), "times its size", digestOf(page)},
	} {
		t.Run(name, func(t *testing.T) {
			items, err := walk(t, "file", c.content)
			if err == nil || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("the error is %v, and should say %q", err, c.cause)
			}
			if !slices.Contains(items, c.spared) {
				t.Errorf("%+v lacks %+v", items, c.spared)
			}
		})
	}
}

func TestWalkStopsWhenAsked(t *testing.T) {
	file := zipOf(t, tarOf(t, mbox, page), page)
	errFound := errors.New("found")
	for _, want := range []error{errFound, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		visits := 0
		err := contents.Walk(ctx, strings.NewReader(file), "file", t.TempDir(), func(contents.Item) error {
			visits++
			if errors.Is(want, errFound) {
				return errFound
			}
			cancel()
			return nil
		})
		cancel()
		if !errors.Is(err, want) || visits != 1 {
			t.Errorf("got %v after %d visits, not %v after one", err, visits, want)
		}
	}
}
