package main

import "testing"

func TestPastedURL(t *testing.T) {
	for typed, want := range map[string]string{
		"https://web.archive.org/web/20040601120000if_/http://a.example/b": "http://a.example/b",
		"web.archive.org/web/*/a.example/*":                                "a.example/*",
		"localhost:8080/web/2004*/https://a.example/":                      "https://a.example/",
		"/web/http://a.example/":                                           "http://a.example/",
		"http://a.example/web/2004/photos.html":                            "http://a.example/web/2004/photos.html",
		"http://a.example/go?to=/web/http://b.example/":                    "http://a.example/go?to=/web/http://b.example/",
	} {
		if got := pastedURL(" " + typed + "\n"); got != want {
			t.Errorf("%s gave %s, want %s", typed, got, want)
		}
	}
}
