package ui

import (
	"net/http"

	"revenant/replay/internal/admission"
	"revenant/replay/internal/locale"
)

// Refuse answers with a page that says why a request must wait. If the request can be repeated, the page
// does so by itself, after the time that the caller has put in Retry-After. One that was too slow is left to its
// visitor, since an open tab could otherwise repeat it for ever.
func (u *UI) Refuse(w http.ResponseWriter, r *http.Request, refusal admission.Refusal) {
	v := &busyView{layout: layout{links: u.root()}, IsForm: r.Method != http.MethodGet}
	v.Reloads = !v.IsForm && refusal != admission.TooSlow
	switch refusal {
	case admission.TooMany:
		v.Title = locale.M("Too many requests at once")
		v.Detail = locale.M("Many requests from your address are already under way.")
	case admission.Preparing:
		v.Title = locale.M("This page is being prepared")
		v.Detail = locale.M("It covers a large part of the archive, which takes a while.")
	case admission.TooSlow:
		v.Title = locale.M("This page took too long")
		v.Detail = locale.M("It is often quicker the second time. If it is not, ask for less at once.")
	default:
		v.Title = locale.M("The archive is busy")
		v.Detail = locale.M("There is no room for another search or report just now. Archived pages open as usual.")
	}
	if v.Reloads {
		w.Header().Set("Refresh", w.Header().Get("Retry-After"))
	}
	u.renderStandalone(w, r, refusal.Status(), "busy", v)
}

type busyView struct {
	layout
	Detail  locale.Message
	IsForm  bool
	Reloads bool
}
