package main

import (
	"bytes"
	"crypto/sha1"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"revenant/cmd/bench/internal/corpus"
	"revenant/cmd/bench/internal/process"
	"revenant/internal/testkit/mariadb"
)

const dedupMemory = 500e6

func measureDedup(b *bench) error {
	if err := os.Mkdir(b.path("mariadb"), 0o755); err != nil {
		return err
	}
	server, err := mariadb.Start(b.path("mariadb"))
	if errors.Is(err, mariadb.ErrAbsent) {
		b.show("dedup", "not run: "+err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	defer server.Kill()
	db, err := server.Open("bench")
	if err != nil {
		return err
	}
	defer db.Close()
	dedup := func(args ...string) (process.Usage, error) {
		_, usage, err := b.output(b.path("no-archive"), append([]string{"dedup", "--db", server.URL("bench")}, args...)...)
		if err == nil {
			b.memory(args[0], usage, dedupMemory)
		}
		return usage, err
	}
	if err := measureScanAndRelease(b, dedup); err != nil {
		return err
	}
	return measureResolve(b, db, dedup)
}

func measureScanAndRelease(b *bench, dedup func(...string) (process.Usage, error)) error {
	c, err := b.standardCrawl()
	if err != nil {
		return err
	}
	usage, err := dedup("scan", c.dir)
	if err != nil {
		return err
	}
	b.atLeast("scan: "+asNumber(float64(c.count))+" records into MariaDB", float64(c.count)/usage.Wall.Seconds(), 10_000, perSecond)

	out := b.path("release")
	defer os.RemoveAll(out)
	if usage, err = dedup("release", "--out", out); err != nil {
		return err
	}
	var summary struct {
		Revisits int
		Input    float64 `json:"input_bytes"`
		Saved    float64 `json:"saved_bytes"`
	}
	content, err := os.ReadFile(filepath.Join(out, "summary.json"))
	if err := errors.Join(err, json.Unmarshal(content, &summary)); err != nil {
		return err
	}
	lines, err := os.ReadFile(filepath.Join(out, "index.cdxj"))
	if err != nil {
		return err
	}
	if captures := bytes.Count(lines, []byte("\n")); captures != c.count {
		return fmt.Errorf("the release has %d captures, not %d", captures, c.count)
	}
	bytesPerSecond := func(n float64) string { return inBytes(n) + "/s" }
	b.atLeast("release: "+inBytes(summary.Input)+", resolving included", summary.Input/usage.Wall.Seconds(), 50e6, bytesPerSecond)
	b.show("release: saved", fmt.Sprintf("%s, with %s revisits", inBytes(summary.Saved), asNumber(float64(summary.Revisits))))
	return nil
}

// measureResolve fills the table as another tool would. Three rows in ten are duplicates.
func measureResolve(b *bench, db *sql.DB, dedup func(...string) (process.Usage, error)) error {
	rows := scaled(b, 1_000_000)
	payloads := max(1, rows*7/10)
	if _, err := db.ExecContext(b.ctx, "TRUNCATE TABLE uri_records"); err != nil {
		return err
	}
	const insert = "INSERT INTO uri_records (warc_id, warc_offset, warc_len, uri, datetime, digest) VALUES "
	var values []string
	for n := range rows {
		date := time.Unix(1e9+int64(n)*7919%int64(rows), 0).UTC().Format(time.RFC3339)
		digest := sha1.Sum(fmt.Append(nil, n%payloads))
		values = append(values, fmt.Sprintf("(1, %d, 1000, '%s%d.html', '%s', 'sha1:%x')",
			n*1000, corpus.SiteURL(n/20), n, date, digest))
		if len(values) < 5000 && n < rows-1 {
			continue
		}
		if _, err := db.ExecContext(b.ctx, insert+strings.Join(values, ",")); err != nil {
			return err
		}
		values = values[:0]
	}
	usage, err := dedup("resolve")
	if err != nil {
		return err
	}
	var marked int
	if err := db.QueryRowContext(b.ctx, "SELECT COUNT(ref_id) FROM uri_records").Scan(&marked); err != nil {
		return err
	}
	if marked != rows-payloads {
		return fmt.Errorf("%d rows were marked, not %d", marked, rows-payloads)
	}
	b.atMost("resolve: "+asNumber(float64(rows))+" rows, 30% duplicates", usage.Wall.Seconds(), 60, inSeconds)
	return nil
}
