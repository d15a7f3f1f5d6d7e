package replay

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"revenant/index/period"
	"revenant/replay/internal/address"
)

// bodyLimit is the largest request body that is read to find its capture.
const bodyLimit = 2 << 20

// An exchange is one request for an archived URL, by any way in.
type exchange struct {
	*Handler
	w        http.ResponseWriter
	r        *http.Request
	visit    address.Visit
	url      string
	modifier string
	date     period.Period
}

// The methods below that return a bool have answered the request when it is false.

func (x *exchange) readDate(text string) bool {
	if text == "" {
		return true
	}
	var err error
	if x.date, err = period.Parse(text); err != nil {
		x.problem(http.StatusBadRequest, "That date is not possible", err.Error()+".")
	}
	return err == nil
}

func (x *exchange) readAcceptDatetime() bool {
	text := x.r.Header.Get("Accept-Datetime")
	t, err := http.ParseTime(text)
	if err != nil {
		x.problem(http.StatusBadRequest, "That date is not possible",
			fmt.Sprintf("Accept-Datetime is %q: write it like Tue, 27 Oct 2009 15:04:05 GMT.", text))
	}
	x.date = period.At(t)
	return err == nil
}

// replay serves a site origin's or the proxy's request.
func (x *exchange) replay() {
	if x.grantCrossOrigin() {
		return
	}
	if result, ok := x.resolve(); ok {
		x.answer(&result)
	}
}

func (x *exchange) resolve() (Result, bool) {
	if x.r.Header.Get("Service-Worker") != "" {
		http.Error(x.w, "An archived service worker would take over replay, so none is served.", http.StatusForbidden)
		return Result{}, false
	}
	request := Request{
		URL: x.url, Date: x.date, Collection: x.visit.Collection, Method: x.r.Method,
		Private: !x.options.Public && x.visit.Way != address.Origin,
	}
	if !isRead(x.r) && !x.readBody(&request) {
		return Result{}, false
	}
	result, err := x.resolver.Resolve(x.r.Context(), request)
	if err != nil {
		x.fail(err)
	}
	return result, err == nil
}

func (x *exchange) readBody(request *Request) bool {
	body, err := io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, bodyLimit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		x.problem(http.StatusRequestEntityTooLarge, "That request is too large", fmt.Sprintf("A request's body may have up to %d MiB.", bodyLimit>>20))
	} else if err != nil {
		x.problem(http.StatusBadRequest, "That request is not whole", "Its body did not arrive in full within a minute.")
	}
	request.ContentType, request.Body = x.r.Header.Get("Content-Type"), body
	return err == nil
}

// answer acts on what the resolver found.
func (x *exchange) answer(result *Result) {
	if result.Capture.Private {
		withdrawCrossOrigin(x.w.Header())
		if x.visit.Way == address.Proxy && !x.admitPrivate() {
			return
		}
	}
	if result.Matched != "" {
		x.w.Header().Set("Revenant-Matched", address.Escape(result.Capture.URL)+"; variant="+result.Matched)
	}
	switch {
	case result.Redirect != "":
		redirect(x.w, x.visit.Address(result.Redirect, x.modifier), http.StatusFound)
	case result.flaw == loops && x.modifier != address.Identity:
		x.problem(http.StatusNotFound, "Only a redirect was captured",
			"All that the archive has of "+x.url+" is a redirect that leads back to it.")
	case result.flaw == noContent:
		x.problem(http.StatusNotFound, "The content was not captured",
			"All that the archive has of "+x.url+" is a header without content, such as “not modified”.")
	default:
		if err := x.serveCapture(result); err != nil {
			x.fail(err)
		}
	}
}

// admitPrivate moves a private capture out of reach of archived pages that share its host.
func (x *exchange) admitPrivate() bool {
	shared, err := x.hasPublicHost(x.url)
	if err != nil {
		x.fail(err)
		return false
	}
	if shared {
		place := address.Wayback{Collection: x.visit.Collection, Date: x.date.Digits(), URL: x.url}
		redirect(x.w, x.home()+place.Path(), http.StatusTemporaryRedirect)
	}
	return !shared
}

// home returns the UI's address without a final slash. It is empty on the UI's own host.
func (x *exchange) home() string {
	switch {
	case x.visit.Way == address.Path:
		return ""
	case x.visit.Way == address.Proxy:
		return "http://" + proxyName
	case x.visit.Port == "":
		return "http://localhost"
	}
	return "http://localhost:" + x.visit.Port
}
