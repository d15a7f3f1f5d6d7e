package links_test

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"revenant/internal/links"
)

// A repeater reads text over and over, left times.
type repeater struct {
	text         string
	left, offset int
}

func (r *repeater) Read(p []byte) (n int, err error) {
	for n < len(p) && r.left > 0 {
		copied := copy(p[n:], r.text[r.offset:])
		if n, r.offset = n+copied, r.offset+copied; r.offset == len(r.text) {
			r.left, r.offset = r.left-1, 0
		}
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// A gauge sits on both sides of a walk, and notes the most that was read but not yet written.
type gauge struct {
	src        io.Reader
	held, most int
}

func (g *gauge) Read(p []byte) (int, error) {
	n, err := g.src.Read(p)
	g.held += n
	g.most = max(g.most, g.held)
	return n, err
}

func (g *gauge) Write(p []byte) (int, error) {
	g.held -= len(p)
	return len(p), nil
}

func TestGiantTokensStream(t *testing.T) {
	const size = 12 << 20
	for name, parts := range map[string][3]string{
		"text":             {"", "words ", "<img src=last>"},
		"comment":          {"<!--", "- ", "--><img src=last>"},
		"data in a script": {"<script type=text/template>", "a=b<c;", "</script><img src=last>"},
		"style URL":        {"<style>p{a:url(", "x", ");b:url(last)}</style>"},
		"quoted value":     {`<img src="data:`, "<a href=no>", `" lowsrc=last>`},
		"bare value":       {`<img alt=`, "x", ` src=last>`},
		"attribute name":   {`<img `, "x", ` src=last>`},
		"many attributes":  {`<img `, "a=b ", ` src=last>`},
		"spaces in a tag":  {`<img `, " ", ` src=last>`},
		"tag name":         {`<i`, "i", `><img src=last>`},
	} {
		t.Run(name, func(t *testing.T) {
			middle := strings.Repeat(parts[1], 1024)
			g := &gauge{src: io.MultiReader(strings.NewReader(parts[0]), &repeater{text: middle, left: size / len(middle)}, strings.NewReader(parts[2]))}
			var found []string
			walker := links.Walker{Base: base, Visit: func(l links.Link) (string, bool) {
				found = append(found, l.Raw)
				return "", false
			}}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if err := walker.HTML(g, g); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			if len(found) != 1 || found[0] != "last" || g.held != 0 {
				t.Errorf("found %.20q, and %d bytes were lost", found, g.held)
			}
			if allocated := after.TotalAlloc - before.TotalAlloc; g.most > 1<<20 || allocated > size/2 {
				t.Errorf("held %d bytes and allocated %d", g.most, allocated)
			}
		})
	}
}
