package trap

import (
	"strings"
	"testing"

	"revenant/index/urlkey"
)

func TestOf(t *testing.T) {
	for path, want := range map[string]Shape{
		"/taro/i-calendar.cgi?200105":  {"/taro/i-calendar.cgi?*", Calendar},
		"/cal.php?go=next":             {"/cal.php?*", Calendar},
		"/calendar/day/2031/05/":       {"/calendar/day/*", Calendar},
		"/d.cgi?year=2031&mode=view":   {"/d.cgi?mode=view&year=*", Calendar},
		"/d.cgi?y=2031&m=5":            {"/d.cgi?m=*&y=*", Calendar},
		"/shop?session=abcdefgh&p=hat": {"/shop?p=hat&session=*", Session},
		"/files/?C=M;O=A":              {"/files?*", Sorting},
		"/files/index.html?N=D":        {"/files/index.html?*", Sorting},
		"/x/a/b/a/b/a/b/c.html":        {"/x/a/*", Nesting},
		"/view.php?id=7":               {"/view.php?id=*", ""},
		"/wiki?title=Cats":             {},
		"/calendar.html":               {},
		"/diary/01/01/01.html":         {},
		"/1/1/1/a.gif":                 {},
		"/":                            {},
	} {
		got := Of(urlkey.Key("http://example.org" + path))
		if got.Pattern = strings.TrimPrefix(got.Pattern, "org,example)"); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}
