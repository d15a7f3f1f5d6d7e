package ui

import (
	"errors"
	"net/http"
	"strings"

	"revenant/index"
)

// A pageError is an error with the status and the words that the visitor is shown.
type pageError struct {
	status        int
	title, detail string
}

func (e *pageError) Error() string { return e.detail }

var errNoPage = &pageError{
	http.StatusNotFound, "There is no such page", "To open an archived page, type its address in the search box.",
}

func badRequest(detail string) error {
	return &pageError{http.StatusBadRequest, "That cannot be done", detail}
}

type errorView struct {
	layout
	Detail string
}

// explain puts an error into words for a visitor. It logs any error that is not a pageError
// already.
func (u *UI) explain(r *http.Request, err error) *pageError {
	if why, ok := errors.AsType[*pageError](err); ok {
		return why
	}
	if errors.Is(err, index.ErrWithheld) {
		return errNoPage
	}
	if r.Context().Err() == nil {
		u.options.Log.Error("a page met an error", "request", r.RequestURI, "error", err)
	}
	why := &pageError{http.StatusInternalServerError, "The archive could not be read", err.Error()}
	if _, ok := errors.AsType[*index.SourceError](err); ok {
		why.status = http.StatusServiceUnavailable
		why.title = "Its source is offline or has changed"
	} else if errors.Is(err, index.ErrNoOriginal) {
		why.status = http.StatusNotFound
		why.title = "This is a revisit whose original is not here"
	}
	if u.archive.IsPublic() { // An error may name a file, which the public must not learn.
		why.detail = "Whoever runs this archive can see the cause."
	}
	return why
}

type replayErrorView struct {
	layout
	Home, Detail string
	Status       int
}

// ReplayError answers with a page that explains a status. The page loads nothing, so it can be
// served on any origin. The home address is as in Miss.Home.
func (u *UI) ReplayError(w http.ResponseWriter, _ *http.Request, status int, title, detail, home string) {
	v := &replayErrorView{layout: layout{Title: title}, Home: strings.TrimSuffix(home, "/"), Detail: detail, Status: status}
	u.renderStandalone(w, status, "replayerror", v)
}
