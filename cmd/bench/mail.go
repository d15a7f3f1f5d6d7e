package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"revenant/cmd/bench/internal/corpus"
)

func measureMail(b *bench) error {
	count := scaled(b, 50_000)
	mbox, err := b.corpus(fmt.Sprint("mail-", count), func(dir string) error {
		file, err := os.Create(filepath.Join(dir, "account.mbox"))
		if err != nil {
			return err
		}
		return errors.Join(corpus.WriteMbox(file, count), file.Close())
	})
	if err != nil {
		return err
	}
	size, err := folderSize(mbox)
	if err != nil {
		return err
	}
	b.show("messages", asNumber(float64(count))+" in "+inBytes(float64(size)))
	if err := measureMailIn(b, "mbox", mbox, count); err != nil {
		return err
	}
	warcs := b.path("converted")
	_, usage, err := b.output(b.path("unused"), "mail", mbox, "--out", warcs)
	if err != nil {
		return err
	}
	b.cost("the mail command", usage)
	return measureMailIn(b, "WARCs", warcs, count)
}

func measureMailIn(b *bench, kind, path string, count int) error {
	archive := b.path(kind)
	started := time.Now()
	_, usage, err := b.output(archive, "add", path)
	if err != nil {
		return err
	}
	b.atMost(kind+": until searchable", time.Since(started).Seconds(), 120, inSeconds)
	b.memory(kind+": add", usage, 1e9)
	_, err = b.serving(archive, func(s *server) error {
		for query, want := range map[string]int{corpus.MailMark(count - 1): 1, "type:mail": count} {
			var answer struct{ Total int }
			if err := s.json("/api/mail?q="+query, &answer); err != nil {
				return err
			}
			if answer.Total != want {
				return fmt.Errorf("%s finds %d messages, not %d", query, answer.Total, want)
			}
		}
		for _, visit := range []string{"the first time", "again"} {
			started := time.Now()
			if _, err := s.page("/mail", `class="letters`); err != nil {
				return err
			}
			b.atMost(kind+": the list, "+visit, time.Since(started).Seconds(), 0.1, inSeconds)
		}
		return nil
	})
	return err
}
