package ui

import (
	"crypto/subtle"
	"errors"
	"net/http"

	"github.com/dustin/go-humanize"
)

const maxFormSize = 16_000

func forbidden(detail string) error {
	return &refusal{http.StatusForbidden, "Nothing was done", detail}
}

// admit lets a POST through only if it came from one of this server's own forms.
func (u *UI) admit(token string) error {
	if u.options.ReadOnly {
		return forbidden("This server is read-only.")
	}
	if token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(u.options.Token)) != 1 {
		return forbidden("The form did not come from this server, or the server has restarted since. Reload the page and try again.")
	}
	return nil
}

// changing parses and admits a small form.
func (u *UI) changing(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
		if err := r.ParseForm(); err != nil {
			return unreadableForm(err)
		}
		if err := u.admit(r.PostForm.Get("token")); err != nil {
			return err
		}
		return next(w, r)
	}
}

func unreadableForm(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &refusal{http.StatusRequestEntityTooLarge, "Nothing was done", "This form takes at most " + humanize.Bytes(uint64(tooLarge.Limit)) + "."}
	}
	return badRequest("What was sent could not be used: " + err.Error() + ".")
}
