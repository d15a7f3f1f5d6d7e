package urlkey_test

import (
	"fmt"

	"revenant/index/urlkey"
)

func Example() {
	fmt.Println(urlkey.Key("http://www.Example.org/A/?b&a"))
	fmt.Println(urlkey.Key("https://example.org:443/a?a&b#top"))
	// Output:
	// org,example)/a?a&b
	// org,example)/a?a&b
}

// A query for a directory becomes ranges of keys, which a sorted index can seek to.
func ExampleSpans() {
	spans := urlkey.Spans("example.org/taro/", urlkey.Prefix)
	for _, url := range []string{"example.org/taro/diary.html", "example.org/taro2/"} {
		matches := false
		for _, span := range spans {
			matches = matches || span.Contains(urlkey.Key(url))
		}
		fmt.Println(url, matches)
	}
	// Output:
	// example.org/taro/diary.html true
	// example.org/taro2/ false
}

func ExampleVariants() {
	for _, variant := range urlkey.Variants("http://example.org/style.css?v=2") {
		fmt.Println(variant.URL, variant.Reason)
	}
	// Output: http://example.org/style.css query
}

func ExampleResolve() {
	fmt.Println(urlkey.Resolve("http://example.org/taro/diary/", `..\images\100%.gif`))
	// Output: http://example.org/taro/images/100%.gif
}
