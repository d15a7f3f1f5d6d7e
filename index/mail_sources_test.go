package index_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"revenant/index"
	"revenant/index/urlkey"
	"revenant/internal/mail"
	"revenant/internal/testkit"
)

func gzipOf(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	check(t, errors.Join(err, w.Close()))
	return out.String()
}

// inEachPacking returns a folder, a zip of it and a tar.gz of it.
func inEachPacking(t *testing.T, dir string) []string {
	var zipped, tarred bytes.Buffer
	z, w := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	check(t, errors.Join(z.AddFS(os.DirFS(dir)), z.Close(), w.AddFS(os.DirFS(dir)), w.Close()))
	packed := writeFiles(t, tempDir(t), "all.zip", zipped.String(), "all.tar.gz", gzipOf(t, tarred.String()))
	return []string{dir, filepath.Join(packed, "all.zip"), filepath.Join(packed, "all.tar.gz")}
}

// originalOf returns a message's From line and stored bytes, and then its EML.
func originalOf(t *testing.T, a *index.Archive, m *index.Message) (stored, eml string) {
	t.Helper()
	o, err := a.Owner().MessageOriginal(t.Context(), m)
	check(t, err)
	defer o.Close()
	asStored, err := io.ReadAll(o.Stored())
	check(t, err)
	asSent, err := io.ReadAll(o.EML())
	check(t, err)
	return string(o.FromLine) + string(asStored), string(asSent)
}

func expectWARCs(t *testing.T, path string, want int) {
	t.Helper()
	done, err := mail.Export(t.Context(), []string{path}, tempDir(t), mail.Options{})
	if err != nil || done.Messages != want || done.Lost > 0 {
		t.Errorf("the mail command makes of %s: %+v, %v", path, done, err)
	}
}

func TestEachKindOfMailFileKeepsItsOriginal(t *testing.T) {
	const separator = "From ann@example.org Mon Mar 11 09:00:00 2019\n"
	letter := func(word string) string {
		return "From: <a@example.org>\nTo: b@example.org\nSubject: " + word + "\n\n>From &amp;\n"
	}
	detached := "Subject: apple\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; name=a.html\nX-Apple-Content-Length: 4\n\n\n--b--\n"
	bare := "X-Subject: none\n\nbare\n"
	dir := writeFiles(t, tempDir(t),
		"a.eml", letter("eml"), "b.eml.gz", gzipOf(t, letter("gzipped")), "bare", separator+bare,
		"old.mbox.gz", gzipOf(t, gzipOf(t, separator+letter("first")+"\n"+separator+letter("second")+"\n")),
		"In.mbox/ID/Data/Messages/7.partial.emlx", fmt.Sprintf("%d  \n%s<?xml version=\"1.0\"?><plist/>", len(detached), detached),
		"In.mbox/ID/Data/Attachments/7/1/a.html", "pear",
		"group/1_raw.json", `{"ygData": {"msgId": 1, "postDate": "1064876762", "rawEmail": `+
			fmt.Sprintf("%q}}", strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(letter("yahoo"))),
		"group/1.json", `{"msgId": 1, "postDate": 1064876762, "subject": "yahoo", "messageBody": "x"}`,
		"group/2.json", `{"msgId": 2, "postDate": 1064876762, "subject": "rebuilt &amp; shown", "messageBody": "<p>plum"}`)
	for _, path := range inEachPacking(t, dir) {
		a := newArchive(t)
		if report := addWith(t, a, index.AddOptions{}, path); report.Incomplete() || len(listMail(t, a, index.MailQuery{})) != 8 {
			t.Errorf("%s gives %q: %+v", path, subjectsOf(listMail(t, a, index.MailQuery{})), report)
		}
		for word, want := range map[string]string{
			"eml": letter("eml"), "gzipped": letter("gzipped"), "second": separator + letter("second"),
			"yahoo": letter("yahoo"), "apple": detached, "bare": separator + bare,
		} {
			if stored, _ := originalOf(t, a, onlyMessage(t, a, word)); stored != want {
				t.Errorf("%s: the original is %q, not %q", path, stored, want)
			}
		}
		if _, eml := originalOf(t, a, onlyMessage(t, a, "first")); !strings.HasSuffix(eml, "\n\nFrom &amp;\n") {
			t.Errorf("the quoting stays in %q", eml)
		}
		if _, err := a.Owner().MessageOriginal(t.Context(), onlyMessage(t, a, "plum")); !errors.Is(err, index.ErrOnlyCaptures) {
			t.Errorf("a rebuilt message has an original: %v", err)
		}
		apple := onlyMessage(t, a, "pear")
		if years := onlyMessage(t, a, "yahoo").Date.Year() + onlyMessage(t, a, "bare").Date.Year(); apple.Folder != "In" || years != 2003+2019 {
			t.Errorf("the folder is %q, and the years add up to %d", apple.Folder, years)
		}
		expectList(t, capturedURLs(t, a, index.Query{}))
		expectWARCs(t, path, 8)
	}
}

func TestOriginalIsNeverOtherOrBlockedBytes(t *testing.T) {
	const letter = "Subject: s\nMessage-ID: <a@example.org>\nContent-Type: multipart/mixed; boundary=b\n\n--b\n" +
		"Content-Type: application/vnd.ms-excel; name=a.csv\n\nsalary,9\n--b--\n"
	a, dir := newArchive(t), writeFiles(t, tempDir(t), "a.eml", letter)
	addWith(t, a, index.AddOptions{}, dir)
	m := onlyMessage(t, a, "salary")
	if _, err := a.Public().MessageOriginal(t.Context(), m); !errors.Is(err, index.ErrNoMessage) {
		t.Errorf("the public gets %v", err)
	}
	rewriteFile(t, filepath.Join(dir, "a.eml"), strings.Replace(letter, "9", "8", 1))
	var changed *index.SourceError
	if _, err := a.Owner().MessageOriginal(t.Context(), m); !errors.As(err, &changed) {
		t.Errorf("a changed file gives %v", err)
	}
	_, err := a.Block(t.Context(), index.Block{URL: m.Attachments[0].Capture.URL})
	check(t, err)
	if _, err := a.Owner().MessageOriginal(t.Context(), m); !errors.Is(err, index.ErrOnlyCaptures) {
		t.Errorf("a blocked attachment gives %v", err)
	}
}

func TestWordsOutsideTheShownBodyAreFound(t *testing.T) {
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, writeFiles(t, tempDir(t), "a.eml", "Subject: s\nMessage-ID: <x9.77@relay.example.org>\n"+
		"Content-Type: multipart/alternative; boundary=b\n\n--b\n\nonly in plain -->\n--b\nContent-Type: text/html\n\n<p>shown\n--b--\n"))
	for _, text := range []string{`"only in plain"`, "x9.77@relay.example.org", "<x9.77@relay.example.org>"} {
		if body, err := a.Owner().MessageBody(t.Context(), onlyMessage(t, a, text), nil); string(body) != "<p>shown" {
			t.Errorf("the body is %q, %v", body, err)
		}
	}
}

func pipermailFolder(t *testing.T) string {
	const notice = "-------------- nächster Teil --------------\nEin Dateianhang wurde abgetrennt...\nDateiname   : plan.txt\n" +
		"Dateityp    : text/plain\nDateigröße  : 5 bytes\nBeschreibung: nicht verfügbar\n" +
		"URL         : <http://example.org/pipermail/tide/attachments/20030305/1a2b3c4d/attachment.txt>\n"
	message := func(id, clock, text string) string {
		return "From ann bei example.org  Wed Mar  5 " + clock + " 2003\nFrom: ann bei example.org (Ann Oak)\nDate: Wed, 5 Mar 2003 " + clock +
			" +0000\nSubject: [tide] Neap\nMessage-ID: <" + id + "@example.org>\n\n" + text + "\n\n"
	}
	page := func(clock, text string) string {
		return "<H1>[tide] Neap</H1><I>Mit Mär  5 " + clock + " CET 2003</I><!--beginarticle--><PRE>" + text + "</PRE><!--endarticle-->"
	}
	march := message("1", "09:10:11", "secret words\n"+notice) + message("2", "09:20:21", "harmless words")
	return writeFiles(t, tempDir(t), "tide/index.html", "<p>The tide archives",
		"tide/2003-March.txt", march, "tide/2003-March.txt.gz", gzipOf(t, march), "tide/database/2003-March-article", "secret words",
		"tide/2003-March/000007.html", `<A HREF="000008.html">secret</A>`+page("10:20:21", "harmless words"),
		"tide/2003-March/000008.html", page("10:10:11", "secret words"),
		"tide/attachments/20030305/1a2b3c4d/attachment.txt", "sluice", "tide/attachments/20030305/1a2b3c4d/attachment-0001.txt", "sluice",
		"tide/2003-March/index.html", "<li>secret, by thread", "tide/2003-March/author.html", "<li>secret, by author",
		"tide/2003-April.txt.gz", gzipOf(t, message("3", "09:30:31", "later words")))
}

func TestPipermail(t *testing.T) {
	for _, path := range inEachPacking(t, pipermailFolder(t)) {
		a := newArchive(t)
		if report := addWith(t, a, index.AddOptions{}, path); report.Incomplete() {
			t.Errorf("%s: %+v", path, report)
		}
		files := func() (names []string) {
			for c, err := range a.Owner().Lookup(t.Context(), index.Query{URL: "http://tide.test/", Match: urlkey.Prefix}) {
				check(t, err)
				names = append(names, strings.TrimPrefix(c.URL, "http://tide.test/"))
			}
			return names
		}
		if found := listMail(t, a, index.MailQuery{Text: "sender:ann@example.org"}); len(found) != 3 || len(files()) != 11 {
			t.Fatalf("%s gives %d messages, and %q", path, len(found), files())
		}
		m := onlyMessage(t, a, "secret")
		expectList(t, attachmentsOf(t, a, m), "plan.txt=sluice")
		page, _, err := a.Owner().MessagePage(m)
		if err != nil || page.URL != "http://tide.test/2003-March/000008.html" || m.From != "Ann Oak <ann@example.org>" {
			t.Errorf("%s: the message from %s has the page %q: %v", path, m.From, page.URL, err)
		}
		for _, target := range []string{m.ID, page.URL} {
			_, err := a.Block(t.Context(), index.Block{URL: target})
			check(t, err)
			expectList(t, files(), "", "2003-April.txt.gz", "2003-March/000007.html")
			if neighbour := answerTo(t, a, index.Request{URL: "http://tide.test/2003-March/000007.html"}); strings.Contains(neighbour, "secret") {
				t.Errorf("%s: a block of %s leaves %s", path, target, neighbour)
			}
			found, err := a.Owner().Search(t.Context(), index.SearchQuery{Text: "secret OR sluice"})
			if err != nil || found.Total > 0 || len(listMail(t, a, index.MailQuery{})) != 2 {
				t.Errorf("%s: a block of %s leaves %+v, %v", path, target, found.Hits, err)
			}
			check(t, a.Unblock(t.Context(), target))
		}
		expectWARCs(t, path, 3)
	}
}

func TestBlockCoversOtherDeliveriesOfAMessage(t *testing.T) {
	const header = "From: Ann <ann@example.org>\nDate: 5 Mar 2003 09:10:11 +0000\nMessage-ID: <1@example.org>\n"
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, pipermailFolder(t), writeFiles(t, tempDir(t),
		"sent.eml", header+"Subject: [tide] Neap\n\nsecret, as sent\n",
		"read.eml", "Status: RO\n"+header+"Subject: [tide] Neap\n\nsecret\n",
		"other.eml", header+"Subject: Another with that id\n\nsecret\n"))
	_, err := a.Block(t.Context(), index.Block{URL: onlyMessage(t, a, `"as sent"`).ID})
	check(t, err)
	found, err := a.Owner().Search(t.Context(), index.SearchQuery{Text: "secret"})
	if err != nil || found.Total != 1 || found.Hits[0].Title != "Another with that id" {
		t.Errorf("the block leaves %+v, %v", found.Hits, err)
	}
}

func TestBothFormsOfAVolumeNamedOneByOne(t *testing.T) {
	a, volume := newArchive(t), filepath.Join(pipermailFolder(t), "tide/2003-March.txt")
	addCaptures(t, a, volume+".gz", volume)
	expectList(t, subjectsOf(listMail(t, a, index.MailQuery{})), "[tide] Neap", "[tide] Neap")
}

func TestMailbagShowsItsOriginals(t *testing.T) {
	const header = "From: ann@example.org\nDate: 5 Mar 2019 09:00 +0000\nSubject: Tide\nMessage-ID: <1@example.org>\n"
	const letter = "Received: one\nReceived: two\n" + header + "Content-Type: text/enriched\n\n<bold>spring</bold>\n"
	lossy := contentOf(t, warcOf(t, "1.warc", testkit.Record{URL: "mailto:1@example.org/body.html", Body: "lost"},
		testkit.Record{URL: "mailto:1@example.org/headers.json", Body: `{"Received": "two", "From": "ann@example.org", ` +
			`"Date": "5 Mar 2019 09:00 +0000", "Subject": "Tide", "Message-ID": "<1@example.org>"}`}))
	for original, content := range map[string]string{"eml/a.eml": letter, "mbox/a.mbox": mboxOf("other") + "From - Mon Mar 11 09:00:00 2019\n" + letter} {
		dir := writeFiles(t, tempDir(t), "bag/bagit.txt", "", "bag/data/warc/1.warc", lossy, "bag/data/"+original, content,
			"bag/mailbag.csv", "Mailbag-Message-ID,Message-ID,Original-File\n1,<1@example.org>,"+filepath.Base(original)+"\n")
		for _, path := range inEachPacking(t, dir)[:2] {
			a := newArchive(t)
			addWith(t, a, index.AddOptions{}, path)
			m := onlyMessage(t, a, "spring")
			fields, err := a.Owner().MessageHeader(t.Context(), m)
			if _, eml := originalOf(t, a, m); err != nil || len(fields) != 7 || eml != letter || len(listMail(t, a, index.MailQuery{})) != 1 {
				t.Errorf("%s shows %v and %q: %v", path, fields, eml, err)
			}
			expectPayload(t, a, "mailto:1@example.org/body.html", "lost")
		}
	}

	// Outside a bag the two are listed once, and a block on either holds for both.
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, writeFiles(t, tempDir(t), "1.warc", lossy, "a.eml", letter))
	m := onlyMessage(t, a, "type:mail")
	if _, eml := originalOf(t, a, m); eml != letter {
		t.Errorf("the WARC's original is %q", eml)
	}
	_, err := a.Block(t.Context(), index.Block{URL: m.ID})
	check(t, err)
	expectList(t, urlsIn(t, a.Owner(), index.Query{}))
}

func TestGrownMboxIsReadOn(t *testing.T) {
	a, dir := newArchive(t), writeFiles(t, tempDir(t), "Inbox", mboxOf("twin", "blocked"))
	inbox := filepath.Join(dir, "Inbox")
	addWith(t, a, index.AddOptions{}, dir)
	_, err := a.Block(t.Context(), index.Block{URL: onlyMessage(t, a, "blocked").ID})
	check(t, errors.Join(err, a.Share(onlyMessage(t, a, "twin").ID)))

	rewriteFile(t, inbox, mboxOf("twin", "blocked")+mboxOf("twin", "new"))
	report := addWith(t, a, index.AddOptions{}, dir)
	if expectOutcomes(t, report, index.Updated); report.Sources[0].New != 4 {
		t.Errorf("%d captures were stored for two messages", report.Sources[0].New)
	}
	expectList(t, subjectsOf(listMail(t, a, index.MailQuery{Text: "text"})), "new", "twin", "twin")
	if stored, _ := originalOf(t, a, onlyMessage(t, a, "new")); !strings.HasSuffix(mboxOf("twin", "new"), stored+"\n") || !a.Public().HasMail(t.Context()) {
		t.Errorf("the new original is %q, or the share has lapsed", stored)
	}
	_, err = a.Verify(t.Context(), func(p index.Problem) { t.Error(p) }, nil)
	check(t, err)

	// A change in the earlier part has the file read whole, which gives the same ids.
	ids := idsOf(listMail(t, a, index.MailQuery{}))
	rewriteFile(t, inbox, strings.Replace(contentOf(t, inbox), "From -", "From a", 1)+mboxOf("a", "b", "c"))
	expectOutcomes(t, addWith(t, a, index.AddOptions{}, dir), index.Replaced)
	now := idsOf(listMail(t, a, index.MailQuery{}))
	if len(now) != 6 || slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(now, id) }) {
		t.Errorf("the ids %q became %q", ids, now)
	}
}

func TestPagesDoNotNameABlockedNeighbour(t *testing.T) {
	const url = "http://example.org/pipermail/tide/2003-March/"
	const links = "<LI>Previous message: <A HREF=\"000001.html\">[tide] Sluice\n</A></li><LI>Next message: <A HREF=\"000003.html\">[tide] Neap\n</A></li>"
	const page = "<H1>Weir</H1>" + links + "<!--beginarticle--><PRE>harmless</PRE><!--endarticle-->" + links
	a := newArchive(t)
	addWith(t, a, index.AddOptions{}, warcOf(t, "a.warc.gz",
		testkit.Record{URL: url + "000001.html", Body: "<H1>[tide] Sluice</H1>"}, testkit.Record{URL: url + "000002.html", Body: page}))
	expectPayload(t, a, url+"000002.html", page)

	_, err := a.Block(t.Context(), index.Block{URL: url + "000001.html"})
	check(t, err)
	expectPayload(t, a, url+"000002.html", strings.ReplaceAll(page, "[tide] Sluice\n", "&hellip;"))
	if hits(t, a.Owner(), "sluice") != 0 || hits(t, a.Owner(), "harmless") != 1 {
		t.Error("the page is found by its neighbour's subject, or not by its own text")
	}
}
