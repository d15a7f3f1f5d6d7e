package links_test

import (
	"io"
	"strings"
	"testing"

	"revenant/internal/charset"
	"revenant/internal/links"
)

var hooking = links.Walker{Base: base, Hooks: func() bool { return true }}

// Each case is a script as it becomes. The text between « and » is what is inserted.
func TestHooks(t *testing.T) {
	for _, want := range []string{
		`«H.see(»location«)».host; f(«H.see(»location«)», a ? «H.see(»location«)» : b); x = {«location:H.see(»location«)», a: «H.see(»location«)»}`,
		`if (a) «H.variable(»location«,v=>location=v).href» = b; else c && («H.variable(»location«,v=>location=v).href» += d)`,
		`«H.at(»a.b[0](c, d)«)».location.href = 1; «H.at(»window«)»["location"]; «H.at(»«H.at(»a«)».location.b«)».location`,
		`if (a) «H.at(»(b || c)«)».location = d; return« H.at(»(a)«)».location`,
		`«H.at(»a?.b«)?».location; «H.at(»a«)»?.location; «H.at(»new A(b)«)».location; new a.location.B`,
		`const {history, location} = «H.at(»window«)»; let {location: {href}} = «H.at(»a.b«)», {location: c} = f()`,
		`«H.at(»parent«)».postMessage(1, "*"); «H.see(»postMessage«)»(2); function postMessage(m) {}`,
		`«H.importer((u,o)=>»import«(u,o))»(a); eval(«H.code(»a + b«)», c); eval(); «H.at(»a«)».eval(b); (0, «H.see(»eval«)»)(a); (eval)(a); (a, eval) => 1; a.import(b); «H.restore(»import.meta.url«)»`,
		"`a ${«H.see(»location«)».host} location ${`${«H.at(»a«)».location}`}`",
		`var location = 1, a, location; let [location] = b; for (const {location} of c); for (location in d); location++`,
		`function f(a, location = 1, {location}, ...location) {} (location) => 1; location => 2; try {} catch (location) {}`,
		`({location} = f()); [a, location] = b; x = {location: 1, location() {}, get location() {}, class: 1, import(a) {}, eval(a) {}}`,
		`class A extends B { location = 1; static location; location() { super.location } import(a) {} }`,
		`import location, {location, a as location} from "a"; export {location}; location: for (;;) break location`,
		`x = function () {}(a).location; y = function () {} / «H.at(»a«)».location / 2; function f() {} /location/.test(a)`,
		`a = "location", b = /[/]location/, c = d / «H.see(»location«)».port / 2 // location`,
		"var a = 1\nb, «H.variable(»location«,v=>location=v).href» = c",
		`switch (a) { case 1: { «H.variable(»location«,v=>location=v).href» = b } } c ? d : {«location:H.see(»location«)»}`,
		"<!-- it's old\nmonths = [" + strings.Repeat("08, 010, ", 20) + "]; «H.at(»top«)».location = a\n--> location",
		"broken = 'no end\n)) @ «H.at(»top«)».location = a",
		"caf\xe9 = '\xe9'; «H.at(»caf\xe9«)».location",
	} {
		var text strings.Builder
		for part := range strings.SplitSeq(want, "«") {
			_, kept, _ := strings.Cut(part, "»")
			if !strings.Contains(part, "»") {
				kept = part
			}
			text.WriteString(kept)
		}
		want = strings.NewReplacer("«", "", "»", "", "H.", "__revenant.").Replace(want)
		var got strings.Builder
		if err := hooking.Script(&got, strings.NewReader(text.String())); err != nil || got.String() != want {
			t.Errorf("got  %s (%v)\nwant %s", got.String(), err, want)
		}
	}
}

func TestHooksKeepTheCharset(t *testing.T) {
	for _, label := range []string{"shift_jis", "iso-2022-jp", "utf-16le"} {
		text, want := encode(t, label, `a = "表"; 窓.location`), encode(t, label, `a = "表"; __revenant.at(窓).location`)
		walker := hooking
		walker.Charset = charset.Detect([]byte(text), "text/javascript; charset="+label)
		var got strings.Builder
		if err := walker.Script(&got, strings.NewReader(text)); err != nil || got.String() != want {
			t.Errorf("%s: got %q (%v), want %q", label, got.String(), err, want)
		}
	}
}

func TestGiantScriptIsNotHeldWhole(t *testing.T) {
	line := `"` + strings.Repeat("x", 1<<16) + `";`
	g := &gauge{src: &repeater{text: line, left: 40 << 20 / len(line)}}
	if err := hooking.Script(g, g); err != nil || g.held != 0 || g.most > 16<<20 {
		t.Errorf("held %d bytes and lost %d (%v)", g.most, g.held, err)
	}
}

// BenchmarkScript rewrites 2 MB of minified code, in which a location is used every 600 bytes.
func BenchmarkScript(b *testing.B) {
	const code = `function n(e,t){for(var r=0;r<t.length;r++){var o=t[r];o.enumerable=o.enumerable||!1,"value"in o&&(o.writable=!0),` +
		`Object.defineProperty(e,o.key,{a:/^[a-z]+$/.test(o)?r/2:"some text"})}}`
	unit := strings.Repeat(code, 3) + `n(window.location.href,location);`
	text := strings.Repeat(unit, 2_000_000/len(unit))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if err := hooking.Script(io.Discard, strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
