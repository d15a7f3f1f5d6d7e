package resolve

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"revenant/index/internal/view"
	"revenant/index/urlkey"
)

// longestChain is how many redirects are followed in search of a loop. Browsers give up at 20.
const longestChain = 20

// leadsBack reports whether a client that is redirected to target would go round in a circle.
//
// Each later step is taken to be that URL's first choice, without looking for loops from there.
// So all URLs on a circle see the same circle, and each falls back on its next capture.
func (r *resolution) leadsBack(target string) (bool, error) {
	if !r.isGET() {
		return false, nil // the client follows with a GET, which is another request
	}
	if looping, known := r.looping[target]; known {
		return looping, nil
	}
	looping, err := r.followChain(target)
	if r.looping == nil {
		r.looping = map[string]bool{}
	}
	r.looping[target] = looping
	return looping, err
}

func (r *resolution) followChain(target string) (looping bool, err error) {
	visited := append(slices.Clip(r.via), spellingOf(r.request.URL))
	for range longestChain {
		here := spellingOf(target)
		if slices.Contains(visited, here) {
			return true, nil
		}
		if !r.followRedirects {
			return false, nil
		}
		visited = append(visited, here)
		step := &resolution{ctx: r.ctx, view: r.view, request: r.request}
		step.request.URL, _, _ = strings.Cut(target, "#")
		next, err := step.choose(step.request.URL)
		if err != nil || !next.usable() {
			return false, err
		}
		target = cmp.Or(step.slashRedirect(&next.capture), next.redirect)
		if target == "" {
			return false, nil
		}
	}
	return true, nil
}

func (r *resolution) isGET() bool {
	method := r.request.Method
	return method == "" || method == http.MethodGet || method == http.MethodHead
}

// addressShown returns the URL at which a client would get a capture that was found under url.
// A relative Location leads on from there, and not from the URL that was captured.
func (r *resolution) addressShown(c *view.Capture, url string) string {
	if url != r.request.URL {
		return r.request.URL
	}
	return cmp.Or(r.slashRedirect(c), url)
}

// slashRedirect returns the request's URL with the capture's final slash, if that differs.
func (r *resolution) slashRedirect(c *view.Capture) string {
	if c.URL == r.request.URL || !r.isGET() {
		return ""
	}
	return withSlash(r.request.URL, spellingOf(c.URL).isDirectory())
}

// withSlash returns url with or without a final slash on its path, or "" if it already is so.
func withSlash(url string, wanted bool) string {
	if !urlkey.Split(url).HasServer() || spellingOf(url).isDirectory() == wanted {
		return ""
	}
	path, query, hasQuery := strings.Cut(url, "?")
	if wanted {
		path += "/"
	} else {
		path = strings.TrimRight(path, "/")
	}
	if hasQuery {
		path += "?" + query
	}
	if spellingOf(path).isDirectory() != wanted { // the slash is the root's, or is escaped
		return ""
	}
	return path
}
