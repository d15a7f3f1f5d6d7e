package mailtable_test

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"revenant/index/internal/captures"
	"revenant/index/internal/mailtable"
	"revenant/internal/rows"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// tableOf returns a new table that holds the entries.
func tableOf(t *testing.T, entries ...mailtable.Entry) mailtable.Table {
	t.Helper()
	store, err := captures.Open(filepath.Join(t.TempDir(), "captures"), captures.Options{IsNew: true})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	batch := store.NewBatch()
	for i := range entries {
		mailtable.Put(batch, &entries[i])
	}
	check(t, batch.Commit())
	return mailtable.Table{Store: store}
}

// entry returns an entry whose id, key, subject and Message-ID are all made from a name.
func entry(name string, source uint32, year int, references ...string) mailtable.Entry {
	return mailtable.Entry{
		Line:    mailtable.Line{Ref: mailtable.Ref{ID: mailtable.NewID(name, "here"), Source: source}, Key: name},
		Date:    time.Date(year, time.March, 4, 9, 0, 0, 0, time.UTC),
		Subject: name, MessageID: name, References: references,
	}
}

func collect[T any](t *testing.T, values iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for value, err := range values {
		check(t, err)
		all = append(all, value)
	}
	return all
}

// namesOf returns the subject and the source of each entry, sorted.
func namesOf(t *testing.T, entries iter.Seq2[mailtable.Entry, error]) (names []string) {
	t.Helper()
	for _, e := range collect(t, entries) {
		names = append(names, fmt.Sprint(e.Subject, e.Source))
	}
	slices.Sort(names)
	return names
}

func TestEveryFieldIsStored(t *testing.T) {
	full := mailtable.Entry{
		Line: mailtable.Line{
			Ref:    mailtable.Ref{ID: mailtable.NewID("a", "b"), Source: 1<<32 - 1},
			Member: "old/inbox", Mbox: true, Subfolder: "Pier", Key: "mailto:a@b/body.html",
		},
		Date: time.Date(1999, time.March, 4, 9, 0, 0, 0, time.UTC), GuessedDate: true,
		Subject: "灯台\x00", From: "from", To: "to", Cc: "cc", Bcc: "bcc", MessageID: "a@b",
		References: []string{"x@b", "y@b"}, Warnings: []string{"one", ""},
		Conversion: mailtable.Exported, Copy: 3, Body: -1, Headers: 1 << 40,
		Attachments: []mailtable.Attachment{{Offset: 7, Name: "a.png", ContentID: "c"}, {Offset: 9}},
	}
	table := tableOf(t, full)
	got, found, err := table.Entry(full.Ref)
	check(t, err)
	expect(t, "found", found, true)
	expect(t, "the entry", got, full)
	expect(t, "the lines", collect(t, table.Lines()), []mailtable.Line{full.Line})

	_, found, err = table.Entry(mailtable.Ref{ID: full.ID, Source: 1})
	check(t, err)
	expect(t, "found in another source", found, false)
}

func TestLinesComeNewestFirst(t *testing.T) {
	table := tableOf(t, entry("c", 1, 1970), entry("a", 2, 9999), entry("d", 2, 1960), entry("b", 1, 2019))
	var keys []string
	for _, line := range collect(t, table.Lines()) {
		keys = append(keys, line.Key)
	}
	expect(t, "the order", keys, []string{"a", "b", "c", "d"})
}

func TestLookups(t *testing.T) {
	root := entry("root", 1, 2001)
	replacement := entry("root", 256, 2001)
	duplicate := entry("root", 2, 2001)
	duplicate.ID = mailtable.NewID("root", "elsewhere")
	duplicate.Conversion = mailtable.Exported
	reply := entry("reply", 1, 2002, "lost", "root")
	reply.Conversion = mailtable.OnAdding
	anonymous := entry("anonymous", 2, 2003)
	anonymous.MessageID = ""
	table := tableOf(t, root, replacement, duplicate, reply, anonymous)

	expect(t, "source 1", namesOf(t, table.InSource(1)), []string{"reply1", "root1"})
	expect(t, "source 3", namesOf(t, table.InSource(3)), nil)
	expect(t, "an id", namesOf(t, table.WithID(root.ID)), []string{"root1", "root256"})
	expect(t, "identical copies", namesOf(t, table.WithID(root.ID[:mailtable.ContentLength])), []string{"root1", "root2", "root256"})
	expect(t, "a thread", namesOf(t, table.Mentioning("root")), []string{"reply1", "root1", "root2", "root256"})
	expect(t, "a missing ancestor", namesOf(t, table.Mentioning("lost")), []string{"reply1"})
	expect(t, "part of a Message-ID", namesOf(t, table.Mentioning("roo")), nil)
	expect(t, "no Message-ID", namesOf(t, table.Mentioning("")), nil)
	expect(t, "exported", collect(t, table.Converted(mailtable.Exported)), []mailtable.Ref{duplicate.Ref})
	expect(t, "converted on adding", collect(t, table.Converted(mailtable.OnAdding)), []mailtable.Ref{reply.Ref})
	expect(t, "foreign", collect(t, table.Converted(mailtable.Foreign)), nil)

	// An iterator that yields again after a break makes the loop panic.
	for range table.Lines() {
		break
	}
	for range table.Mentioning("root") {
		break
	}
}

func TestRemove(t *testing.T) {
	reply := entry("reply", 1, 2002, "root")
	reply.Conversion = mailtable.OnAdding
	table := tableOf(t, entry("root", 1, 2001), entry("root", 2, 2001), reply)

	check(t, table.Remove(1, func(e *mailtable.Entry) bool { return e.Subject == "reply" }))
	expect(t, "the thread", namesOf(t, table.Mentioning("root")), []string{"root1", "root2"})
	check(t, table.Remove(1, nil))
	expect(t, "the thread", namesOf(t, table.Mentioning("root")), []string{"root2"})

	commits := table.Store.Commits()
	check(t, table.Remove(1, nil))
	expect(t, "commits after removing nothing", table.Store.Commits(), commits)

	check(t, table.Remove(2, nil))
	for _, letter := range []captures.Table{'1', '2', '3', '4', '5'} {
		expect(t, "rows left in table "+string(letter), len(collect(t, table.Store.Entries(letter, ""))), 0)
	}
}

func TestACorruptEntryIsAnError(t *testing.T) {
	e := entry("a", 1, 2001)
	table := tableOf(t, e)
	batch := table.Store.NewBatch()
	batch.Set('1', "\x00\x00\x00\x01"+e.ID, []byte{100, 'x'})
	batch.Set('3', "short", nil)
	check(t, batch.Commit())
	if _, _, err := table.Entry(e.Ref); err == nil {
		t.Error("an entry that is cut short was read")
	}
	if table.Remove(1, nil) == nil {
		t.Error("removing did not report the entry")
	}
	var last error
	for _, err := range table.Lines() {
		last = err
	}
	if last == nil {
		t.Error("a key that is cut short was read")
	}
}

func TestIDs(t *testing.T) {
	id := mailtable.NewID("a", "b")
	// Ids are in users' bookmarks and rules, so they must never change. These are the SHA-256 of "a" and of "b".
	expect(t, "the id", id, "ca978112ca1bbdca"+"3e23e816")
	for text, want := range map[string]bool{
		id: true, "": false, id[1:]: false, id + "0": false, "CA" + id[2:]: false, id[:5] + "g" + id[6:]: false,
	} {
		expect(t, "IsID of "+text, mailtable.IsID(text), want)
	}
}

func TestLocations(t *testing.T) {
	e := entry("a", 4, 2001, "parent")
	e.Copy = 2
	e.Headers = 90
	e.Attachments = []mailtable.Attachment{{Offset: 30}, {Offset: 60}}
	expect(t, "the mentions", e.Mentions(), []string{"a", "parent"})
	expect(t, "the offsets", e.Offsets(), []int64{0, 30, 60, 90})
	expect(t, "the opening", e.MainLocation(), rows.Location{Source: 4, Copy: 2})
	e.Body = -1
	expect(t, "the offsets without a body", e.Offsets(), []int64{30, 60, 90})
	expect(t, "the opening without a body", e.MainLocation(), rows.Location{Source: 4, Copy: 2, Offset: 90})
}

func TestPlaceOf(t *testing.T) {
	for _, c := range []struct {
		path        string
		depth       uint32
		line        mailtable.Line
		bag, folder string
	}{
		{"/home/a.eml", 0, mailtable.Line{}, "/home", ""},
		{"/a.eml", 0, mailtable.Line{}, "/", ""},
		{"/home/inbox.mbox", 0, mailtable.Line{Mbox: true, Subfolder: "Old"}, "/home", "inbox/Old"},
		{"/home/Maildir/.Work.Pier/cur/1", 2, mailtable.Line{}, "/home/Maildir", "Work/Pier"},
		{"/home/m.zip", 0, mailtable.Line{Member: "Sent/1.eml"}, "/home/m.zip", "Sent"},
		{"/home/bag/data/warc/Inbox/1.warc.gz", 4, mailtable.Line{}, "/home/bag", "Inbox"},
		{"/home/m.zip", 0, mailtable.Line{Member: "bag/data/eml/Inbox/1.eml"}, "/home/m.zip/bag", "Inbox"},
	} {
		bag, folder := mailtable.PlaceOf(&captures.Source{Path: filepath.FromSlash(c.path), Depth: c.depth}, &c.line)
		expect(t, c.path+" "+c.line.Member, []string{filepath.ToSlash(bag), folder}, []string{c.bag, c.folder})
	}
}

func TestCutBag(t *testing.T) {
	for path, want := range map[string]string{
		"/data/bag/data/mbox/a.mbox":   "/data/bag|data/mbox/a.mbox|true",
		"/bag/data/eml/data/old/1.eml": "/bag|data/eml/data/old/1.eml|true",
		"/bag/data/pdf/1.pdf":          "||false",
		"/bag/data/warc":               "||false",
	} {
		root, name, found := mailtable.CutBag(path)
		expect(t, path, fmt.Sprintf("%s|%s|%t", root, name, found), want)
	}
}
