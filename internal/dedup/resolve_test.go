package dedup_test

import (
	"context"
	"crypto/sha1"
	"fmt"
	"strings"
	"sync"
	"testing"

	"revenant/index"
	"revenant/internal/dedup"
	"revenant/internal/testkit"
)

const selectRefs = "SELECT SUBSTR(uri, 20), SUBSTR(ref_uri, 20), SUBSTR(ref_date, 1, 4) FROM uri_records ORDER BY uri"

func TestTheEarliestIsTheOriginal(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.scan(write(t, "late.warc.gz", page("c", "2003", "same"), page("b", "2002", "same"), page("d", "2000", "other")))
		equal(t, f.resolve(), dedup.Resolved{Records: 3, Duplicates: 1, Marked: 1})
		f.scan(write(t, "early.warc.gz", page("a", "2001", "same")))
		equal(t, f.resolve(), dedup.Resolved{Records: 4, Duplicates: 2, Marked: 1, Corrected: 1})
		f.wantRows(selectRefs, "a - -", "b a 2001", "c a 2001", "d - -")
		equal(t, f.resolve(), dedup.Resolved{Records: 4, Duplicates: 2})

		equal(t, must(f.Forget(t.Context(), "early.warc.gz")), 1)
		f.wantRows(countChains, "0")
		f.resolve()
		f.wantRows(selectRefs, "b - -", "c b 2002", "d - -")
	})
}

const insertRecord = "INSERT INTO uri_records (warc_id, warc_offset, warc_len, uri, datetime, digest, ref_id, ref_uri, ref_date) VALUES "

func TestUploadersRowsAreChecked(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		hex, base32 := fmt.Sprintf("sha1:%x", sha1.Sum([]byte("x"))), testkit.Digest("x")
		insert := func(name, date, digest string, ref ...any) {
			f.exec(insertRecord+"(1, 0, 1, ?, ?, ?, ?, ?, ?)", append([]any{"http://example.org/" + name, date, digest}, ref...)...)
		}
		insert("a", "2001-01-01T08:00:00+09:00", hex, 2, "http://example.org/b", "2000") // the earliest, in UTC
		insert("b", "2000-12-31T23:30:00Z", base32, nil, nil, nil)
		insert("c", "2002-01-01T00:00:00.5Z", strings.ToUpper(hex), 1, "http://example.org/A", "2001-01-01T08:00:00+09:00")
		insert("d", "some day", strings.ToLower(base32), 99, nil, nil)
		insert("e", "2003-01-01T00:00:00Z", testkit.Digest("y"), 1, "http://example.org/a", "2001-01-01T08:00:00+09:00")
		insert("f", "2003-01-01T00:00:00Z", "sha1:?", nil, "", nil)
		insert("g", "2004-01-01T00:00:00Z", "sha1:?", nil, nil, nil)
		equal(t, f.resolve(), dedup.Resolved{Records: 7, Duplicates: 3, Marked: 1, Corrected: 5, BadDigests: 2})
		f.wantRows(selectRefs, "a - -", "b a 2001", "c a 2001", "d a 2001", "e - -", "f - -", "g - -")
	})
}

// upload adds rows with one digest, as another tool would.
func (f *fixture) upload(count int, year string) {
	row := fmt.Sprintf(",(1, 0, 1, 'http://example.org/%s', '%[1]s-01-01T00:00:00Z', '%s', NULL, NULL, NULL)", year, testkit.Digest("x"))
	f.exec(insertRecord + strings.Repeat(row, count)[1:])
}

const selectOriginals = "SELECT SUBSTR(ref_uri, 20), COUNT(*) FROM uri_records GROUP BY ref_uri ORDER BY ref_uri"

func TestAStaleWorkerDoesNoHarm(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.upload(1100, "2005")
		other := open(t, f.address)
		other.onProgress = func(index.Progress) { f.wantRows(countChains, "0") }
		var once sync.Once
		f.onProgress = func(p index.Progress) {
			if p.Total > 0 { // It has written some references, and has more to write.
				once.Do(func() {
					f.upload(1, "2001")
					other.resolve()
				})
			}
			f.wantRows(countChains, "0")
		}
		f.resolve()
		f.wantRows(selectOriginals, "- 1", "2001 1100")
	})
}

func TestFollow(t *testing.T) {
	t.Parallel()
	f := onSQLite(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	f.upload(2, "2005")
	check(f.Follow(ctx, func(n dedup.Resolved) {
		if n.Records == 2 {
			f.upload(1, "2001")
		} else {
			stop()
		}
	}))
	f.wantRows(selectOriginals, "- 1", "2001 2")
}
