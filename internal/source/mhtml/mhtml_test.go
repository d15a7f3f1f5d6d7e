package mhtml

import (
	"io"
	"strings"
	"testing"
	"time"
)

const page = "Content-Type: multipart/related; boundary=b\r\n\r\n" +
	"--b\r\nContent-Type: text/html\r\nContent-Location: http://example.org/\r\n\r\n<link href=\"cid:css-1\">\r\n" +
	"--b\r\nContent-Type: text/css\r\nContent-Location: cid:css-1\r\n\r\np{}\r\n--b--"

func convert(text string) (string, error) {
	var out strings.Builder
	err := Convert(&out, io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), time.Now(), "http://page.test/")
	return out.String(), err
}

func TestAPartWithoutURLGetsOneThatItsLinkLeadsTo(t *testing.T) {
	got, err := convert(page)
	if err != nil || strings.Count(got, "http://example.org/saved-part-") != 2 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPageThatIsCutShortIsAnError(t *testing.T) {
	for end := range len(page) {
		if _, err := convert(page[:end]); err == nil && end > strings.Index(page, "--b") {
			t.Errorf("no error for the first %d bytes", end)
		}
	}
}

func TestMailIsNoSavedPage(t *testing.T) {
	if !Sniff(strings.NewReader(page), "a.mht") {
		t.Error("a page was not recognised")
	}
	if Sniff(strings.NewReader("To: ann@example.org\r\n"+page), "a.mht") || Sniff(strings.NewReader(page), "a.eml") {
		t.Error("mail was taken for a page")
	}
}
