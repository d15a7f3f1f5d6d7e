package jobs

import (
	"testing"
)

func TestPastedURL(t *testing.T) {
	for typed, want := range map[string]string{
		"https://web.archive.org/web/20040601120000if_/http://a.example/b": "http://a.example/b",
		"web.archive.org/web/*/a.example/*":                                "a.example/*",
		"localhost:8080/web/2004*/https://a.example/":                      "https://a.example/",
		"/web/http://a.example/":                                           "http://a.example/",
		"http://a.example/web/2004/photos.html":                            "http://a.example/web/2004/photos.html",
		"http://a.example/go?to=/web/http://b.example/":                    "http://a.example/go?to=/web/http://b.example/",
	} {
		if got := PastedURL(" " + typed + "\n"); got != want {
			t.Errorf("%s gave %s, want %s", typed, got, want)
		}
	}
}

func TestRuleURL(t *testing.T) {
	const refused = ""
	for typed, want := range map[string]string{
		"a.example/b/*": "http://a.example/b/", "intranet:80/a": "http://intranet:80/a", "http://intranet/": "http://intranet/",
		"[::1]/a": "http://[::1]/a", "mailto:kim@a.example": "mailto:kim@a.example",
		"urn:thumbnail:http://a.example/": "urn:thumbnail:http://a.example/",
		"word":                            refused, "sender:ann": refused, "*.a.example": refused, "a.example/b*": refused,
		"two words.example": refused, "a-example.localhost:8080/": refused,
	} {
		if got, err := ruleURL(typed); got != want || (err != nil) != (want == refused) {
			t.Errorf("%s gave %q, %v; want %q", typed, got, err, want)
		}
	}
}
