package replay

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"revenant/index"
	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/replay/internal/address"
	"revenant/replay/internal/api"
)

// serveProxied answers a request for an original URL.
func (h *Handler) serveProxied(w http.ResponseWriter, r *http.Request) {
	x := &exchange{
		Handler: h, w: w, r: r, url: r.RequestURI, date: h.date.get(),
		visit: address.Visit{Way: address.Proxy, Collection: h.options.Collection, Port: h.options.Port},
	}
	switch {
	case r.Method == http.MethodConnect:
		http.Error(w, "This server opens no tunnels.", http.StatusMethodNotAllowed)
	case strings.HasPrefix(r.URL.Path, address.Reserved):
		h.assets.ServeHTTP(w, r)
	case x.readProxyDate():
		w.Header().Add("Vary", "accept-datetime")
		x.replay()
	}
}

// readProxyDate takes the date from Accept-Datetime, or else from a user name that looks like one.
func (x *exchange) readProxyDate() bool {
	if x.r.Header.Get("Accept-Datetime") != "" {
		return x.readAcceptDatetime()
	}
	user, _ := credentials(x.r, "Proxy-Authorization")
	if len(user) >= len("2009") && strings.Trim(user, "0123456789-") == "" {
		return x.readDate(user)
	}
	return true
}

// hasPublicHost reports whether the proxy replays any capture of url's host that is not private.
func (x *exchange) hasPublicHost(url string) (bool, error) {
	_, found, err := api.First(x.archive.Lookup(x.r.Context(), index.Query{URL: url, Match: urlkey.Host, Collection: x.visit.Collection}))
	return found, err
}

const proxyDateSetting = "proxy-date"

// proxyDate is the date of proxied requests that bring none. One set in the UI is kept in the
// archive, for the next start that is given none.
type proxyDate struct {
	archive *index.Archive
	current atomic.Pointer[period.Period]
	setting sync.Mutex
}

func loadProxyDate(a *index.Archive, given period.Period) (*proxyDate, error) {
	stored, err := a.Setting(proxyDateSetting)
	if err == nil && given.IsZero() && stored != "" {
		given, err = period.Parse(stored)
	}
	d := &proxyDate{archive: a}
	d.current.Store(&given)
	return d, err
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
