package export

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNames(t *testing.T) {
	for _, c := range []struct{ leaf, query, mime, want, kept string }{
		{"", "", htmlType, "index.html", "index.html"},
		{"", "p=2", htmlType, "index-p=2.html", "index.html?p=2"},
		{"", "", "application/rss+xml", "index.xml", "index.html"},
		{"foo", "name=bob", htmlType, "foo-name=bob.html", "foo?name=bob"},
		{"a.HTM", "", htmlType, "a.HTM", "a.HTM"},
		{"view.php", "to=/a/b", htmlType, "view.php-to=_a_b.html", "view.php?to=_a_b"},
		{"s.css", "v=1", cssType, "s.css-v=1.css", "s.css?v=1"},
		{"f.woff", "v=1", "font/woff", "f.woff-v=1.woff", "f.woff?v=1"},
		{"count.cgi", "", "image/gif", "count.cgi.gif", "count.cgi"},
		{"shell.php", "", "application/octet-stream", "shell.php.bin", "shell.php"},
		{"really-a.jpg", "", "image/gif", "really-a.jpg", "really-a.jpg"},
		{"a%20b%3A%2A.gif", "", "image/gif", "a b__.gif", "a b:*.gif"},
		{"con", "", htmlType, "_con.html", "con"},
		{"LPT1.tar.gz", "", "", "_LPT1.tar.gz", "LPT1.tar.gz"},
		{"end.%20", "", "", "end__", "end. "},
		{"%2e%2e", "", "", "__", "__"},
		{"..%2f..%5cx%00", "", "", "_.._.._x_", `.._..\x_`},
		{".htaccess", "", "text/plain", "_.htaccess", ".htaccess"},
		{"%93%FA%8BL.html", "", htmlType, "日記.html", "日記.html"},
		{"e%CC%81.html", "", htmlType, "é.html", "é.html"},
	} {
		p := place{leaf: c.leaf, query: c.query}
		if got := (rules{}).wanted(p, c.mime); got != c.want {
			t.Errorf("%+v is %q", c, got)
		}
		if got := (rules{keep: true, anyCharacter: true}).wanted(p, c.mime); got != c.kept {
			t.Errorf("%+v is kept as %q", c, got)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"..", "%252e%252e", "C:", "nul .x", strings.Repeat("猫", 200), "a." + strings.Repeat("b", 300)} {
		f.Add(seed, "")
		f.Add("a", seed)
	}
	f.Fuzz(func(t *testing.T, leaf, query string) {
		name := rules{}.wanted(place{leaf: leaf, query: query}, "")
		if !filepath.IsLocal(name) || len(name) > 100 || !utf8.ValidString(name) ||
			strings.ContainsAny(name, "/\\<>:\"|?*\x00") || strings.TrimRight(name, ". ") != name {
			t.Errorf("%q is not safe", name)
		}
	})
}

func TestRelative(t *testing.T) {
	for _, c := range [][3]string{{"a", "b", "b"}, {"a/b", "a/c", "c"}, {"a/b/c", "ab/d", "../../ab/d"}, {"a", "a/b", "a/b"}, {"a/b", "a", "../a"}} {
		if got := relative(c[0], c[1]); got != c[2] {
			t.Errorf("from %s to %s is %s", c[0], c[1], got)
		}
	}
}
