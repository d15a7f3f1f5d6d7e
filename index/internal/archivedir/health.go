package archivedir

import (
	"context"
	"errors"
	"os"
	"slices"

	"revenant/internal/damage"
)

// Check rewrites any of the small files that is damaged, and returns the first damage in the capture
// index. It reads up to a budget of the index's bytes, or all if that is negative.
func (d *Dir) Check(ctx context.Context, budget int64) error {
	if err := d.restoreFiles(); err != nil {
		return err
	}
	return d.Store.Check(ctx, budget)
}

// restoreFiles rewrites the marker, and any copy of the rules or of the list, if it is damaged or missing.
func (d *Dir) restoreFiles() error {
	d.rulesLock.Lock()
	restored, rulesErr := d.rulesFile.Restore()
	var markerErr error
	if format, _ := readMarker(d.path); format < FormatVersion {
		markerErr = d.writeMarker()
		restored = append(restored, d.join(markerFile))
	}
	d.rulesLock.Unlock()

	d.listLock.Lock()
	lists, listErr := d.list.Restore()
	d.listLock.Unlock()

	d.damageLock.Lock()
	defer d.damageLock.Unlock()
	d.restored = slices.Concat(d.restored, restored, lists)
	return errors.Join(rulesErr, markerErr, listErr)
}

// TakeRestored returns the small files that were found damaged or missing, and have been written
// again, since it was last called.
func (d *Dir) TakeRestored() []string {
	d.damageLock.Lock()
	defer d.damageLock.Unlock()
	restored := d.restored
	d.restored = nil
	return restored
}

// RememberDamage keeps the first damage that is met, also for later processes, since finding it again
// may take reading the whole archive.
func (d *Dir) RememberDamage(found *damage.Error) {
	d.damageLock.Lock()
	defer d.damageLock.Unlock()
	if d.damage == "" {
		d.damage = found.Error()
		_ = os.WriteFile(d.join(damageFile), []byte(d.damage), 0o600) // Whoever met the damage reports it anyway.
	}
}

// RememberedDamage returns the line that RememberDamage kept, or "".
func (d *Dir) RememberedDamage() string {
	d.damageLock.Lock()
	defer d.damageLock.Unlock()
	return d.damage
}

// ForgetDamage follows a repair, or a check of every byte that found nothing.
func (d *Dir) ForgetDamage() {
	d.damageLock.Lock()
	defer d.damageLock.Unlock()
	d.damage = ""
	_ = os.Remove(d.join(damageFile)) // There is seldom one.
}

func (d *Dir) loadDamage() {
	noted, _ := os.ReadFile(d.join(damageFile)) // There is seldom one.
	d.damageLock.Lock()
	defer d.damageLock.Unlock()
	d.damage = string(noted)
}
