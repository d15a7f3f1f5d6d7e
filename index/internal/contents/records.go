package contents

import (
	"errors"
	"io"
	"strings"

	"revenant/index/warc"
)

// walkRecords yields the target of each record of a WARC or ARC, and what its payload holds.
func (w *walker) walkRecords(content *io.SectionReader, at location) error {
	container, err := warc.NewContainer(content, content.Size())
	if err != nil {
		return err
	}
	err = w.scanRecords(container, content.Size(), at)
	if !errors.Is(err, warc.ErrNotSeekable) {
		return err
	}
	inflated := container.Inflate(func(problem warc.Problem) { w.markIfDamage(at, problem) })
	defer inflated.Close()
	stream := w.limitUnpacking(inflated)
	return w.spool(stream, func(plain *io.SectionReader) error {
		if err := w.checkStream(stream, at); err != nil {
			return err
		}
		container, err := warc.NewContainer(plain, plain.Size())
		if err != nil {
			return err
		}
		return w.scanRecords(container, plain.Size(), at)
	})
}

func (w *walker) scanRecords(container *warc.Container, size int64, at location) error {
	// Scan may pass a record to read twice, so its item is yielded only when step is called.
	var last Item
	var payloadErr error
	read := func(record *warc.Reader) {
		last = Item{URL: strings.Clone(record.URL)}
		if isMailHeader(record) {
			last.MessageID, last.Original = readMailHeader(record)
		} else if payloadErr == nil {
			payloadErr = w.walkPayload(record, at)
		}
	}
	step := func(step warc.Step) error {
		if payloadErr != nil {
			return payloadErr
		}
		if step.Problem != nil {
			w.markIfDamage(at, *step.Problem)
		}
		item := last
		last = Item{}
		if item.URL == "" {
			return nil
		}
		return w.yield(item, at)
	}
	return container.Scan(w.ctx, 0, size, read, step)
}

// walkPayload leaves it to the scan to report a record that cannot be read.
func (w *walker) walkPayload(record *warc.Reader, at location) error {
	if record.Type != "response" && record.Type != "resource" && record.Type != "conversion" {
		return nil
	}
	if message, err := record.Message(); err == nil {
		return w.walkEnclosed(message, record.URL, at)
	}
	return nil
}

func (w *walker) markIfDamage(at location, problem warc.Problem) {
	if problem.Lost {
		w.markIncomplete(at, errors.New(problem.Message))
	}
}
