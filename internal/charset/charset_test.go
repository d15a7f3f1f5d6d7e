package charset_test

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	htmlcharset "golang.org/x/net/html/charset"

	"revenant/internal/charset"
	"revenant/internal/testkit"
)

const (
	welcome = "これは私のホームページです。ゆっくりしていってください。"
	html    = "text/html"
)

func encode(tb testing.TB, label, text string) []byte {
	tb.Helper()
	e, _ := htmlcharset.Lookup(label)
	raw, err := e.NewEncoder().Bytes([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return raw
}

func meta(label string) string {
	return `<META HTTP-EQUIV="Content-Type" CONTENT="text/html; CHARSET=` + label + `">`
}

func TestDeclarations(t *testing.T) {
	for _, c := range []struct {
		name, contentType, text, want string
		declared                      bool
	}{
		{"header", `text/html; charset="EUC-JP"`, welcome, "euc-jp", true},
		{"x-sjis", html, meta("x-sjis") + welcome, "shift_jis", true},
		{"misspelt", html, meta("ShiftJIS") + "猫", "shift_jis", true},
		{"html5", html, "<meta charset=koi8-r>да", "koi8-r", true},
		{"late meta", html, strings.Repeat("<!-- advert -->", 200) + meta("windows-1251") + "да", "windows-1251", true},
		{"meta after long styles", html, "<html><head><style>" + strings.Repeat("p{margin:0}", 1000) + "</style>" + meta("windows-1250") + "Świeże śliwki", "windows-1250", true},
		{"meta after a script with markup", html, "<SCRIPT>" + strings.Repeat("w('<p></p>');", 4000) + "</SCRIPT>" + meta("windows-1250") + "Świeże", "windows-1250", true},
		{"meta in a script", html, "<script>w('" + meta("koi8-r") + "')</script>café", "windows-1252", false},
		{"meta after an unclosed title", html, "<title>a" + meta("koi8-r") + "да", "koi8-r", true},
		{"meta deep in the body", html, strings.Repeat("<p>text", 2000) + meta("koi8-r") + "café", "windows-1252", false},
		{"commented meta", html, "<!--" + meta("koi8-r") + "-->café", "windows-1252", false},
		{"meta in plain text", "text/plain", meta("koi8-r") + "café", "windows-1252", false},
		{"xml", "application/rss+xml", `<?xml version="1.0" encoding="EUC-JP"?><a>猫</a>`, "euc-jp", true},
		{"css", "text/css", `@charset "Shift_JIS"; p:after{content:"表"}`, "shift_jis", true},
		{"mark beats header", "text/css; charset=utf-8", "\ufeffp{content:'é'}", "utf-16le", true},
		{"UTF-16 without a mark", html, "<p>é", "utf-16be", false},
		{"false UTF-16", "text/html; charset=utf-16", "<p>é", "utf-8", false},
		{"ASCII keeps its label", "text/html; charset=utf-8", "<p>plain", "utf-8", true},
		{"server's Latin-1, author's label", "text/html; charset=iso-8859-1", meta("Shift_JIS") + "猫", "shift_jis", true},
		{"server's Latin-1 alone", "text/html; charset=iso-8859-1", welcome, "shift_jis", false},
		{"true Latin-1", "text/html; charset=iso-8859-1", "Grüße", "windows-1252", true},
		{"false UTF-8", "text/html; charset=utf-8", welcome, "shift_jis", false},
		{"false UTF-8, Western", html, meta("utf-8") + "un café", "windows-1252", false},
		{"false Shift_JIS", html, meta("Shift_JIS") + welcome, "euc-jp", false},
		{"false EUC-JP", html, meta("euc-jp") + welcome, "shift_jis", false},
		{"false ISO-2022-JP", html, meta("iso-2022-jp") + welcome, "shift_jis", false},
		{"converted to UTF-8", html, meta("Shift_JIS") + welcome, "utf-8", false},
		{"ISO-2022-JP passes as UTF-8", "text/html; charset=utf-8", welcome, "iso-2022-jp", false},
		{"half-width katakana", html, meta("Shift_JIS") + "ｹｰﾀｲ ｻｲﾄﾍ ﾖｳｺｿ", "shift_jis", true},
		{"ASCII head", html, strings.Repeat("<br>", 10000) + welcome, "shift_jis", false},
	} {
		got := charset.Detect(encode(t, c.want, c.text), c.contentType)
		if got.Label != c.want || got.Declared != c.declared || got.Unknown {
			t.Errorf("%s: got %s, declared %v; want %s, %v", c.name, got.Label, got.Declared, c.want, c.declared)
		}
	}
}

func TestUndeclaredTextReadsRight(t *testing.T) {
	japanese := []string{welcome, "日記", "写真", "ようこそ", "リンク集", "工事中", "掲示板", "表示", "Taroの部屋",
		"東京都立大学理学部物理学科同窓会名簿、平成十年度卒業生一覧"}
	for label, texts := range map[string][]string{
		"shift_jis": japanese, "euc-jp": japanese, "iso-2022-jp": japanese, "utf-8": japanese,
		"windows-1252": {
			"café", "© 1999", "“I’m here,” she said. “It’s Bob’s, isn’t it?” – we’ll see… “Don’t.”",
			"Größe und Maße für Übergrößen, schöne Grüße aus München und Köln", "INFORMAÇÃO e comunicação",
			"»» next ««", "°º¤ø,¸¸,ø¤º°`°º¤ø,¸¸,ø¤º° Welcome", "¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤", "¡¡Hola!! ¿Qué tal?", "Škoda",
			"L'été dernier, nous sommes allés à la mer où les élèves ont mangé des crêpes et bu du café très sucré.",
		},
		"windows-1251": {"Добро пожаловать на мою домашнюю страницу, здесь вы найдете много интересного о нашем городе"},
		"koi8-r":       {"Добро пожаловать на мою домашнюю страницу, здесь вы найдете много интересного о нашем городе"},
		"euc-kr":       {"안녕하세요. 제 홈페이지에 오신 것을 환영합니다. 이곳에는 여러 가지 사진과 일기가 있습니다."},
		"gb18030":      {"欢迎来到我的个人主页，这里有我的一些照片和文章，希望大家能够喜欢，有时间请给我留言。"},
		"big5":         {"歡迎來到我的個人網頁，這裡有我的一些照片和文章，希望大家能夠喜歡，有時間請給我留言。"},
	} {
		for _, text := range texts {
			page := "<html><body><p>" + text + "</p></body></html>"
			if got := charset.Detect(encode(t, label, page), html); got.Label != label {
				t.Errorf("%q in %s: got %s", text, label, got.Label)
			}
		}
	}
}

func TestUTF8SurvivesDamage(t *testing.T) {
	long := strings.Repeat(welcome, 100)
	for name, text := range map[string]string{"cut": long[:len(long)-1], "stray byte": welcome + " \xa9 1999"} {
		if got := charset.Detect([]byte(text), html); got.Label != "utf-8" {
			t.Errorf("%s: got %s", name, got.Label)
		}
	}
}

func TestASCIIIsUnknown(t *testing.T) {
	if got := charset.Detect([]byte("<p>plain"), html); !got.Unknown || got.Label == "utf-8" {
		t.Errorf("got %+v", got)
	}
}

func TestRealPageWithoutItsLabel(t *testing.T) {
	page, err := os.ReadFile(testkit.Sample(t, "public/wpull/videogame_top.htm"))
	if err != nil {
		t.Fatal(err)
	}
	if got := charset.Detect(page, "text/plain"); got.Label != "shift_jis" || got.Declared {
		t.Errorf("got %+v", got)
	}
}

func TestName(t *testing.T) {
	japanese := []string{"写真.html", "日記2.html", "img/表紙.jpg", "ねこ.gif", "my写真s.html"}
	for label, names := range map[string][]string{
		"shift_jis": japanese, "euc-jp": japanese, "utf-8": japanese,
		"windows-1252": {"café.html", "résumé.doc", "Größe", "Bob’s.txt"},
	} {
		for _, name := range names {
			if got := charset.DecodeName(string(encode(t, label, name))); got != name {
				t.Errorf("%s in %s: got %s", name, label, got)
			}
		}
	}
}

func FuzzDetect(f *testing.F) {
	f.Add(encode(f, "euc-jp", meta("x-sjis")+welcome), html)
	f.Add([]byte("<?xml encoding='\xe9"), "text/xml;charset=")
	f.Fuzz(func(t *testing.T, head []byte, contentType string) {
		if got := charset.Detect(head, contentType); got.Label == "" || got.Encoding == nil {
			t.Fatalf("got %+v", got)
		}
		if name := charset.DecodeName(string(head)); !utf8.ValidString(name) {
			t.Fatalf("name %q", name)
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	body := strings.Repeat("<p>"+welcome+"</p>", 150)
	for name, page := range map[string][]byte{
		"ascii":      []byte(strings.Repeat("<p>Welcome to my page</p>", 440)),
		"utf-8":      []byte(body),
		"declared":   encode(b, "shift_jis", meta("Shift_JIS")+body),
		"undeclared": encode(b, "euc-jp", body),
		"detector":   encode(b, "windows-1252", strings.Repeat("<p>Un café très sucré</p>", 440)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				charset.Detect(page, html)
			}
		})
	}
}
