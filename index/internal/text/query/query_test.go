package query

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"revenant/index/internal/text/words"
	"revenant/index/urlkey"
	"revenant/internal/period"
)

func TestMatches(t *testing.T) {
	title := words.Split("Taro's Café")
	body := words.Split("Red kites fly over the city. Send e-mail about C++! 今日は晴れ、猫。東京と京都へ行った。ｹﾞｰﾑ")
	for want, queries := range map[bool][]string{
		true: {
			"kite", "CITIES red", `"red kite"`, "“red kites”", `"red kites`, `kites" red`, "ｒｅｄ　ｋｉｔｅｓ", "kit*", `"red ki*"`,
			"red -blue", `red -"kites red"`, "blue OR red", "red OR blue city", "blue | green OR fly", "OR red OR", "red AND city",
			"title:cafe", "TITLE: taro", `title:"taro's cafe"`, "red -title:red", "e-mail", "city,red", "about: red", "c++", "red - city",
			"猫", "晴れ", "京都", "東京と京都", "猫、今日", "ゲーム", "猫 -東京都", "猫　－犬", "晴*", `"晴れ 猫"`,
		},
		false: {
			"blue", "red blue", `"kites red"`, "kit", "red -city", `red -"the city"`, "blue OR green", "red or blue", "title:red",
			"mail-e", "c#", "東京都", "れ猫", "猫 -京都へ", `"cafe red"`, "猫　－晴れ", "ｔｉｔｌｅ：red",
		},
	} {
		for _, typed := range queries {
			if q := Parse(typed); q.Empty() || q.Matches(nil, title, body) != want {
				t.Errorf("%s: want %v", typed, want)
			}
		}
	}
}

func TestNeedsText(t *testing.T) {
	for typed, want := range map[string]bool{
		"a b": false, "猫": false, "京都": false, `"one"`: false, "a* -b": false,
		"東京都": true, `"a b"`: true, `a -"b c"`: true, "e-mail": true,
	} {
		if Parse(typed).NeedsText() != want {
			t.Errorf("%s: want %v", typed, want)
		}
	}
}

func TestSites(t *testing.T) {
	for _, c := range []struct {
		typed, url string
		want       bool
	}{
		{"site:example.org", "https://www.example.org/a", true},
		{"site:example.org", "http://example.org.uk/", false},
		{"site:example.org", "http://sub.example.org/", false},
		{"site:*.example.org", "http://sub.example.org/", true},
		{"site:jp", "http://sky.geocities.jp/a", true},
		{"site:http://example.org/taro", "http://example.org/taro/a.html", true},
		{"site:example.org/taro", "http://example.org/taro2/", false},
		{"site:example.org/taro*", "http://example.org/taro2/", true},
		{"site:geocities.com/Tokyo", "http://uk.geocities.com/tokyo/1234/", true},
		{"site:a.test OR site:b.test", "http://b.test/", true},
		{"site:a.test site:a.test/new", "http://a.test/old/1", false},
		{"site:a.test site:a.test/new", "http://a.test/new/1", true},
		{"site:a.test/new site:a.test", "http://a.test/old/1", false},
		{"site:a.test/new site:a.test", "http://a.test/new/1", true},
		{"site:a.test/new site:a.test/old site:a.test", "http://a.test/old/1", true},
		{"site:a.test site:b.test", "http://b.test/", true},
		{"site:a.test site:b.test site:a.test/~kim/", "http://b.test/", false},
		{"site:a.test site:*.a.test", "http://sub.a.test/", false},
		{"site:a.test OR site:a.test/new", "http://a.test/old/1", true},
		{"site:a.test/new OR site:a.test", "http://a.test/old/1", true},
		{"site:a.test -site:a.test/old", "http://a.test/old/1", false},
	} {
		if got := Parse(c.typed).Sites.Keeps(func(s urlkey.Span) bool { return s.Contains(urlkey.Key(c.url)) }); got != c.want {
			t.Errorf("%s on %s: got %v", c.typed, c.url, got)
		}
	}
}

func TestFilters(t *testing.T) {
	q := Parse(`type:.GIF -filetype:pdf collection:"Old Mail" from:2001-03 to:２００２`)
	if !slices.Equal(q.Types.Only, []string{"gif"}) || !slices.Equal(q.Types.Not, []string{"pdf"}) ||
		!slices.Equal(q.Collections.Only, []string{"Old Mail"}) || len(q.Required)+len(q.Hints) > 0 {
		t.Errorf("got %+v", q)
	}
	if got := period.Timestamp(q.Period.Start) + " " + period.Timestamp(q.Period.End); got != "20010301000000 20030101000000" {
		t.Errorf("got %s", got)
	}
}

func TestHints(t *testing.T) {
	for typed, want := range map[string]string{
		`"`: "Type a word", "*": "Type a word", ":::": "Type a word", "cat -from:2001": "cannot be left out", "OR": "between two words", "cat site:": "nothing follows",
		"cat from:2001-13": "from:2001-13 was ignored", "from:2005 to:2001": "after the to:", strings.Repeat("cat ", 999): "is long",
		"from:ada": "use sender:", "to:ada@example.org": "use recipient:", "from:007@example.org": "use sender:", "to:2001-13": "write a date",
	} {
		if got := Parse(typed).Hints.String(); !strings.Contains(got, want) {
			t.Errorf("%.20s: got %q, want %q", typed, got, want)
		}
	}
}

func highlighted(fragments []Fragment) string {
	var b strings.Builder
	for _, f := range fragments {
		if f.Match {
			f.Text = "[" + f.Text + "]"
		}
		b.WriteString(f.Text)
	}
	return b.String()
}

func TestSnippet(t *testing.T) {
	filler := strings.Repeat("filler ", 100)
	for _, c := range []struct{ typed, text, want string }{
		{"cafe kite", "A Café\nwith kites.", "A [Café] with [kites]."},
		{"京都 都へ", "東京と京都へ行った", "東京と[京都へ]行った"},
		{`"red kite"`, "red, a red kite", "red, a [red kite]"},
		{"absent", "Just the start.", "Just the start."},
		{"red kite", "red " + filler + "red big kite " + filler,
			"… " + filler[:70] + "[red] big [kite] " + filler[:26*7] + "…"},
	} {
		if got := highlighted(Parse(c.typed).Snippet(words.Split(c.text))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.typed, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`"a b"* -c OR title:猫`, "site:*.jp/% from:2001 type:", "ｹﾞ㍉＋＋'s －“", "OR | \xff"} {
		f.Add(seed, strings.Repeat("a b c 猫 ㍉ ", 30))
	}
	f.Fuzz(func(t *testing.T, typed, source string) {
		q := Parse(typed)
		if q.Empty() && len(q.Hints) == 0 && strings.TrimSpace(typed) != "" {
			t.Fatal("neither a query nor a hint")
		}
		text := words.Split(strings.ToValidUTF8(source+" "+typed, " "))
		if snippet := highlighted(q.Snippet(text)); !utf8.ValidString(snippet) {
			t.Fatalf("snippet %q", snippet)
		}
		// The index must never rule out a text that holds a phrase.
		terms := slices.Collect(text.Terms)
		for _, p := range q.Phrases() {
			for _, term := range p.Terms {
				if p.OccursIn(text) && !slices.ContainsFunc(terms, term.matches) {
					t.Fatalf("%v is not among the terms", term)
				}
			}
		}
	})
}
