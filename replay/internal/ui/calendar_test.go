package ui

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"revenant/index"
	"revenant/internal/period"
	"revenant/internal/testkit"
)

const diary = "http://example.org/diary?day=1"

func diaryFixture(t *testing.T) *fixture {
	first, second := titled(diary, "Diary", "The cat is small. 猫が好き"), titled(diary, "Diary", "The cat is very large. 犬が好き")
	return newFixture(t, Options{},
		dated("2003-01-05", first),
		record{URL: diary, Date: "2005-02-01", Type: "revisit", Body: first.Body},
		record{URL: diary, Date: "2005-03-01", Type: "revisit", Empty: true, Fields: []string{
			"WARC-Profile: http://netpreserve.org/warc/1.0/revisit/server-not-modified", "WARC-Payload-Digest: " + testkit.Digest(""),
		}},
		dated("2005-04-01", first),
		dated("2005-06-01", second),
		dated("2005060112", second))
}

func TestCalendarMarksChanges(t *testing.T) {
	all := diaryFixture(t).get("/web/*/"+diary).says(200, "Diary", "6 captures from 5 Jan 2003 to 1 Jun 2005, with 1 change", "first seen")
	var days []string
	for _, a := range all.find("a.day") {
		days = append(days, attribute(a, "aria-label")+" "+attribute(a, "href"))
	}
	want := []string{
		"1 Feb 2005: 1 capture /web/20050201000000/" + diary,
		"1 Mar 2005: 1 capture /web/20050301000000/" + diary,
		"1 Apr 2005: 1 capture /web/20050401000000/" + diary,
		"1 Jun 2005: 2 captures, new content /web/20050601*/" + diary,
	}
	if diff := cmp.Diff(want, days); diff != "" {
		t.Error(diff)
	}
	all.follow("2003").says(200, "1 capture in 2003").lacks("20050601000000")
}

func TestCalendarComparesWithWhatLiesBeforeThePeriod(t *testing.T) {
	diaryFixture(t).get("/web/200502*/"+diary).says(200, "1 capture in February 2005").lacks("first seen", "March", `class="day changed" href`)
}

func TestRedirectsBesideContentAreNoChange(t *testing.T) {
	moved := record{URL: "http://example.org/", Status: 301, Header: []string{"Location: https://example.org/"}}
	home := titled("https://example.org/", "Home", "")
	f := newFixture(t, Options{}, dated("2001", moved), dated("2002", home), dated("2003", moved), dated("2004", home))
	f.get("/web/*/example.org").says(200, "4 captures from 1 Jan 2001 to 1 Jan 2004.")
}

func hourly(url string, n int) []record {
	records := make([]record, n)
	for i := range records {
		at := time.Date(2001, 1, 1, i, 0, 0, 0, time.UTC)
		records[i] = record{URL: url, Date: period.Timestamp(at), Body: fmt.Sprint("version ", i/50)}
	}
	return records
}

func TestCalendarIsPaged(t *testing.T) {
	first := newFixture(t, Options{}, hourly(diary, capturesPerPage+2)...).get("/web/2001*/"+diary).says(200, "102 captures in 2001, with 2 changes")
	first.lacks("1 Jan 2001, 01:00:00").follow("Next").says(200, "1 Jan 2001, 01:00:00", "1 Jan 2001, 00:00:00").lacks("1 Jan 2001, 02:00:00").linksTo("Next", "")
}

func TestCalendarOfWhatIsNotThere(t *testing.T) {
	f := diaryFixture(t)
	f.get("/web/*/http://example.org/other").says(404, "No captures")
	f.get("/web/1999*/"+diary).says(404, "No captures in 1999", "2005")
	f.get("/_/calendar?url=example.org&date=20051").says(404)
	f.get("/_/calendar?url=example.org&date=soon").says(400, "not a possible date")
	details := f.get("/web/*/" + diary).href("Details")
	if _, err := f.whole.Block(t.Context(), index.Block{URL: "example.org/diary"}); err != nil {
		t.Fatal(err)
	}
	f.get("/web/*/"+diary).says(451, "withheld")
	f.get(details).says(404)
	f.get(strings.Replace(details, "capture", "download", 1)).says(404)
}

func TestDiff(t *testing.T) {
	f := diaryFixture(t)
	calendar := f.get("/web/*/" + diary)
	changes := calendar.follow("see changes").says(200)
	if diff := cmp.Diff([][]string{{"small", "猫"}, {"very large", "犬"}}, [][]string{changes.texts("del"), changes.texts("ins")}); diff != "" {
		t.Error(diff)
	}

	var ids []string // newest first
	for _, input := range calendar.find("input") {
		if attribute(input, "name") == "a" {
			ids = append(ids, attribute(input, "value"))
		}
	}
	between := func(a, b string) page { return f.get("/_/diff?" + url.Values{"a": {a}, "b": {b}}.Encode()) }
	between(ids[0], ids[5]).says(200, "From 5 Jan 2003, 00:00:00 to 1 Jun 2005, 12:00:00", "smallvery large")
	between(ids[4], ids[5]).says(200, "identical")
	between(ids[0], "").says(400, "Choose two")
	between(ids[0], "nonsense").says(400)
}

func TestCompareLeavesOutLongUnchangedText(t *testing.T) {
	same := strings.Repeat("word ", 500)
	var kinds []string
	for _, p := range compare(same+"old "+same, same+"new "+same) {
		kinds = append(kinds, p.Kind)
	}
	if diff := cmp.Diff([]string{"gap", "same", "removed", "added", "same", "gap"}, kinds); diff != "" {
		t.Error(diff)
	}
}

func TestCompareKeepsBothTexts(t *testing.T) {
	words := []string{"cat", "cats", " ", " ", "\n", "猫", "犬", ".", "😀"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range random.IntN(40) {
			s += words[random.IntN(len(words))]
		}
		return s
	}
	for range 2000 {
		older, newer := text(), text()
		var before, after string
		for _, p := range compare(older, newer) {
			if p.Kind != "added" {
				before += p.Text
			}
			if p.Kind != "removed" {
				after += p.Text
			}
		}
		if before != older || after != newer {
			t.Fatalf("%q and %q became %q and %q", older, newer, before, after)
		}
	}
}

func BenchmarkCalendarOf100000Captures(b *testing.B) {
	f := newFixture(b, Options{}, hourly(diary, 100_000)...)
	for b.Loop() {
		f.get("/web/*/"+diary).says(200, "100,000 captures")
	}
}
