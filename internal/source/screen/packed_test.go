package screen

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"revenant/internal/privacy"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func zipOf(t *testing.T, names string, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name := range strings.FieldsSeq(names) {
		member, err := w.CreateHeader(&zip.FileHeader{Name: name})
		check(t, err)
		_, err = member.Write(content)
		check(t, err)
	}
	check(t, w.Close())
	return packed.Bytes()
}

func tarOf(t *testing.T, names string, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for name := range strings.FieldsSeq(names) {
		check(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := w.Write(content)
		check(t, err)
	}
	check(t, w.Close())
	return packed.Bytes()
}

func gzipOf(t *testing.T, content []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	check(t, err)
	check(t, w.Close())
	return packed.Bytes()
}

// expectVerdict reads a file both at random and as a stream.
func expectVerdict(t *testing.T, name string, content []byte, want Verdict) {
	t.Helper()
	head := content[:min(len(content), HeadSize)]
	if !IsPacked(name, head) {
		t.Fatalf("%s is not taken as packed", name)
	}
	for _, atRandom := range []bool{true, false} {
		p := Packed{Name: name, Size: int64(len(content)), Head: head, Rest: bytes.NewReader(content[len(head):])}
		if atRandom {
			p.At = bytes.NewReader(content)
		}
		if got := Unpack(p); got != want {
			t.Errorf("%s, at random %v: got %+v, want %+v", name, atRandom, got, want)
		}
	}
}

const (
	pageRecord = "WARC/1.0\r\nWARC-Target-URI: http://example.org/\r\n\r\n<a href=mailto:ann@example.org>\r\n"
	mailRecord = "WARC/1.0\r\nWARC-Target-URI: <mailto:1@example.org/body.html>\r\n\r\n"
)

func TestBundles(t *testing.T) {
	files := Verdict{Packed: true}
	records := Verdict{Packed: true, Records: true}
	secret := Verdict{Packed: true, Private: privacy.Backup}
	mail := Verdict{Packed: true, Records: true, Private: privacy.Backup}
	for _, c := range []struct {
		members, content string
		want             Verdict
	}{
		{"./game.exe ./readme.txt __MACOSX/._game.exe .DS_Store", "words", files},
		{"view.php", "<html>Saved", files},
		{"public_html/a.html", "<html>", files},
		{"crawl.warc", pageRecord, records},
		{"more.zip", string(zipOf(t, "a.html", nil)), files},
		{"members/index.html members/.htaccess", "Require valid-user", secret},
		{"config.php", "<? $password = 'kite'; ?>", secret},
		{"late.html", strings.Repeat("<p>words", HeadSize) + "<?php a(); ?>", secret},
		{"notes.txt", "DB_PASSWORD=kite", secret},
		{"a/CVS/Entries", "", secret},
		{"public_html/a.html notes.html", "<html>", secret},
		{"more.tgz", string(gzipOf(t, tarOf(t, "shop.sql", nil))), secret},
		{"Tips.html", mailbox, mail},
		{"1.warc.gz", string(gzipOf(t, []byte(mailRecord))), mail},
	} {
		t.Run(c.members, func(t *testing.T) {
			expectVerdict(t, "a.zip", zipOf(t, c.members, []byte(c.content)), c.want)
			expectVerdict(t, "a.tar", tarOf(t, c.members, []byte(c.content)), c.want)
			expectVerdict(t, "a.tgz", gzipOf(t, tarOf(t, c.members, []byte(c.content))), c.want)
		})
	}
	expectVerdict(t, "shop.war", zipOf(t, "META-INF/MANIFEST.MF WEB-INF/web.xml", nil), secret)
	if IsPacked("a.docx", zipOf(t, "word/document.xml", nil)) {
		t.Error("a document is taken as packed")
	}
}

func TestUncheckedBundlesArePrivate(t *testing.T) {
	expectVerdict(t, "cut.zip", zipOf(t, "a b", make([]byte, 100))[:200], unreadable)
	expectVerdict(t, "cut.tar", tarOf(t, "a b", make([]byte, 2000))[:1500], unreadable)
	expectVerdict(t, "game.7z", []byte("7z\xbc\xaf\x27\x1c\x00\x04"), unreadable)
	expectVerdict(t, "many.zip", zipOf(t, strings.Repeat("a ", maxMembers+1), nil), unreadable)
	expectVerdict(t, "huge.tgz.gz", gzipOf(t, gzipOf(t, tarOf(t, "a", make([]byte, 2*HeadSize*maxExpansion)))), unreadable)
	deep := []byte("words")
	for range maxLayers + 1 {
		deep = zipOf(t, "a.zip", deep)
	}
	expectVerdict(t, "deep.zip", deep, unreadable)
}

func TestCompressedFiles(t *testing.T) {
	for content, want := range map[string]Verdict{
		"words":        {Packed: true},
		"WARC/1.0\r\n": {Packed: true, Records: true},
		strings.Repeat(pageRecord, 1000) + mailRecord: {Packed: true, Records: true, Private: privacy.Mail},
		mailbox:                {Packed: true, Records: true, Private: privacy.Mail},
		"-- MySQL dump 10\n--": {Packed: true, Private: privacy.Database},
	} {
		expectVerdict(t, "a.gz", gzipOf(t, []byte(content)), want)
	}
}
