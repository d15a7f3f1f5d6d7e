package folder

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"revenant/internal/period"
	"revenant/internal/privacy"
	"revenant/internal/source/bundle"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// fileTime is the time of every invented file.
var fileTime = time.Date(2020, 2, 2, 2, 2, 2, 0, time.UTC)

const warcText = "WARC/1.0\r\nWARC-Type: warcinfo\r\nWARC-Date: 2005-06-01T00:00:00Z\r\n" +
	"WARC-Record-ID: <urn:uuid:00000000-0000-0000-0000-000000000001>\r\nContent-Length: 0\r\n\r\n\r\n\r\n"

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func same(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func writeFile(tb testing.TB, root, name, content string, modTime time.Time) {
	tb.Helper()
	file := filepath.Join(root, filepath.FromSlash(name))
	check(tb, os.MkdirAll(filepath.Dir(file), 0o755))
	check(tb, os.WriteFile(file, []byte(content), 0o644))
	check(tb, os.Chtimes(file, modTime, modTime))
}

// plant writes names and contents into a new folder called "disk".
func plant(tb testing.TB, files map[string]string) string {
	tb.Helper()
	root := filepath.Join(tb.TempDir(), "disk")
	check(tb, os.Mkdir(root, 0o755))
	for name, content := range files {
		writeFile(tb, root, name, content, fileTime)
	}
	return root
}

// surveyDisk describes what lies at name under root, with paths as seen from root.
func surveyDisk(t *testing.T, root, name string, o Options) string {
	t.Helper()
	text := describe(t, Survey(t.Context(), filepath.Join(root, name), o), func(find Find, f File) (io.ReadCloser, error) {
		return os.Open(filepath.Join(find.Path, f.Name))
	})
	return strings.NewReplacer(root+string(filepath.Separator), "", root, ".").Replace(text)
}

func surveyBundle(t *testing.T, packed []byte, name string, o Options) string {
	t.Helper()
	b, err := bundle.Open(bytes.NewReader(packed), int64(len(packed)))
	check(t, err)
	return describe(t, SurveyTree(t.Context(), b, name, o), func(_ Find, f File) (io.ReadCloser, error) { return b.Open(f.Name) })
}

// describe writes a line for each find and each file. A guessed time is marked with ~.
func describe(t *testing.T, finds iter.Seq2[Find, error], open func(Find, File) (io.ReadCloser, error)) string {
	t.Helper()
	var out strings.Builder
	for find, err := range finds {
		if err != nil {
			fmt.Fprintf(&out, "error %v\n", err)
			continue
		}
		line := []string{[]string{"container", "bundle", "site", "rule", "skipped", "mail", "saved page"}[find.Kind], find.Path}
		for _, part := range [][2]string{
			{"collection=", find.Collection}, {"base=", find.BaseURL}, {"block=", find.Block}, {"key=", find.BlockKey},
			{"withholds=", strings.Join(find.Withholds, ",")}, {"PRIVATE: ", find.Private.String()},
			{"", when(find.BlockExact, "exact")}, {"", when(find.Lost, "LOST")}, {"", find.Message},
		} {
			if part[1] != "" {
				line = append(line, part[0]+part[1])
			}
		}
		fmt.Fprintln(&out, strings.Join(line, " "))
		if find.Site == nil {
			continue
		}
		fmt.Fprintf(&out, "  layout %s\n", find.Site.Layout())
		for f, err := range find.Site.Files(t.Context()) {
			if err != nil {
				fmt.Fprintf(&out, "  error %v\n", err)
				continue
			}
			content, err := open(find, f)
			check(t, err)
			check(t, f.Inspect(content))
			check(t, content.Close())
			fmt.Fprintf(&out, "  %s %s%s %d%s %s %q%s%s\n", f.URL, when(f.GuessedTime, "~"), period.Timestamp(f.Time), f.Status,
				when(f.Redirect != "", ">"+f.Redirect), f.MIME, strings.TrimPrefix(f.Name, find.Path+"/"),
				when(len(f.Aliases) > 0, " also "+strings.Join(f.Aliases, " ")), describeScreening(f))
		}
		for _, note := range find.Site.Problems() {
			fmt.Fprintf(&out, "  note %s%s\n", when(note.Lost, "LOST "), note.Message)
		}
		for _, address := range find.Site.Missing() {
			fmt.Fprintf(&out, "  missing %s\n", address)
		}
	}
	return out.String()
}

func describeScreening(f File) string {
	holds := []string{"", " HOLDS files", " HOLDS records"}[f.Holds]
	return holds + when(f.Private != privacy.None, " PRIVATE: "+f.Private.String())
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func zipFolder(t *testing.T, root string) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	check(t, filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		member, err := w.CreateHeader(&zip.FileHeader{Name: name[len(root)+1:], Method: zip.Deflate, Modified: info.ModTime()})
		check(t, err)
		content, err := os.ReadFile(name)
		check(t, err)
		_, err = member.Write(content)
		return err
	}))
	check(t, w.Close())
	return packed.Bytes()
}

func untar(t *testing.T, packed []byte) string {
	t.Helper()
	root := plant(t, nil)
	members := tar.NewReader(bytes.NewReader(packed))
	for header, err := members.Next(); err == nil; header, err = members.Next() {
		if header.Typeflag == tar.TypeReg {
			content, err := io.ReadAll(members)
			check(t, err)
			writeFile(t, root, path.Clean(header.Name), string(content), header.ModTime)
		}
	}
	return root
}
