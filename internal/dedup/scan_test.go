package dedup_test

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"revenant/internal/dedup"
	"revenant/internal/testkit"
	"revenant/internal/testkit/mariadb"
)

func TestSchema(t *testing.T) {
	t.Parallel()
	onMariaDB(t).wantRows(`SELECT column_name, CONCAT(data_type, COALESCE(character_maximum_length, '')), CONCAT(is_nullable, extra) FROM information_schema.columns
		WHERE table_schema = DATABASE() AND table_name LIKE '%records' ORDER BY table_name DESC, ordinal_position`,
		"id int NOauto_increment", "name varchar1024 NO", "size bigint NO", "location varchar2083 YES", "digest varchar1024 YES",
		"id int NOauto_increment", "warc_id int NO", "warc_offset bigint NO", "warc_len bigint NO", "uri varchar2083 NO", "datetime varchar256 NO",
		"digest varchar1024 NO", "ref_id int YES", "ref_uri varchar2083 YES", "ref_date varchar256 YES")
}

func TestScanComputesDigestsAndRegistersOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		liar := page("a", "2001", "true")
		liar.ID, liar.Fields = "urn:x:1", []string{"WARC-Payload-Digest: " + testkit.Digest("false")}
		path := write(t, "sub dir/a.warc.gz", liar, testkit.Record{Type: "request", URL: liar.URL})
		content := must(os.ReadFile(path))
		copied := filepath.Join(t.TempDir(), "copy.warc.gz")
		check(os.WriteFile(copied, content, 0o644))

		var scanners sync.WaitGroup
		var added atomic.Int64
		for range 4 {
			scanners.Go(func() { added.Add(open(t, f.address).scan(path).Files) })
		}
		scanners.Wait()
		equal(t, added.Load(), 1)
		equal(t, f.scan(copied), dedup.Scanned{Known: 1})
		equal(t, must(f.Scan(t.Context(), []string{filepath.Dir(filepath.Dir(path))}, "https://files.example/taro")), dedup.Scanned{Known: 1})
		f.wantRows("SELECT name, size, location, digest FROM warc_records",
			fmt.Sprintf("a.warc.gz %d https://files.example/taro/sub%%20dir/a.warc.gz sha256:%x", len(content), sha256.Sum256(content)))
		f.wantRows("SELECT warc_offset, warc_len, uri, datetime, digest, ref_id FROM uri_records",
			fmt.Sprintf("0 %d http://example.org/a 2001-01-01T00:00:00Z %s -", len(testkit.Gzip(liar.Bytes(t))), testkit.Digest("true")))
		equal(t, f.scan(write(t, "a.warc.gz", page("b", "2002", "another crawler's"))), dedup.Scanned{Files: 1, Records: 1})
		_, err := f.Forget(t.Context(), "a.warc.gz")
		wantError(t, err, "2 files are registered as a.warc.gz")
	})
}

func TestFilesAreRegisteredInOrder(t *testing.T) {
	t.Parallel()
	f, slow := onSQLite(t), write(t, "a.warc.gz", page("a", "2001", noise(1, 3_000_000)))
	f.scan(slow, write(t, "b.warc", page("b", "2001", "b")), slow+".absent", write(t, "c.warc", page("c", "2001", "c")))
	f.wantRows("SELECT name FROM warc_records ORDER BY id", "a.warc.gz", "b.warc", "c.warc")
}

func TestOddURIsSurvive(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		longest := strings.Repeat("あ", 2083-len("http://example.org/"))
		var records []testkit.Record
		for i, name := range []string{"Photo", "photo", "\x93\xfa", "\x93\xfb", `'"\;--?`, "🍊", longest, longest + "x"} {
			records = append(records, page(name, fmt.Sprint(2001+i), noise(1, 2000)))
		}
		path := write(t, "odd.warc.gz", records...)
		equal(t, f.scan(path), dedup.Scanned{Files: 1, Records: 7, TooLong: 1})
		f.wantNote("too long for its column of 2083 characters")
		f.wantRows("SELECT SUBSTR(uri, 20) FROM uri_records ORDER BY id", "Photo", "photo", "%93%FA", "%93%FB", `'"\;--?`, "🍊", longest)
		out, summary := f.release(dedup.ReleaseOptions{})
		equal(t, summary.Revisits, 6)
		wantSameReplay(t, out, path)
	})
}

func TestDamageIsReportedAndTheRestReleased(t *testing.T) {
	t.Parallel()
	f, path := onSQLite(t), write(t, "cut.warc.gz", page("a", "2001", "whole"), page("b", "2001", noise(1, 2000)))
	check(os.Truncate(path, must(os.Stat(path)).Size()-500))
	equal(t, f.scan(path, path+".absent"), dedup.Scanned{Files: 1, Records: 1, Damage: 1, Failed: 1})
	f.wantNote("the file ends in the middle")
	_, summary := f.release(dedup.ReleaseOptions{})
	equal(t, []int64{summary.Records, summary.Damaged}, []int64{1, 1})
}

func TestManifests(t *testing.T) {
	t.Parallel()
	f, body := onSQLite(t), noise(1, 2000)
	first, second := page("a b", "2001", body), page("c", "2002", body)
	first.ID, second.ID = "urn:x:1", "urn:x:2"
	path := write(t, "my crawl.warc.gz", first, second)
	size, length := must(os.Stat(path)).Size(), int64(len(testkit.Gzip(first.Bytes(t))))
	clean := fmt.Sprintf("my crawl.warc.gz 0 %d %s 2001-01-01T00:00:00Z sha1:%x\nmy crawl.warc.gz %d %d %s 2002-01-01T00:00:00Z sha1:%[3]X\n",
		length, first.URL, sha1.Sum([]byte(body)), length, size-length, second.URL)
	manifest := filepath.Join(filepath.Dir(path), "sums")
	scan := func(content string) dedup.Scanned {
		check(os.WriteFile(manifest, []byte(content), 0o644))
		return f.scan(manifest)
	}

	equal(t, scan(clean+"other.warc.gz 0 10 http://example.org/ 2001-01-01T00:00:00Z sha1:abc\n"), dedup.Scanned{Failed: 1})
	f.wantNote(`line 3: "sha1:abc" is not a digest`)
	equal(t, scan(strings.ReplaceAll(clean, "\n", "\r")), dedup.Scanned{Files: 1, Records: 2})
	for _, saved := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", " \r\n\r\n"), "Sums of my crawl\n\n" + clean + clean,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		equal(t, scan(saved), dedup.Scanned{Known: 1})
	}
	f.wantRows("SELECT name, size, digest FROM warc_records", fmt.Sprint("my crawl.warc.gz ", size, " -"))
	_, summary := f.release(dedup.ReleaseOptions{})
	equal(t, summary.Revisits, 1)

	equal(t, f.scan(path), dedup.Scanned{Known: 1})
	f.wantRows("SELECT COUNT(*), COUNT(DISTINCT w.digest) FROM uri_records u JOIN warc_records w ON w.id = u.warc_id", "2 1")
}

func TestManifestOffsets(t *testing.T) {
	t.Parallel()
	for printed, want := range map[string]string{
		"2000000000 -2000000000 5":     "2000000000 2294967296 4294967301",
		"-1000000000 5 2000000000 700": "5 700 2000000000 3294967296",
		"9000000000 5 7000000000 700":  "5 700 7000000000 9000000000",
	} {
		f, manifest := onSQLite(t), filepath.Join(t.TempDir(), "sums")
		var lines []byte
		for offset := range strings.FieldsSeq(printed) {
			lines = fmt.Appendf(lines, "big.warc.gz %s 9 http://example.org/big 2001-01-01T00:00:00Z %s\n", offset, testkit.Digest(""))
		}
		check(os.WriteFile(manifest, lines, 0o644))
		f.scan(manifest)
		f.wantRows("SELECT warc_offset FROM uri_records ORDER BY id", strings.Fields(want)...)
	}
}

func TestDatabaseMistakesNameTheirCure(t *testing.T) {
	t.Parallel()
	f := onMariaDB(t)
	_, err := dedup.Open(t.Context(), f.address+"typo", dedup.Options{})
	wantError(t, err, "scan some WARCs first")

	path := write(t, "a.warc.gz", page("灯台", "2001", "light"))
	f.exec("ALTER TABLE uri_records CONVERT TO CHARACTER SET latin1")
	_, err = f.Scan(t.Context(), []string{path}, "")
	const cure = "CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
	wantError(t, err, cure)
	f.exec("ALTER TABLE uri_records " + cure)
	equal(t, f.scan(path), dedup.Scanned{Files: 1, Records: 1})
}

func TestPasswordsStayOut(t *testing.T) {
	t.Parallel()
	f := onMariaDB(t)
	if strings.Contains(f.String(), mariadb.Password) {
		t.Errorf("the database is called %s", f)
	}
	for address, want := range map[string]string{
		strings.Replace(f.address, mariadb.Password, "hunter2/#?@%", 1):     "Access denied",
		strings.Replace(f.address, mariadb.Password, "hunter2", 1) + "?x=1": "a database is named as",
		"taro:hunter2@tcp(127.0.0.1)/x":                                     "a database is named as",
		"mysql://taro:hunter2/x":                                            "a database is named as",
	} {
		_, err := dedup.Open(t.Context(), address, dedup.Options{})
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Error(err)
		}
	}
	f.exec("INSERT INTO warc_records (name, size, location) VALUES ('a.warc.gz', 1, 'http://taro:hunter2@127.0.0.1/a.warc.gz')")
	_, err := f.Release(t.Context(), dedup.ReleaseOptions{Out: t.TempDir()})
	if f.wantNote("cannot hold a user name or password"); strings.Contains(fmt.Sprint(err, f.notes), "hunter2") {
		t.Error(err, f.notes)
	}
}
