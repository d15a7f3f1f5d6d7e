package mail

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlnwa/gowarc/v3"

	"revenant/index/warc"
	"revenant/internal/testkit"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type record struct{ kind, url, filename, payload string }

func readRecords(t testing.TB, path string) (all []record) {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	container, err := warc.NewContainer(bytes.NewReader(content), int64(len(content)))
	check(t, err)
	check(t, container.Scan(t.Context(), 0, int64(len(content)), func(r *warc.Reader) {
		message, err := r.Message()
		check(t, err)
		payload, err := io.ReadAll(message)
		check(t, err)
		all = append(all, record{strings.Clone(r.Type), strings.Clone(r.URL), strings.Clone(warc.Get(message.Fields, "Filename")), string(payload)})
	}, func(warc.Step) error { return nil }))
	return all
}

func validateStrictly(t testing.TB, path string) {
	t.Helper()
	file, err := gowarc.NewWarcFileReader(path, 0, gowarc.WithStrictValidation())
	check(t, err)
	defer file.Close()
	for {
		r, err := file.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil || len(r.Validation) > 0 {
			t.Fatalf("%s: %v %v", path, err, r.Validation)
		}
		check(t, r.Close())
	}
}

// warcsUnder reads the WARCs in a folder, by their path in it.
func warcsUnder(t testing.TB, dir string, strict bool) map[string][]record {
	t.Helper()
	all := map[string][]record{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".warc.gz") {
			if all[name] = readRecords(t, filepath.Join(dir, name)); strict {
				validateStrictly(t, filepath.Join(dir, name))
			}
		}
		return err
	}))
	return all
}

// exported converts pairs of a name and content, and returns the WARCs and the warnings.
func exported(t testing.TB, o Options, pairs ...string) (warcs map[string][]record, warnings string) {
	t.Helper()
	in, out := t.TempDir(), t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(in, pair[0])), 0o755))
		check(t, os.WriteFile(filepath.Join(in, pair[0]), []byte(pair[1]), 0o644))
	}
	summary, err := Export(t.Context(), []string{in}, out, o)
	check(t, err)
	report, _ := os.ReadFile(summary.Report)
	return warcsUnder(t, out, true), string(report)
}

func TestSamplesMatchMailbagit(t *testing.T) {
	bag, out := testkit.Sample(t, "generated/mailbagit/0.7.4-eml/mailbag/data"), t.TempDir()
	summary, err := Export(t.Context(), []string{filepath.Join(bag, "eml")}, out, Options{})
	if err != nil || summary.Messages != 8 || summary.Lost > 0 {
		t.Fatalf("%+v, %v", summary, err)
	}
	ours := map[string]record{}
	for _, records := range warcsUnder(t, out, true) {
		for _, r := range records {
			ours[r.kind+" "+r.url] = r
		}
	}
	// The draft's number depends on the order of reading, and clashing names are made unique.
	renamed := map[string]string{"second note: bollard\n": "note-2.txt", "<p>attached page: gangway</p>\n": "body-2.html"}
	for _, records := range warcsUnder(t, filepath.Join(bag, "warc"), false) {
		for _, want := range records {
			url := strings.Replace(want.url, "mailbag/2/", "mailbag/1/", 1)
			if name := renamed[want.payload]; name != "" {
				url = "mailto:clash-8@example.net/" + name
			}
			switch got, found := ours[want.kind+" "+url]; {
			case strings.HasPrefix(url, "http://example.org/"):
			case !found:
				t.Errorf("there is no %s for %s", want.kind, url)
			case want.filename != "" && (got.payload != want.payload || got.filename != want.filename):
				t.Errorf("got %q, want %q", got, want)
			case strings.HasSuffix(url, "/headers.json") && !maps.Equal(object(t, got.payload), object(t, want.payload)):
				t.Errorf("got %s, want %s", got.payload, want.payload)
			}
		}
	}
	if headers := ours["response mailto:survey-1@mail.example.org/headers.json"].payload; !strings.Contains(headers, "from desk.example.org") {
		t.Errorf("a repeated field is lost: %s", headers)
	}
	for url, want := range map[string]string{
		"survey-1@mail.example.org": "&lt;keeper@example.org&gt;", "inline-7@example.net": "foghorn",
		"news-0306@example.com": `alt="opaque id" src="data:image/png;base64,iVBOR`, "20190331233000.AB12@mail.example.jp": "灯台",
	} {
		if body := ours["response mailto:"+url+"/body.html"].payload; !strings.Contains(body, want) {
			t.Errorf("%s lacks %s: %s", url, want, body)
		}
	}
}

func object(t *testing.T, text string) (fields map[string]string) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &fields))
	delete(fields, "Received (2)") // mailbagit loses it
	return fields
}

const dated = "Date: 4 Mar 2019 09:00 +0000\n"

func TestEveryMessageIsKept(t *testing.T) {
	warcs, warnings := exported(t, Options{},
		"Maildir/.Sent/cur/1", dated+"Message-ID: <a@b>\n\none", "Maildir/.Sent/new/2", dated+"Message-ID:\n <a@b>\n\ntwo",
		"Maildir/.Sent/tmp/3", "From: a\nTo: b\nSubject: half written", "a.eml", "Message-ID: <not valid>\nX-Folder: ../../up\n\nthree",
		"b.eml", dated+"Message-ID: <x%y#z@b>\nContent-Type: a/b; name=\"../=?utf-8?Q?x=0D=0ASet-Cookie:_1?=\"\n\nfour", "c.pst", "!BDN", "notes.txt", "no mail")
	for name, want := range map[string]string{
		"Maildir/Sent/1.warc.gz": "mailto:a@b/body.html", "Maildir/Sent/2.warc.gz": "mailto:a@b/body.html",
		"up/3.warc.gz": "http://mailbag/3/body.html", "4.warc.gz": "mailto:x%25y%23z@b/body.html",
	} {
		if len(warcs) != 4 || len(warcs[name]) < 3 || warcs[name][0].url != want {
			t.Fatalf("%s is not %s: %v", name, want, warcs)
		}
	}
	if got := warcs["4.warc.gz"][1]; got.filename != "x Set-Cookie: 1" || got.payload != "four" {
		t.Errorf("the attachment is %q", got)
	}
	for _, want := range []string{"the same Message-ID", "is not valid", "it has no date", "safe name", "readpst"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("the report lacks %q:\n%s", want, warnings)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add("Message-ID: <a/b@[::1]>\nContent-Type: a/b; name=x; charset=y\nContent-ID: <c>\n\nx")
	f.Add("Message-ID: <a:b@c>\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n<img src=cid:c>\n--b\nContent-Type: image/png\nContent-ID: c\n\nx")
	f.Fuzz(func(t *testing.T, file string) {
		check(t, Convert(t.Context(), io.Discard, File{Content: io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))}))
	})
}
