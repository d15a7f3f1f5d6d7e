package index_test

import (
	"errors"
	"testing"

	"revenant/index"
	"revenant/internal/testkit"
)

const notModified = "WARC-Profile: http://netpreserve.org/warc/1.0/revisit/server-not-modified"

func revisitAt(path, date, payload string, fields ...string) testkit.Record {
	return testkit.Record{Type: "revisit", URL: example + path, Date: date, Body: payload, Fields: fields}
}

func TestRevisitsResolveInEitherOrder(t *testing.T) {
	const id = "urn:uuid:11111111-2222-3333-4444-555555555555"
	originals := warcOf(t, "originals.warc.gz", testkit.Record{URL: example + "/old", ID: id, Body: "payload"})
	revisits := warcOf(t, "revisits.warc.gz",
		revisitAt("/by-digest", "2006", "payload"),
		revisitAt("/by-id", "2006", "", "WARC-Payload-Digest:", "WARC-Refers-To: <"+id+">"),
		revisitAt("/by-target", "2006", "", "WARC-Payload-Digest:", "WARC-Refers-To-Target-URI: "+example+"/old", "WARC-Refers-To-Date: 2005-06-01T00:00:00Z"),
		revisitAt("/by-hex", "2006", "", "WARC-Payload-Digest: sha1:f07e5a815613c5abeddc4b682247a4c42d8a95df"))
	for _, order := range [][]string{{originals, revisits}, {revisits, originals}} {
		a := newArchive(t)
		addWith(t, a, index.AddOptions{Collection: "first", NoText: true}, order[0])
		if order[0] == revisits {
			if _, _, err := readPayload(t, a, lastCapture(t, a, example+"/by-id")); !errors.Is(err, index.ErrNoOriginal) {
				t.Errorf("a revisit without its original gave %v", err)
			}
		}
		addWith(t, a, index.AddOptions{Collection: "second", NoText: true}, order[1])
		for _, path := range []string{"/by-digest", "/by-id", "/by-target", "/by-hex"} {
			expectPayload(t, a, example+path, "payload")
		}
	}
}

func TestARevisitKeepsItsOwnHeader(t *testing.T) {
	a := newArchive(t)
	revisit := revisitAt("/old2", "2005-06-01", "moved", "WARC-Refers-To-Target-URI: "+example+"/old1")
	revisit.Status, revisit.Header = 302, []string{"Location: " + example + "/y"}
	addCaptures(t, a, warcOf(t, "a.warc", testkit.Record{URL: example + "/old1", Status: 302, Header: []string{"Location: " + example + "/x"}, Body: "moved"}, revisit))
	if r := expectPayload(t, a, example+"/old2", "moved"); r.Status != 302 || r.Get("Location") != example+"/y" {
		t.Errorf("got %d %v", r.Status, r.Fields)
	}
}

func TestNotModifiedTakesTheLatestEarlierPayload(t *testing.T) {
	a := newArchive(t)
	empty, answered := revisitAt("/n.txt", "2006", "", notModified), revisitAt("/m.txt", "2008", "", notModified)
	empty.Empty, answered.Status = true, 304
	addCaptures(t, a, warcOf(t, "a.warc",
		pageAt("/blank", ""),
		testkit.Record{URL: example + "/n.txt", Date: "2004", Body: "older"}, pageAt("/n.txt", "first"), empty,
		pageAt("/m.txt", "replaced"), pageAt("/elsewhere", "borrowed"), revisitAt("/m.txt", "2007", "borrowed"), answered))
	for path, want := range map[string]string{"/n.txt": "first", "/m.txt": "borrowed"} {
		if r := expectPayload(t, a, example+path, want); r.Status != 200 {
			t.Errorf("%s has status %d", path, r.Status)
		}
	}
}

func TestWhatARevisitNeverBorrows(t *testing.T) {
	a := newArchive(t)
	addCaptures(t, a, warcOf(t, "a.warc", pageAt("/blocked", "withheld"), pageAt("/changed", "before"),
		revisitAt("/of-blocked", "2006", "withheld"), revisitAt("/of-mail", "2006", "letter"), revisitAt("/changed", "2006", "after")),
		warcOf(t, "mail.warc", testkit.Record{URL: "mailto:1@example.org/body.html", Body: "letter"}))
	_, err := a.Block(t.Context(), index.Block{URL: example + "/blocked"})
	check(t, err)
	for _, path := range []string{"/of-blocked", "/of-mail", "/changed"} {
		if _, payload, err := readPayload(t, a, lastCapture(t, a, example+path)); !errors.Is(err, index.ErrNoOriginal) {
			t.Errorf("%s gave %q, %v", path, payload, err)
		}
	}
}

func TestARevisitOfNothingNeedsNoOriginal(t *testing.T) {
	a := newArchive(t)
	revisit := revisitAt("/moved", "2006", "")
	revisit.Status, revisit.Header = 301, []string{"Location: /new"}
	addCaptures(t, a, warcOf(t, "a.warc", revisit))
	if r := expectPayload(t, a, example+"/moved", ""); r.Status != 301 {
		t.Errorf("got %d", r.Status)
	}
}
