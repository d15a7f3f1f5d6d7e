package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"revenant/cmd/bench/internal/process"
)

func measureAdd(b *bench) error {
	c, err := b.standardCrawl()
	if err != nil {
		return err
	}
	single := b.path("all.warc.gz")
	size, err := concatenate(single, c.files())
	if err != nil {
		return err
	}
	b.show("corpus", asNumber(float64(c.count))+" records, "+inBytes(float64(size)))
	archive := b.path("archive")
	var withText, fromOne, fromFour process.Usage
	for _, run := range []struct {
		label string
		usage *process.Usage
		args  []string
	}{
		{"add, with text", &withText, []string{c.dir}},
		{"add --no-text, from one WARC", &fromOne, []string{single, "--no-text"}},
		{"add --no-text", &fromFour, []string{c.dir, "--no-text"}},
	} {
		if *run.usage, err = b.addAnew(archive, c.count, run.args...); err != nil {
			return err
		}
		b.cost(run.label, *run.usage)
	}
	b.atMost("one WARC over four", fromOne.Wall.Seconds()/fromFour.Wall.Seconds(), 1.3, asNumber)
	if size, err = folderSize(archive); err != nil {
		return err
	}
	b.atMost("index for each capture", float64(size)/float64(c.count), 150, inBytes)

	if b.haveProgram("gzip", "gzip -dc") {
		gzip, err := process.Run(b.command("gzip", append([]string{"-dc"}, c.files()...)...))
		if err != nil {
			return err
		}
		b.cost("gzip -dc", gzip)
		b.atMost("add --no-text over gzip", fromFour.Wall.Seconds()/gzip.Wall.Seconds(), 0.45, asNumber)
		b.atMost("add with text over gzip", withText.Wall.Seconds()/gzip.Wall.Seconds(), 6, asNumber)
	}
	return compareIndexers(b, c, archive)
}

func (c crawl) files() []string {
	entries, _ := os.ReadDir(c.dir) // Whoever reads the files finds what is wrong with the folder.
	files := make([]string, len(entries))
	for i, entry := range entries {
		files[i] = filepath.Join(c.dir, entry.Name())
	}
	return files
}

// addAnew adds to an empty archive.
func (b *bench) addAnew(archive string, captures int, args ...string) (process.Usage, error) {
	if err := os.RemoveAll(archive); err != nil {
		return process.Usage{}, err
	}
	return b.add(archive, captures, args...)
}

func concatenate(path string, parts []string) (size int64, err error) {
	var readers []io.Reader
	for _, part := range parts {
		file, err := os.Open(part)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		readers = append(readers, file)
	}
	out, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	size, err = io.Copy(out, io.MultiReader(readers...))
	return size, cmp.Or(err, out.Sync(), out.Close())
}

// compareIndexers times other programs that write CDXJ, and checks ours against theirs.
func compareIndexers(b *bench, c crawl, archive string) error {
	ours, _, err := b.output(archive, "cdx")
	if err != nil {
		return err
	}
	for _, peer := range []struct{ name, program, argument string }{
		{"warcio.js", "warcio", "cdx-index"},
		{"pywb", "cdx-indexer", "--cdxj"},
	} {
		if !b.haveProgram(peer.program, peer.name) {
			continue
		}
		var theirs bytes.Buffer
		command := b.command(peer.program, append([]string{peer.argument}, c.files()...)...)
		command.Stdout = &theirs
		usage, err := process.Run(command)
		if err != nil && strings.Contains(err.Error(), "invalid choice") {
			b.show(peer.name, "not run: the warcio on PATH is Python's, not npm's")
			continue
		}
		if err := cmp.Or(err, sameIndex(ours, theirs.Bytes())); err != nil {
			return fmt.Errorf("%s: %w", peer.name, err)
		}
		b.cost(peer.name, usage)
		b.show("its CDXJ, sorted", "the same as ours")
	}
	return nil
}

// sameIndex compares our CDXJ with that of another program, ignoring the order of its lines and the
// spaces in its JSON.
func sameIndex(ours, theirs []byte) error {
	lines := func(index []byte) []string {
		return slices.Collect(strings.Lines(strings.NewReplacer(`": "`, `":"`, `", "`, `","`).Replace(string(index))))
	}
	got, want := lines(ours), lines(theirs)
	if len(got) != len(want) {
		return fmt.Errorf("our index has %d lines, and theirs %d", len(got), len(want))
	}
	slices.Sort(want)
	for i := range got {
		if got[i] != want[i] {
			return fmt.Errorf("the indexes differ at line %d:\n  ours   %s  theirs %s", i+1, got[i], want[i])
		}
	}
	return nil
}
