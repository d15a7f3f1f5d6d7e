package replay

import (
	"sync"
	"sync/atomic"

	"revenant/index"
	"revenant/internal/period"
)

const proxyDateSetting = "proxy-date"

// proxyDate is the date for proxied requests that do not name one. A date that is set in the UI is
// stored in the archive, and is used again after a start without Options.Date.
type proxyDate struct {
	archive *index.Archive
	current atomic.Pointer[period.Period]
	setting sync.Mutex // keeps the stored date and current in step
}

func loadProxyDate(a *index.Archive, date period.Period) (*proxyDate, error) {
	stored := a.Setting(proxyDateSetting)
	if date.IsZero() && stored != "" {
		var err error
		if date, err = period.Parse(stored); err != nil {
			return nil, err
		}
	}
	d := &proxyDate{archive: a}
	d.current.Store(&date)
	return d, nil
}

func (d *proxyDate) get() period.Period { return *d.current.Load() }

func (d *proxyDate) set(date period.Period) error {
	d.setting.Lock()
	defer d.setting.Unlock()
	if err := d.archive.SetSetting(proxyDateSetting, date.Digits()); err != nil {
		return err
	}
	d.current.Store(&date)
	return nil
}
