package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"revenant/cmd/revenant/internal/console"
	"revenant/index"
	"revenant/internal/recovery"
)

// recoverOutput shows a recovery on the console, and copies that to a log if there is one.
type recoverOutput struct {
	localOutput
	log  *console.Console
	file *os.File
}

func newRecoverOutput(c *console.Console, logPath string) (out *recoverOutput, err error) {
	out = &recoverOutput{localOutput: localOutput{c}, log: console.New(io.Discard, io.Discard)}
	if logPath != "" {
		out.file, err = os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		out.log = console.New(out.file, out.file)
	}
	return out, err
}

func (o *recoverOutput) Write(p []byte) (int, error) {
	return io.MultiWriter(o.Console, o.log).Write(p)
}

func (o *recoverOutput) Notify(line string) {
	o.Console.Notify(line)
	o.log.Notify(line)
}

// close writes the command's error to the log, if there is one, and closes it. It returns that error,
// joined with any from closing.
func (o *recoverOutput) close(outcome error) error {
	if o.file == nil {
		return outcome
	}
	if outcome != nil && outcome.Error() != "" {
		o.log.Notify("revenant: " + outcome.Error())
	}
	return errors.Join(outcome, o.file.Close())
}

// years prints a bar chart of the captures in each year. dated says that --dates has limited them.
func (o *recoverOutput) years(years []recovery.Year, dated bool) {
	const widest = 30
	switch {
	case len(years) == 0 && dated:
		fmt.Fprintln(o, "No captures are listed from those dates.")
		return
	case len(years) == 0:
		fmt.Fprintln(o, "No captures are listed.")
		return
	}
	most := 0
	for _, y := range years {
		most = max(most, y.Captures)
	}
	fmt.Fprintln(o, "Captures by year (--dates leaves years out):")
	for _, y := range years {
		bar := strings.Repeat("#", 1+(widest-1)*y.Captures/most)
		fmt.Fprintf(o, "  %d  %-*s  %s of %s\n",
			y.Year, widest, bar, console.Count(y.Captures, "capture"), console.Count(y.URLs, "URL"))
	}
}

func (o *recoverOutput) progress(p recovery.Progress) {
	done := int64(p.Recovered + p.Kept + p.Missing)
	o.Progress(index.Progress{Phase: console.Recovering, Done: done, Total: done + int64(p.Queued)})
}

func (o *recoverOutput) missing(url, why string) {
	fmt.Fprintln(o, console.Plain("MISSING "+url+": "+why))
}
