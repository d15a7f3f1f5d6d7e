package folder

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"revenant/internal/period"
	"revenant/internal/privacy"
)

func TestTypes(t *testing.T) {
	for _, c := range [][3]string{
		{"a.css", "Content-Type: text/html\n\nbody {}", "text/css"},
		{"a.js", "<!--\nvar a;\n//-->", "text/javascript"},
		{"a.txt", "<html> is a tag", "text/plain"},
		{"a.svg", "<svg/>", "image/svg+xml"},
		{"a.png", "BM\x00\x00", "image/bmp"},
		{"a.html", "BMW owners", htmlType},
		{"a.html", "", htmlType},
		{"a.pdf", "\xef\xbb\xbf\r\n<HTML>", htmlType},
		{"a.doc", "<meta charset=x>", htmlType},
		{"about", "<?xml version=\"1.0\"?>\n<!DOCTYPE html>", htmlType},
		{"about", "<!-- \x93\xfa\x8bL -->\n<center>", htmlType},
		{"about", "\xff\xfe<\x00p\x00>\x00", htmlType},
		{"feed", "<?xml version=\"1.0\"?><rss>", "text/xml"},
		{"README", "words", "text/plain"},
		{"count.cgi?id=1", "GIF89a", "image/gif"},
		{"form.cgi", "#!/usr/bin/perl", "text/plain"},
		{"bbs.cgi?page=2", "words", htmlType},
	} {
		f := File{Name: c[0], MIME: typeByName(c[0]), Size: int64(len(c[1]))}
		check(t, f.Inspect(strings.NewReader(c[1])))
		if f.MIME != c[2] {
			t.Errorf("%s holding %q is %s, want %s", c[0], c[1], f.MIME, c[2])
		}
	}
}

func TestFooterIsFoundAtAnyLength(t *testing.T) {
	const footer = "<!--\r\n FILE ARCHIVED ON 20:49:33 Jul 19, 2007 AND RETRIEVED FROM THE\r\n-->"
	for length := 0; length < 9*window; length += 61 {
		page := strings.Repeat("x", length) + footer
		f := File{MIME: htmlType, GuessedTime: true, Size: int64(len(page))}
		check(t, f.Inspect(strings.NewReader(page)))
		if f.GuessedTime || period.Timestamp(f.Time) != "20070719204933" {
			t.Fatalf("after %d bytes the time is %v", length, f.Time)
		}
	}
}

func TestInspectReportsAFailedRead(t *testing.T) {
	for _, length := range []int{10, 5 * window} {
		f := File{MIME: htmlType, Size: 10 * window}
		cut := io.MultiReader(strings.NewReader(strings.Repeat("x", length)), iotest.ErrReader(io.ErrClosedPipe))
		if err := f.Inspect(cut); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("after %d bytes: %v", length, err)
		}
	}
}

func TestCodeIsFoundAtAnyLength(t *testing.T) {
	for _, name := range []string{"a.php", "a.html"} {
		for _, boundary := range []int{window, 4 * window, 7 * window} {
			for length := boundary - 8; length <= boundary; length++ {
				page := strings.Repeat("x", length) + "<?php a(); ?>"
				f := File{Name: name, Size: int64(len(page)), dated: true}
				check(t, f.Inspect(strings.NewReader(page)))
				if f.Private != privacy.ServerSource {
					t.Errorf("%s with code after %d bytes: %q", name, length, f.Private)
				}
			}
		}
	}
}
