package export

import (
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
	"revenant/internal/testkit/served"
)

func TestAPageThatAnAliasPutsInTheSiteIsExported(t *testing.T) {
	t.Parallel()
	a := served.Archive(t,
		testkit.Record{URL: kim, Body: `<a href="cv.html">mine</a> <a href="http://other.example/">theirs</a> <a href="away">moved</a>`},
		moved(kim+"away", "http://other.example/"),
		testkit.Record{URL: "http://work.example/staff/kim.html", Body: "Kim's career"},
		testkit.Record{URL: "http://other.example/", Body: "someone else's page"})
	check(a.SetAlias(index.Alias{From: kim + "cv.html", To: "http://work.example/staff/kim.html"}))(t)

	files := filesIn(t, exported(t, a, Options{URL: kim, Format: Site}))
	const name = "_external/work.example/staff/kim.html"
	if !strings.Contains(files[name], "Kim's career") || !strings.Contains(files["index.html"], `href="`+name+`"`) {
		t.Errorf("the link does not lead to the page: %q", files)
	}
	for name, content := range files {
		if strings.Contains(content, "someone else") {
			t.Errorf("%s was exported, though only a link and a redirect lead to it", name)
		}
	}
}
