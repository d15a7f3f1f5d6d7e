package index

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"revenant/internal/interrupt"
)

// Indexing leaves this much of the archive's disk free, or a quarter of a very small disk. The
// indexes need room to merge their files.
const spaceReserve = 256 << 20

// diskSpace returns the free bytes on the archive's disk and how many of them to leave. A disk
// that does not tell is taken to have room.
func (a *Archive) diskSpace() (free, reserve int64) {
	usage, err := a.diskUsage(a.dir)
	if err != nil || usage.TotalBytes == 0 {
		return -1, -1
	}
	return int64(usage.AvailBytes), min(spaceReserve, int64(usage.TotalBytes/4))
}

// waitForSpace pauses work for as long as the archive's disk is nearly full.
func (a *Archive) waitForSpace(ctx context.Context, work *activity) error {
	free, reserve := a.diskSpace()
	if free >= reserve {
		return ctx.Err()
	}
	reason := fmt.Sprintf("the disk of %s has only %s free; work goes on once it has %s",
		a.dir, humanize.Bytes(uint64(free)), humanize.Bytes(uint64(reserve)))
	work.update(true, func(p *Progress) { p.Paused = reason })
	defer work.update(true, func(p *Progress) { p.Paused = "" })
	for free < reserve {
		if err := interrupt.Sleep(ctx, time.Second); err != nil {
			return err
		}
		free, reserve = a.diskSpace()
	}
	return nil
}
