package captures

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A faultGuard stands between Pebble and a disk that fails. Pebble cannot go on after a failed
// write to its log: it panics with its locks held. The guard ends the process first, with one
// clear line. What was committed before is whole.
type faultGuard struct {
	vfs.FS
	dir        string
	opened     atomic.Bool
	background chan error // failures of flushes and compactions, for whoever waits on one
}

func (g *faultGuard) describe(err error) error {
	return fmt.Errorf("the index in %s failed (%w): check that its disk is connected and has room, then run the command again", g.dir, err)
}

func (g *faultGuard) exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "revenant:", g.describe(err))
		os.Exit(1)
	}
}

// backgroundError is for work that Pebble retries for ever, which would make opening hang.
func (g *faultGuard) backgroundError(err error) {
	if !g.opened.Load() {
		g.exitOn(err)
	}
	select {
	case g.background <- err:
	default:
	}
}

func (*faultGuard) Infof(string, ...any)  {}
func (*faultGuard) Errorf(string, ...any) {}

func (g *faultGuard) Fatalf(format string, args ...any) {
	g.exitOn(fmt.Errorf(format, args...))
}

func (g *faultGuard) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := g.FS.Create(name, category)
	return g.guardLog(name, file, err)
}

func (g *faultGuard) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := g.FS.ReuseForWrite(oldName, name, category)
	return g.guardLog(name, file, err)
}

func (g *faultGuard) guardLog(name string, file vfs.File, err error) (vfs.File, error) {
	if filepath.Ext(name) != ".log" {
		return file, err
	}
	g.exitOn(err)
	return logFile{file, g}, nil
}

type logFile struct {
	vfs.File
	guard *faultGuard
}

func (f logFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	f.guard.exitOn(err)
	return n, nil
}

func (f logFile) Sync() error {
	f.guard.exitOn(f.File.Sync())
	return nil
}

func (f logFile) SyncData() error {
	f.guard.exitOn(f.File.SyncData())
	return nil
}

// Preallocate does nothing, so that a small archive stays small.
func (logFile) Preallocate(int64, int64) error { return nil }
