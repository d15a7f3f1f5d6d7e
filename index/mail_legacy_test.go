package index_test

import (
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/internal/mail/mailformat"
	"revenant/internal/testkit"
)

// legacyMessage is the one record that mailbagit 0.3 writes: what Python's web server answered.
func legacyMessage(body string) testkit.Record {
	head := "HTTP/1.0 200 OK\r\nServer: SimpleHTTP/0.6 Python/3.9.12\r\nContent-type: text/html\r\n" +
		"Last-Modified: Tue, 07 Jun 2022 12:00:00 GMT\r\n\r\n"
	return testkit.Record{URL: mailformat.LegacyURI, Date: "2022-06-07", Block: head + body}
}

func expectAllPrivate(t *testing.T, a *index.Archive, captures int64) {
	t.Helper()
	if status := a.Status(); status.Captures != captures || status.Private != captures {
		t.Errorf("%d of %d captures are private, not all of %d", status.Private, status.Captures, captures)
	}
}

func TestLegacyWARCsArePrivateMail(t *testing.T) {
	const logo = "http://example.org/logo.gif"
	a := newArchive(t)
	report := addWith(t, a, index.AddOptions{},
		warcOf(t, "1.warc.gz", legacyMessage("<p>capstan")),
		warcOf(t, "2.warc.gz", legacyMessage("<p>capstan")),
		warcOf(t, "joined.warc.gz", legacyMessage("<p>bollard"), testkit.Record{URL: logo, Body: "GIF89a"}, legacyMessage("<p>gangway")))
	if report.Incomplete() || a.Status().Unfinished != 0 {
		t.Errorf("the report is %+v", report)
	}
	expectAllPrivate(t, a, 5)

	ids := idsOf(listMail(t, a, index.MailQuery{}))
	if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) != 4 || len(distinct) != 4 {
		t.Fatalf("the messages are %q", ids)
	}
	for word, hasLogo := range map[string]bool{"bollard": true, "gangway": false} {
		message := onlyMessage(t, a, word)
		body, err := a.Owner().MessageBody(t.Context(), message, nil)
		check(t, err)
		_, found, err := a.Owner().Enclosed(message, logo)
		check(t, err)
		if !strings.Contains(string(body), word) || found != hasLogo {
			t.Errorf("the message with %q has the body %q, and the logo: %v", word, body, found)
		}
	}
	expectList(t, capturedURLs(t, a, index.Query{URL: logo}))

	_, err := a.Reindex(t.Context(), index.AddOptions{})
	check(t, err)
	after := idsOf(listMail(t, a, index.MailQuery{}))
	expectList(t, slices.Sorted(slices.Values(after)), slices.Sorted(slices.Values(ids))...)
}

func TestALegacyMessageLeavesACrawlPublic(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "mixed.warc", pageAt("/before", "a"), legacyMessage("<p>capstan"), pageAt("/after", "b")))
	if status := a.Status(); status.Captures != 3 || status.Private != 1 {
		t.Errorf("%d of %d captures are private, not 1 of 3", status.Private, status.Captures)
	}
}

func TestPartsOfALostMessageStayPrivate(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "parts.warc",
		testkit.Record{URL: "mailto:1@example.org/note.txt", Body: "one"},
		testkit.Record{URL: "MAILTO:2@example.org", Body: "two"},
		testkit.Record{URL: "http://mailbag/3/note.txt", Type: "resource", Body: "three"},
		testkit.Record{URL: mailformat.LegacyURI, Header: []string{"Filename: note.txt"}, Body: "four"}))
	expectAllPrivate(t, a, 4)
}
