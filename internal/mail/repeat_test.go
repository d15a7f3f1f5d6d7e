package mail

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A repeated is an input folder and an output folder, for several exports.
type repeated struct {
	t       *testing.T
	in, out string
}

func newRepeated(t *testing.T) repeated {
	return repeated{t, t.TempDir(), filepath.Join(t.TempDir(), "out")}
}

// writeMbox writes one message for each word. None has a date, so each gets a warning.
func (r repeated) writeMbox(name string, words ...string) string {
	var mbox strings.Builder
	for _, word := range words {
		fmt.Fprintf(&mbox, "From - Mon Mar 11 09:00:00 2019\nFrom: ada@example.org\n\nword-%s\n\n", word)
	}
	path := filepath.Join(r.in, name)
	check(r.t, os.WriteFile(path, []byte(mbox.String()), 0o644))
	return path
}

func (r repeated) export(wantWritten, wantPresent int, paths ...string) {
	r.t.Helper()
	summary, err := Export(r.t.Context(), paths, r.out, Options{})
	if err != nil || summary.Messages != wantWritten || summary.Present != wantPresent {
		r.t.Fatalf("got %+v, %v; want %d written and %d present", summary, err, wantWritten, wantPresent)
	}
}

var wordInBody = regexp.MustCompile(`word-(\w+)`)

// expect checks that the folder has just these WARCs, with these words, and one warning for each.
func (r repeated) expect(want map[string]string) {
	r.t.Helper()
	got := map[string]string{}
	check(r.t, fs.WalkDir(os.DirFS(r.out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != reportName {
			got[name] = wordInBody.FindStringSubmatch(readRecords(r.t, filepath.Join(r.out, name))[0].payload)[1]
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Error(diff)
	}
	report := r.report()
	for name := range want {
		if strings.Count(report, "\n"+name+",") != 1 || strings.Count(report, "\n") != len(want)+1 {
			r.t.Fatalf("the report should have one row for each WARC, such as %s:\n%s", name, report)
		}
	}
}

func (r repeated) report() string {
	content, err := os.ReadFile(filepath.Join(r.out, reportName))
	check(r.t, err)
	return string(content)
}

func TestEachMessageIsWrittenOnce(t *testing.T) {
	r := newRepeated(t)
	inbox := r.writeMbox("Inbox", "a", "twin", "twin")
	sent := r.writeMbox("Sent", "a", "b")
	r.export(3, 0, inbox)
	r.export(0, 3, inbox)
	r.export(2, 0, sent)
	r.writeMbox("Inbox", "a", "twin", "twin", "twin", "c")
	r.export(2, 5, sent, inbox)
	r.export(0, 7, r.in)
	r.expect(map[string]string{
		"Inbox/1.warc.gz": "a", "Inbox/2.warc.gz": "twin", "Inbox/3.warc.gz": "twin", "Sent/4.warc.gz": "a", "Sent/5.warc.gz": "b",
		"Inbox/6.warc.gz": "twin", "Inbox/7.warc.gz": "c",
	})
}

func TestWhatAKillLeftIsFinished(t *testing.T) {
	for name, cutReport := range map[string]func(string) string{
		"whole report": func(report string) string { return report },
		"cut report":   func(report string) string { return report[:len(report)-10] },
		"empty report": func(string) string { return "" },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepeated(t)
			inbox := r.writeMbox("Inbox", "a", "b", "c", "d", "e")
			r.export(5, 0, inbox)
			first := filepath.Join(r.out, "Inbox", "1.warc.gz")
			check(t, os.Rename(first, first+partEnding))
			check(t, os.Remove(filepath.Join(r.out, "Inbox", "3.warc.gz")))
			check(t, os.WriteFile(filepath.Join(r.out, reportName), []byte(cutReport(r.report())), 0o644))
			r.export(2, 3, inbox)
			r.expect(map[string]string{
				"Inbox/1.warc.gz": "a", "Inbox/2.warc.gz": "b", "Inbox/3.warc.gz": "c", "Inbox/4.warc.gz": "d", "Inbox/5.warc.gz": "e",
			})
		})
	}
}

func TestAnInterruptedExportGoesOn(t *testing.T) {
	r := newRepeated(t)
	var words []string
	want := map[string]string{}
	for i := range 4*runtime.GOMAXPROCS(0) + 20 {
		words = append(words, fmt.Sprint(i))
		want[fmt.Sprintf("Inbox/%d.warc.gz", i+1)] = words[i]
	}
	inbox := r.writeMbox("Inbox", words...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	first, err := Export(ctx, []string{inbox}, r.out, Options{Progress: func(int) { cancel() }})
	if !errors.Is(err, context.Canceled) || first.Messages == 0 || first.Messages == len(words) {
		t.Fatalf("the interruption did not land in the middle: %+v, %v", first, err)
	}
	r.export(len(words)-first.Messages, first.Messages, inbox)
	r.expect(want)
}

func TestADamagedWARCIsNeitherTrustedNorOverwritten(t *testing.T) {
	r := newRepeated(t)
	inbox := r.writeMbox("Inbox", "a")
	r.export(1, 0, inbox)
	first := filepath.Join(r.out, "Inbox", "1.warc.gz")
	content, err := os.ReadFile(first)
	check(t, err)
	content[100] ^= 0xff
	check(t, os.WriteFile(first, content, 0o600))
	r.export(1, 0, inbox)
	r.export(0, 1, inbox)
	after, err := os.ReadFile(first)
	if err != nil || !slices.Equal(after, content) {
		t.Errorf("the damaged WARC was changed: %v", err)
	}
}

func TestWarningsAboutInputsStayTrue(t *testing.T) {
	r := newRepeated(t)
	inbox := filepath.Join(r.in, "Inbox")
	r.export(0, 0, filepath.Join(r.in, "Other"))
	r.export(0, 0, inbox)
	r.export(0, 0, inbox)
	if report := r.report(); strings.Count(report, "does not exist") != 2 {
		t.Errorf("each missing input should be listed once:\n%s", report)
	}
	r.writeMbox("Inbox", "a")
	r.export(1, 0, inbox)
	if report := r.report(); strings.Count(report, "does not exist") != 1 || !strings.Contains(report, "Other") {
		t.Errorf("only the input that is still missing should be listed:\n%s", report)
	}
}

func TestTheOutputIsPrivateAndHasOneWriter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither modes nor locks on folders")
	}
	r := newRepeated(t)
	inbox := r.writeMbox("Inbox", "a")
	var secondErr error
	_, err := Export(t.Context(), []string{inbox}, r.out, Options{Progress: func(int) {
		_, secondErr = Export(t.Context(), []string{inbox}, r.out, Options{})
	}})
	check(t, err)
	if secondErr == nil || !strings.Contains(secondErr.Error(), "another conversion") {
		t.Errorf("a second export at the same time gave %v", secondErr)
	}
	for name, want := range map[string]fs.FileMode{".": 0o700, "Inbox": 0o700, "Inbox/1.warc.gz": 0o600, reportName: 0o600} {
		info, err := os.Stat(filepath.Join(r.out, name))
		check(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has the mode %o, not %o", name, info.Mode().Perm(), want)
		}
	}
}
