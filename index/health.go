package index

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"

	"revenant/index/internal/archivedir"
)

// Repair opens an archive that may be damaged. It reads every byte of both indexes, and rebuilds
// from what is sound whichever is not. Reindex must follow, to read again what was lost. Repair
// fails if the user's rules cannot be read.
func Repair(ctx context.Context, path string) (*Archive, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dir, err := archivedir.OpenRepaired(ctx, path, vfs.Default)
	if err != nil {
		return nil, err
	}
	a, err := assemble(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := a.text.Repair(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	dir.ForgetDamage()
	a.repaired.Store(true)
	return a, nil
}

// quickCheck is how many bytes of each index Check reads.
const quickCheck = 32 << 20

// Check returns damage to the archive's indexes, or the failure of a merge or a flush, or nil. It
// is quick at any size: it looks at every file, reads the smallest whole, and remembers what
// earlier commands met. Verify reads everything.
func (a *Archive) Check(ctx context.Context) error {
	if err := a.check(ctx, quickCheck); err != nil {
		return err
	}
	if earlier := a.dir.RememberedDamage(); earlier != "" {
		return errors.New(earlier)
	}
	return nil
}

// check reads up to a budget of each index's bytes, or all if that is negative.
func (a *Archive) check(ctx context.Context, budget int64) error {
	err := a.dir.Check(ctx, budget)
	if err == nil {
		err = a.text.Check(ctx, budget)
	}
	a.rememberDamage(err)
	if err == nil && budget < 0 {
		a.dir.ForgetDamage()
	}
	return err
}

// Restored returns a line for each small file of the archive, such as the rules, that was found
// damaged and has been written again from its spare copy. Each is returned once.
func (a *Archive) Restored() []string {
	var lines []string
	for _, path := range a.dir.TakeRestored() {
		lines = append(lines, path+" was damaged or missing, and has been written again. Nothing is lost, but check the disk.")
	}
	return lines
}

func (a *Archive) rememberDamage(err error) {
	if found, isDamage := errors.AsType[*DamageError](err); isDamage {
		a.dir.RememberDamage(found)
	}
}

func isDamage(err error) bool {
	_, found := errors.AsType[*DamageError](err)
	return found
}
