package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkSettle weighs a small site whose every page links to its own address and to another's.
func BenchmarkSettle(b *testing.B) {
	dir := b.TempDir()
	text := strings.Repeat(`<p><font size=2>`+strings.Repeat("lorem ", 30)+`</font><a href="p1.html">x</a><img src="a.gif">`, 20)
	for i := range sampledPages {
		page := anchors(kim, "p1.html", "p2.html", "p3.html", fmt.Sprintf("p%d.html", i)) + text +
			anchors(fmt.Sprintf("http://friend%d.example.net/", i), "a/b.html")
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("p%d.html", i)), []byte(page), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		for find := range Survey(b.Context(), dir, Options{}) {
			if got := find.Site.Settle(b.Context(), Placement{}).URL; got != kim {
				b.Fatalf("the site became %s", got)
			}
		}
	}
}
