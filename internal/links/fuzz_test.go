package links_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"revenant/internal/links"
)

var fuzzedLabels = []string{"utf-8", "shift_jis", "iso-2022-jp", "utf-16le", "windows-1252"}

// fuzzWalker checks that an identity mapping returns its input, and that how the input is cut
// into reads makes no difference.
func fuzzWalker(f *testing.F, m method) {
	for _, e := range examples(f) {
		for i, label := range fuzzedLabels {
			f.Add(encode(f, label, e.text), uint8(i))
		}
	}
	f.Add(`<a onclick="top.a[0].location.href=import(x)"><script>if(a)location='/'</script>`, uint8(0))
	withCode := func(w links.Walker, dst io.Writer, src io.Reader) error {
		w.Hooks = func() bool { return true }
		return m(w, dst, src)
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		label := fuzzedLabels[int(choice)%len(fuzzedLabels)]
		if output, _ := walk(t, m, label, strings.NewReader(text), identity); output != text {
			t.Fatalf("the identity gave %q", output)
		}
		whole, _ := walk(t, withCode, label, strings.NewReader(text), absolute)
		if cut, _ := walk(t, withCode, label, iotest.OneByteReader(strings.NewReader(text)), absolute); cut != whole {
			t.Fatalf("read whole: %q\nbyte by byte: %q", whole, cut)
		}
	})
}

func FuzzHTML(f *testing.F)   { fuzzWalker(f, links.Walker.HTML) }
func FuzzXML(f *testing.F)    { fuzzWalker(f, links.Walker.XML) }
func FuzzCSS(f *testing.F)    { fuzzWalker(f, links.Walker.CSS) }
func FuzzScript(f *testing.F) { fuzzWalker(f, links.Walker.Script) }
