package cdxfile

import (
	"errors"
	"strings"
	"testing"

	"revenant/internal/testkit"
)

func read(file string) (string, Skipped, error) {
	var urls []string
	skipped, err := Read(strings.NewReader(file), func(url string) error {
		urls = append(urls, url)
		return nil
	})
	return strings.Join(urls, " "), skipped, err
}

func TestDialects(t *testing.T) {
	const plain = "test,a)/ 20050601000000 http://a.test/ text/html 200\n"
	for name, file := range map[string]string{
		"no legend": plain,
		"gzip":      string(testkit.Gzip([]byte(plain))),
		"resaved":   "\ufeff CDX N b a m s\r\n\r\n" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"old Mac":   " CDX N b a m s\r" + strings.ReplaceAll(plain, "\n", "\r"),
		"wget":      " CDX a b a m\n<http://a.test/> 20050601000000 <http://a.test/> text/html\n",
		"cdxj":      "!meta 0 {}\ntest,a)/ 2005 {\"url\": \"http://a.test/\"}\ntest,a)/p?__wb_method=post 2005 {\"url\": \"http://a.test/p\"}",
		"server":    `{"urlkey": "test,a)/", "url": "http://a.test/"}`,
		"tabs":      " CDX\tN\tb\ta\tm\ts\n" + strings.ReplaceAll(plain, " ", "\t"),
		"header":    "urlkey\ttimestamp\toriginal\tmimetype\tstatuscode\n" + strings.ReplaceAll(plain, " ", "\t") + "\t\t\n",
		"reordered": "URL Timestamp\nhttp://a.test/ 20050601000000\n",
		"commas":    "urlkey,timestamp,original\n\"test,a)/\",20050601000000,http://a.test/\n,,\n",
		"cdxj tabs": "test,a)/\t2005\t{\"url\": \"http://a.test/\"}\ntest,a)/p?__wb_method=post\t2005\t{\"url\": \"http://a.test/p\"}",
		"titled":    "My index\n\ntimestamp\toriginal\n2.00506E+13\thttp://a.test/\n",
		"with dns":  "test,a) 20050601000000 dns:a.test text/dns\n" + plain,
	} {
		if got, skipped, err := read(file); got != "http://a.test/" || skipped.Lines != 0 || err != nil {
			t.Errorf("%s: got %q, %v, %v", name, got, skipped, err)
		}
	}
	if got, skipped, err := read("My index\n" + plain + "test,b)/ 2005 {\"url"); got != "http://a.test/" || skipped != (Skipped{2, 1}) || err != nil {
		t.Errorf("damaged: got %q, %v, %v", got, skipped, err)
	}
	if _, _, err := read("\r\n"); !errors.Is(err, errEmpty) {
		t.Errorf("an empty file: got %v", err)
	}
	if _, _, err := read("<html>\nsome words in a page.\nsee 2 pages.\n"); !errors.Is(err, errNotIndex) {
		t.Errorf("a page: got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(" CDX b a\n2005 a.test\nk 2005 {\"url\":\"http://a\"}\n")
	f.Fuzz(func(t *testing.T, file string) {
		if _, skipped, _ := read(file); (skipped.Lines == 0) != (skipped.First == 0) {
			t.Fatalf("got %+v", skipped)
		}
	})
}
