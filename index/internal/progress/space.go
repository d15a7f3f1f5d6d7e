package progress

import (
	"context"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize"

	"revenant/internal/interrupt"
)

// Indexing leaves this much of the archive's disk free, or a quarter of a very small disk. The
// indexes need room to merge their files.
const spaceReserve = 256 << 20

// Space watches the room on the disk that holds a folder.
type Space struct {
	Dir   string
	Usage func(dir string) (vfs.DiskUsage, error)
}

// Free returns the free bytes on the archive's disk and how many of them to leave. A disk
// that does not tell is taken to have room.
func (s *Space) Free() (free, reserve int64) {
	usage, err := s.Usage(s.Dir)
	if err != nil || usage.TotalBytes == 0 {
		return -1, -1
	}
	return int64(usage.AvailBytes), min(spaceReserve, int64(usage.TotalBytes/4))
}

// Wait pauses a task for as long as the archive's disk is nearly full.
func (s *Space) Wait(ctx context.Context, task *Task) error {
	free, reserve := s.Free()
	if free >= reserve {
		return ctx.Err()
	}
	reason := fmt.Sprintf("the disk of %s has only %s free; work goes on once it has %s",
		s.Dir, humanize.Bytes(uint64(free)), humanize.Bytes(uint64(reserve)))
	task.update(true, func(p *Progress) { p.Paused = reason })
	defer task.update(true, func(p *Progress) { p.Paused = "" })
	for free < reserve {
		if err := interrupt.Sleep(ctx, time.Second); err != nil {
			return err
		}
		free, reserve = s.Free()
	}
	return nil
}
