package words

import (
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for source, want := range map[string]string{
		"Hello, WORLD 42!":           "hello world 42",
		"Café cafe\u0301 Größe ŁÓDŹ": "cafe cafe grosse lodz",
		"ＡＢＣ１２３":                     "abc123",
		"晴れ、猫。":                      "晴 れ 晴れ 猫",
		"ｹﾞｰﾑ":                       "ゲ ー ゲー ム ーム",
		"ハ\u309aン":                   "パ ン パン",
		"iPod用の":                     "ipod 用 の 用の",
		"人々 ㈱":                       "人 々 人々 株 々 株",
		"\u2f47 ﬁle":                 "日 file",
		"掲 示 板\n日 東京 都":              "掲 示 掲示 板 示板 日 東 日 東 京 東京 都 京 都",
		"山田・太\n郎、한 국어":               "山 田 山田 太 田 太 郎 한 국 어 국어",
		"한국":                         "한 국 한국",
		"Taro's don't O’Shea":        "taro don t o shea",
		"C++ c# Ｃ＋＋ 1++ a+b ab#":     "c++ c# c++ 1 a b ab",
		"Java™ soft\u00adware":       "java software",
		"snake_case e-mail":          "snake case e mail",
		"Привет ΟΔΌΣ":                "привет οδοσ",
		"a\xffb":                     "a b",
		strings.Repeat("x", 500):     strings.Repeat("x", maxWord),
	} {
		if got := strings.Join(slices.Collect(Split(source).Terms), " "); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestUnitsPointIntoTheSource(t *testing.T) {
	text := Split("«Élan» ｶﾞﾑ")
	var got []string
	for _, unit := range text.Units {
		got = append(got, text.Source[unit.Start:unit.End])
	}
	if want := []string{"Élan", "ｶﾞ", "ﾑ"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestForms(t *testing.T) {
	related := func(pair string) (forward, back bool) {
		a, b, _ := strings.Cut(pair, "/")
		return slices.Contains(Forms(a), b), slices.Contains(Forms(b), a)
	}
	for _, pair := range strings.Fields(`cat/cats box/boxes city/cities movie/movies day/days horse/horses bus/buses
		class/classes church/churches cache/caches potato/potatoes photo/photos child/children knife/knives cd/cds mp3/mp3s`) {
		if forward, back := related(pair); !forward || !back {
			t.Errorf("%s should match both ways", pair)
		}
	}
	for _, pair := range strings.Fields("new/news to/toes us/uses julie/july car/cares a/as hi/his pas/pass") {
		if forward, back := related(pair); forward || back {
			t.Errorf("%s should not match", pair)
		}
	}
}
