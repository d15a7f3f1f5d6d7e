package dedup_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"revenant/index"
	"revenant/internal/dedup"
	"revenant/internal/dedup/internal/input"
	"revenant/internal/testkit"
)

const (
	victimVariable = "REVENANT_TEST_KILLED_STEP"
	crawlRecords   = 1100 // more than one transaction resolves
	crawlMaxSize   = 100_000
)

// midway reports whether a step has written some of its work, and not all.
func midway(p index.Progress) bool {
	return p.Phase != index.Reading && p.Done > p.Total/2 && p.Done < p.Total
}

// runVictim is a process that is killed in the middle of a step. Its arguments are a database and a path.
func runVictim(step string) {
	ctx := context.Background()
	db := must(dedup.Open(ctx, os.Args[1], dedup.Options{Progress: func(p index.Progress) {
		if midway(p) {
			fmt.Print("killed")
			check(must(os.FindProcess(os.Getpid())).Kill())
			select {}
		}
	}}))
	switch step {
	case "scan":
		must(db.Scan(ctx, os.Args[2:], ""))
	case "resolve":
		must(db.Resolve(ctx))
	case "release":
		must(db.Release(ctx, dedup.ReleaseOptions{Out: os.Args[2], MaxSize: crawlMaxSize}))
	}
	os.Exit(0)
}

func (f *fixture) kill(step, path string) {
	f.t.Helper()
	victim := exec.Command(must(os.Executable()), f.address, path)
	victim.Env = append(os.Environ(), victimVariable+"="+step, "TMPDIR="+f.t.TempDir())
	if output, err := victim.CombinedOutput(); err == nil || string(output) != "killed" {
		f.t.Fatalf("%s ended with %v: %s", step, err, output)
	}
}

// writeCrawl has two payloads: an empty one, and one that every fiftieth record has.
func writeCrawl(t *testing.T) string {
	var records []testkit.Record
	for i := range crawlRecords {
		if records = append(records, page(fmt.Sprint(i), "2001", "")); i%50 == 0 {
			records[i].Body = noise(1, 2000)
		}
	}
	return write(t, "crawl.warc.gz", records...)
}

const selectCounts = "SELECT (SELECT COUNT(*) FROM warc_records), COUNT(*), COUNT(ref_id) FROM uri_records"

func TestEachStepSurvivesAKill(t *testing.T) {
	t.Parallel()
	crawl := writeCrawl(t)
	for name, database := range map[string]func(*testing.T) *fixture{"sqlite": onSQLite, "mariadb": onMariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := database(t)
			f.kill("scan", crawl)
			f.wantRows(selectCounts, "0 0 0")
			f.scan(crawl)
			f.kill("resolve", "")
			f.wantRows(selectCounts, "1 1100 1000")
			f.resolve()
			f.wantRows(selectCounts, "1 1100 1098")
			if name == "mariadb" {
				killRelease(t, f)
			}
		})
	}
}

func killRelease(t *testing.T, f *fixture) {
	whole, want := f.release(dedup.ReleaseOptions{MaxSize: crawlMaxSize})
	o := dedup.ReleaseOptions{Out: filepath.Join(t.TempDir(), "release"), MaxSize: crawlMaxSize}
	f.kill("release", o.Out)
	finished := contents(whole)
	for name, digest := range contents(o.Out) {
		if name != ".unfinished" && digest != finished[name] {
			t.Errorf("%s is not as it will be", name)
		}
	}
	first := must(os.Stat(warcsIn(o.Out)[0]))
	_, got := f.release(o)
	equal(t, got, want)
	equal(t, contents(o.Out), finished)
	if !os.SameFile(first, must(os.Stat(warcsIn(o.Out)[0]))) {
		t.Error("a finished WARC was written again")
	}

	// With other options, nothing of the unfinished release stays.
	o.Out = filepath.Join(t.TempDir(), "release")
	f.kill("release", o.Out)
	_, got = f.release(dedup.ReleaseOptions{Out: o.Out})
	equal(t, []int64{got.Records, int64(len(warcsIn(o.Out)))}, []int64{crawlRecords, 1})
	f.wantNote("begins again")
}

// Neither of these can be a parallel test: one crashes the server that the others share, and one
// sets variables. Both mostly wait for their servers, so they run side by side.
func TestServers(t *testing.T) {
	var both sync.WaitGroup
	both.Go(func() { t.Run("each step survives a crash of the database", crashDatabase) })
	both.Go(func() { t.Run("files in S3", filesInS3) })
	both.Wait()
}

func crashDatabase(t *testing.T) {
	f := onMariaDB(t)
	var restarts sync.WaitGroup
	var crashed []index.Phase
	f.onProgress = func(p index.Progress) {
		surveying := p.Phase == index.Reading && len(crashed) == 2 // A release reads its rows then.
		if (surveying || midway(p) && p.Phase != input.Releasing) && !slices.Contains(crashed, p.Phase) {
			crashed = append(crashed, p.Phase)
			restarts.Wait()
			server.Kill()
			restarts.Go(func() { check(server.Restart()) })
		}
	}
	equal(t, f.scan(writeCrawl(t)), dedup.Scanned{Files: 1, Records: crawlRecords})
	_, summary := f.release(dedup.ReleaseOptions{})
	restarts.Wait()
	equal(t, crashed, []index.Phase{input.Registering, input.Resolving, index.Reading})
	equal(t, []int64{summary.Records, summary.Revisits}, []int64{crawlRecords, 21})
	f.wantRows(selectCounts, "1 1100 1098")
	f.wantNote("was lost")
}
