package wayback

import "testing"

func TestParsePasted(t *testing.T) {
	const machine = "https://web.archive.org/web/"
	for typed, want := range map[string]Address{
		machine + "20091027120000id_/http://a.test/?q=1/2009/": {machine, "20091027120000", "id_", "http://a.test/?q=1/2009/"},
		" " + machine + "2009/a.test/kim ":                     {machine, "2009", "", "a.test/kim"},
		machine + "*/a.test/*":                                 {machine, "", "*", "a.test/*"},
		"localhost:8080/web/https://a.test/":                   {"localhost:8080/web/", "", "", "https://a.test/"},
		"http://b.test/2001/crawl/2009*/http:/a.test/":         {"http://b.test/2001/crawl/", "2009", "*", "http:/a.test/"},
		"http://a.test/web/2009/photos.html":                   {},
		"http://a.test/20091027120000/photo.jpg":               {},
		"http://a.test/go?to=/web/2009/http://b.test/":         {},
	} {
		if got, ok := ParsePasted(typed); got != want || ok != (want != Address{}) {
			t.Errorf("%q: got %+v, %v", typed, got, ok)
		}
	}
}

func TestParseMemento(t *testing.T) {
	for address, want := range map[string]Address{
		"http://b.test/2001/20091027120000im_/a.test/x.gif": {"http://b.test/2001/", "20091027120000", "im_", "a.test/x.gif"},
		"http://b.test/web/20091027120000/":                 {"http://b.test/web/", "20091027120000", "", ""},
		"http://b.test/web/2009/http://a.test/":             {},
		"http://b.test/web/20091027120000*/http://a.test/":  {},
	} {
		if got, ok := ParseMemento(address); got != want || ok != (want != Address{}) {
			t.Errorf("%q: got %+v, %v", address, got, ok)
		}
	}
}
