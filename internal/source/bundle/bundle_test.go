package bundle

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

type entry struct{ name, content string }

var (
	packedAt = time.Date(2003, 6, 14, 3, 4, 5, 0, time.UTC)
	site     = []entry{{"./site/index.html", strings.Repeat("<p>kite", 200)}, {"site/img/a.gif", "GIF89a PK\x07\x08"}, {"site/empty", ""}, {"site/z.txt", strings.Repeat("last", 50)}}
	unpacked = map[string]string{"site/index.html": site[0].content, "site/img/a.gif": site[1].content, "site/empty": "", "site/z.txt": site[3].content}
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func tarOf(tb testing.TB, files []entry, others ...tar.Header) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, f := range files {
		check(tb, w.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content)), ModTime: packedAt, Format: tar.FormatGNU}))
		_, err := io.WriteString(w, f.content)
		check(tb, err)
	}
	for _, header := range others {
		check(tb, w.WriteHeader(&header))
	}
	check(tb, w.Close())
	return out.Bytes()
}

// zipOf deflates every other file. Raw headers are written with four stored bytes.
func zipOf(tb testing.TB, files []entry, raw ...zip.FileHeader) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i, f := range files {
		member, err := w.CreateHeader(&zip.FileHeader{Name: f.name, Method: []uint16{zip.Deflate, zip.Store}[i%2], Modified: packedAt})
		check(tb, err)
		_, err = io.WriteString(member, f.content)
		check(tb, err)
	}
	for _, header := range raw {
		header.CompressedSize64, header.UncompressedSize64 = 4, max(4, header.UncompressedSize64)
		member, err := w.CreateRaw(&header)
		check(tb, err)
		_, err = io.WriteString(member, "good")
		check(tb, err)
	}
	check(tb, w.Close())
	return out.Bytes()
}

func open(tb testing.TB, packed []byte) *Bundle {
	tb.Helper()
	b, err := Open(bytes.NewReader(packed), int64(len(packed)))
	check(tb, err)
	return b
}

// contents reads each file twice: through the file system, and from its extent alone.
func contents(t *testing.T, packed []byte) (map[string]string, string) {
	t.Helper()
	b, files := open(t, packed), map[string]string{}
	check(t, fs.WalkDir(b, ".", func(name string, _ fs.DirEntry, err error) error {
		extent, notFile := b.Locate(name)
		if err != nil || notFile != nil {
			return err
		}
		var stored io.Reader = bytes.NewReader(packed[extent.Offset:][:extent.Length])
		if extent.Deflated {
			stored = flate.NewReader(stored)
		}
		located, err := io.ReadAll(stored)
		check(t, err)
		if read, err := fs.ReadFile(b, name); err != nil || !bytes.Equal(read, located) || int64(len(read)) != extent.Size {
			t.Errorf("%s reads as %q (%v), and its extent holds %q", name, read, err, located)
		}
		files[name] = string(located)
		return nil
	}))
	return files, fmt.Sprint(b.Problems())
}

func expect(t *testing.T, packed []byte, want map[string]string, problems ...string) {
	t.Helper()
	got, reported := contents(t, packed)
	if !maps.Equal(got, want) || len(problems) == 0 && reported != "[]" {
		t.Errorf("got %q with problems %s, want %q", got, reported, want)
	}
	for _, problem := range problems {
		if !strings.Contains(reported, problem) {
			t.Errorf("the problems %s lack %q", reported, problem)
		}
	}
}

func TestWholeBundles(t *testing.T) {
	for _, packed := range [][]byte{tarOf(t, site), zipOf(t, site)} {
		expect(t, packed, unpacked)
		check(t, fstest.TestFS(open(t, packed), "site/index.html", "site/img/a.gif"))
		if info, err := fs.Stat(open(t, packed), "site/z.txt"); err != nil || !info.ModTime().Equal(packedAt) {
			t.Errorf("got %v, %v", info, err)
		}
	}
}

func TestNames(t *testing.T) {
	files := []entry{
		{"/abs", "1"}, {"../out", "2"}, {"a/../../out", "3"}, {"\x8e\xca\x90^/\x95\\.html", "4"}, {"twice", "old"}, {"twice", "new"},
		{"twice/under", "5"}, {strings.Repeat("d/", MaxDepth+1) + "deep", "6"},
	}
	want := map[string]string{"abs": "1", "\x8e\xca\x90^/\x95\\.html": "4", "twice": "new"}
	for _, packed := range [][]byte{tarOf(t, files), zipOf(t, files)} {
		expect(t, packed, want, `"../out" was left out`, `"a/../../out" was left out`, "also a file", "folders deep")
	}
	expect(t, zipOf(t, []entry{{"\x95\\\\a", "1"}, {`b\c`, "2"}}), map[string]string{"\x95\\/a": "1", "b/c": "2"})
}

func TestBackslashesInNamesThatClaimToBeFromUnix(t *testing.T) {
	var files []entry
	var headers []zip.FileHeader
	for _, name := range []string{`a.org\d\a.html`, "hp\\\x95\\.html", "\x83\\.html", `d/x\y`, `find?q=\n`} {
		files = append(files, entry{name, "good"})
		headers = append(headers, zip.FileHeader{Name: name, CreatorVersion: madeByUnix << 8})
	}
	want := map[string]string{"a.org/d/a.html": "good", "hp/\x95\\.html": "good", "\x83\\.html": "good", `d/x\y`: "good", `find?q=\n`: "good"}
	expect(t, zipOf(t, nil, headers...), want)
	expect(t, tarOf(t, files), want)
}

func TestLinks(t *testing.T) {
	link := func(kind byte, name, target string) tar.Header {
		return tar.Header{Typeflag: kind, Name: name, Linkname: target}
	}
	expect(t, tarOf(t, []entry{{"d/a", "1"}},
		link(tar.TypeLink, "hard", "./d/a"), link(tar.TypeSymlink, "dir", "d"), link(tar.TypeSymlink, "soft", "dir/a"),
		link(tar.TypeSymlink, "out", "../d/a"), link(tar.TypeSymlink, "abs", "/d/a"), link(tar.TypeSymlink, "loop", "loop"),
		link(tar.TypeFifo, "pipe", ""),
	), map[string]string{"d/a": "1", "hard": "1", "soft": "1"})
	soft := zip.FileHeader{Name: "soft"}
	soft.SetMode(fs.ModeSymlink)
	expect(t, zipOf(t, []entry{{"good", "1"}}, soft), map[string]string{"good": "1", "soft": "1"})
}

func TestCutAnywhere(t *testing.T) {
	for format, packed := range map[string][]byte{"tar": tarOf(t, site), "zip": zipOf(t, site)} {
		last := 0
		for length := map[string]int{"tar": tarBlock, "zip": 4}[format]; length < len(packed); length += 3 {
			got, problems := contents(t, packed[:length])
			for name, content := range got {
				if content != unpacked[name] {
					t.Fatalf("a %s cut at %d passes off %q as %s", format, length, content, name)
				}
			}
			silent := problems == "[]" && len(got) < len(unpacked)
			if len(got) < last || silent {
				t.Fatalf("a %s cut at %d gives %d files and the problems %s", format, length, len(got), problems)
			}
			last = len(got)
		}
		if last != len(unpacked) {
			t.Errorf("a %s without its last bytes gives %d files", format, last)
		}
	}
}

func TestDamagedTarHeaderCostsOneFile(t *testing.T) {
	packed := tarOf(t, site)
	packed[bytes.Index(packed, []byte("site/img/a.gif"))] = 'X'
	want := maps.Clone(unpacked)
	delete(want, "site/img/a.gif")
	expect(t, packed, want, "damaged header at offset 2048")
}

func TestJoinedTars(t *testing.T) {
	expect(t, append(tarOf(t, site[:2]), tarOf(t, site[2:])...), unpacked)
}

func TestUnreadableZipMembers(t *testing.T) {
	packed := zipOf(t, site, zip.FileHeader{Name: "locked", Flags: encryptedFlag}, zip.FileHeader{Name: "lzma", Method: 14})
	expect(t, packed, unpacked, `"locked" is encrypted`, `"lzma" is compressed by method 14`)
}

func TestBombIsRefused(t *testing.T) {
	packed := zipOf(t, nil, zip.FileHeader{Name: "bomb", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	if _, err := Open(bytes.NewReader(packed), int64(len(packed))); !errors.Is(err, errBomb) {
		t.Errorf("got %v", err)
	}
}

type failingDisk struct{ *bytes.Reader }

func (d failingDisk) ReadAt(p []byte, offset int64) (int, error) {
	if offset > 0 {
		return 0, fs.ErrClosed
	}
	return d.Reader.ReadAt(p, offset)
}

func TestFailedReadIsNotDamage(t *testing.T) {
	for _, packed := range [][]byte{tarOf(t, site), zipOf(t, site)} {
		if _, err := Open(failingDisk{bytes.NewReader(packed)}, int64(len(packed))); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSniff(t *testing.T) {
	gzipped := func(content []byte) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, err := w.Write(content)
		check(t, errors.Join(err, w.Close()))
		return out.Bytes()
	}
	for want, files := range map[Kind][][]byte{
		Zip:     {zipOf(t, site), zipOf(t, nil)},
		Tar:     {tarOf(t, site), tarOf(t, []entry{{"PK\x03\x04", ""}})},
		TarGzip: {gzipped(tarOf(t, site))},
		Other:   {[]byte("7z\xbc\xaf\x27\x1c"), []byte("Rar!\x1a\x07\x00"), []byte("BZh91AY&SY"), []byte("\x20\x00-lh5-\x00\x00\x00")},
		None:    {nil, make([]byte, 1024), gzipped([]byte("WARC/1.0")), zipOf(t, []entry{{"[Content_Types].xml", ""}}), []byte("BZh is a word")},
	} {
		for _, content := range files {
			if got := Sniff(bytes.NewReader(content), int64(len(content))); got != want {
				t.Errorf("%.20q is %d, want %d", content, got, want)
			}
		}
	}
}

func fuzzOpen(f *testing.F, seed []byte) {
	f.Add(seed)
	f.Add(seed[:len(seed)*2/3])
	f.Fuzz(func(t *testing.T, packed []byte) {
		b, err := Open(bytes.NewReader(packed), int64(len(packed)))
		if err != nil {
			return
		}
		check(t, fs.WalkDir(b, ".", func(name string, _ fs.DirEntry, err error) error {
			if e, err := b.Locate(name); err == nil && (min(e.Offset, e.Length, e.Size) < 0 || e.Offset+e.Length > int64(len(packed))) {
				t.Errorf("%q lies at %+v in %d bytes", name, e, len(packed))
			}
			if !fs.ValidPath(strings.ToValidUTF8(name, "_")) {
				t.Errorf("bad name %q", name)
			}
			return err
		}))
	})
}

func FuzzZip(f *testing.F) { fuzzOpen(f, zipOf(f, site)) }

func FuzzTar(f *testing.F) {
	fuzzOpen(f, tarOf(f, site[1:3], tar.Header{Typeflag: tar.TypeSymlink, Name: "l", Linkname: "site/empty"}))
}
