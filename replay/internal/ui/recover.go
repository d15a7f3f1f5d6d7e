package ui

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"revenant/index/period"
	"revenant/index/urlkey"
	"revenant/replay/internal/address"
)

// A Recoverer fetches lost sites from web archives, one at a time. It is safe for concurrent use.
type Recoverer interface {
	// Start returns at once. Its error says what is wrong with the request.
	Start(RecoveryRequest) error
	Stop()
	// Status is that of the running recovery, or else of the last.
	Status() RecoveryStatus
}

// A RecoveryRequest is the recovery form, as it was filled in.
type RecoveryRequest struct {
	URL                 string
	Extent              string // "page", "site", "all" or "holes"
	Dates, Repositories string
}

// A RecoveryStatus says how far a recovery has come. Its Request is empty before the first.
type RecoveryStatus struct {
	Request          RecoveryRequest
	URL              string    // that the request names
	Captured         time.Time // when to open it at, lest a later copy hide it; zero for the latest
	Folder           string    // where WARCs are written
	Running, Stopped bool

	Years                      map[int]int64 // the captures that are listed
	Recovered, Missing, Queued int
	Waiting                    string // why it sleeps
	Until                      time.Time
	Notes, Losses              []string
	Outcome, Failure           string
}

type extent struct{ Value, Label string }

var extents = []extent{
	{"site", "The site: follow links at or beneath the address"},
	{"all", "All that is listed there, linked or not"},
	{"page", "One page, with its pictures and styles"},
	{"holes", "Only the holes in a site that is here already"},
}

type recoverView struct {
	frame
	RecoveryStatus
	Form           RecoveryRequest
	Extents        []extent
	Listed         []listedYear
	MostCaptures   int64
	Done, Total    int
	Open           string
	Token, Refusal string
}

type listedYear struct {
	Year     int
	Captures int64
}

func (u *UI) canRecover() bool { return u.options.Recoverer != nil && !u.options.ReadOnly }

var errNoRecovery = forbidden("A recovery can be started only from a server on loopback that is not read-only.")

func (u *UI) recoverPage(w http.ResponseWriter, r *http.Request) error {
	if !u.canRecover() {
		return errNoRecovery
	}
	v := u.recoverView()
	if url := r.URL.Query().Get("url"); url != "" {
		v.Form.URL = url
	}
	if v.Running {
		w.Header().Set("Refresh", "2")
	}
	u.render(w, http.StatusOK, "recover", v)
	return nil
}

func (u *UI) recoverView() *recoverView {
	s := u.options.Recoverer.Status()
	v := &recoverView{
		frame: frame{Title: "Recover a site"}, RecoveryStatus: s, Form: s.Request, Extents: extents, Token: u.options.Token,
		Done: s.Recovered + s.Missing, Total: s.Recovered + s.Missing + s.Queued,
	}
	site := address.Wayback{URL: urlkey.Normalize(s.URL)}
	if !s.Captured.IsZero() {
		site.Date = period.Timestamp(s.Captured)
	}
	v.Open = site.Path()
	v.Form.Extent = cmp.Or(v.Form.Extent, extents[0].Value)
	for _, year := range slices.Sorted(maps.Keys(s.Years)) {
		v.Listed, v.MostCaptures = append(v.Listed, listedYear{year, s.Years[year]}), max(v.MostCaptures, s.Years[year])
	}
	return v
}

func (u *UI) startRecovery(w http.ResponseWriter, r *http.Request) error {
	if !u.canRecover() {
		return errNoRecovery
	}
	field := func(name string) string { return strings.TrimSpace(r.PostForm.Get(name)) }
	request := RecoveryRequest{field("url"), cmp.Or(field("extent"), extents[0].Value), field("dates"), field("repo")}
	if !slices.ContainsFunc(extents, func(e extent) bool { return e.Value == request.Extent }) {
		return badRequest("The extent must be site, all, page or holes.")
	}
	if err := u.options.Recoverer.Start(request); err != nil {
		v := u.recoverView()
		v.Form, v.Refusal = request, err.Error()
		u.render(w, http.StatusBadRequest, "recover", v)
		return nil
	}
	http.Redirect(w, r, "/_/recover", http.StatusSeeOther)
	return nil
}

func (u *UI) stopRecovery(w http.ResponseWriter, r *http.Request) error {
	if !u.canRecover() {
		return errNoRecovery
	}
	u.options.Recoverer.Stop()
	http.Redirect(w, r, "/_/recover", http.StatusSeeOther)
	return nil
}
