package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"revenant/cmd/bench/internal/corpus"
	"revenant/cmd/bench/internal/process"
)

// looseFiles returns a folder of small pages, twenty to a subfolder.
func (b *bench) looseFiles(count int) (c crawl, err error) {
	c = crawl{set: corpus.Tiny, count: scaled(b, count)}
	c.dir, err = b.corpus(fmt.Sprintf("files-%d", c.count), func(dir string) error {
		return corpus.WriteFolder(b.ctx, dir, c.set, c.count)
	})
	return c, err
}

func measureUnchanged(b *bench) error {
	c, err := b.looseFiles(20_000)
	if err != nil {
		return err
	}
	archive := b.path("archive")
	for _, label := range []string{"add " + asNumber(float64(c.count)) + " files", "add them again"} {
		usage, err := b.add(archive, c.count, c.dir)
		if err != nil {
			return err
		}
		b.cost(label, usage)
	}
	if !b.haveProgram("strace", "system calls") {
		return nil
	}
	if _, err := process.Run(b.command("strace", "-f", "-c", "-U", "calls,name", "-o", "calls.txt", "-e", "trace=%%stat,openat",
		b.revenant, "add", "--archive", archive, c.dir)); err != nil {
		return err
	}
	table, err := os.ReadFile(b.path("calls.txt"))
	if err != nil {
		return err
	}
	var stats, opens float64
	for line := range strings.Lines(string(table)) {
		count, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		calls, _ := strconv.ParseFloat(count, 64) // Headings count as none.
		if strings.Contains(name, "stat") {
			stats += calls
		} else if strings.Contains(name, "open") {
			opens += calls
		}
	}
	if stats < float64(c.count) {
		return fmt.Errorf("fewer stats than files, so a change could go unseen:\n%s", table)
	}
	filesAndFolders := float64(c.count + c.count/corpus.TinySiteFiles)
	b.atMost("stats for each file or folder, to two digits", float64(int(stats/filesAndFolders*10+0.5))/10, 1, asNumber)
	b.figure("stats for "+asNumber(filesAndFolders)+" files and folders", stats, asNumber)
	b.figure("opens for the same", opens, asNumber)
	return nil
}

func measureFiles(b *bench) error {
	var each [2]timePerItem
	for i, count := range []int{100_000, 1_000_000} {
		c, err := b.looseFiles(count)
		if err != nil {
			return err
		}
		archive := b.path(strconv.Itoa(count))
		label := "add " + asNumber(float64(c.count)) + " files"
		usage, err := b.addFromDisk(archive, c)
		if err != nil {
			return err
		}
		b.memory(label, usage, 500e6)
		each[i] = perItem(usage, c.count)
		if usage, err = b.add(archive, c.count, c.dir); err != nil {
			return err
		}
		b.cost("add them again", usage)
	}
	b.judgeLinear("file", each[0], each[1])
	return nil
}

// timePerItem is the wall time and the CPU time for one record or file, in seconds.
type timePerItem struct{ wall, cpu float64 }

func perItem(u process.Usage, count int) timePerItem {
	return timePerItem{u.Wall.Seconds() / float64(count), u.CPU.Seconds() / float64(count)}
}

// judgeLinear checks that an item takes about as long in a large corpus as in a small one.
func (r *report) judgeLinear(item string, small, large timePerItem) {
	r.atMost("time for each "+item+", large corpus over small", large.wall/small.wall, 1.3, asNumber)
	r.figure("the same in CPU time", large.cpu/small.cpu, asNumber)
}
