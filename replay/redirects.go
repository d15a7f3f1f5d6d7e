package replay

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"revenant/index"
	"revenant/replay/internal/address"
)

// longestChain is how many redirects are followed in search of a loop. Browsers give up at 20.
const longestChain = 20

// leadsBack reports whether a client that is redirected to target would go round in a circle.
//
// Each later step is taken to be that URL's first choice, without a search for loops of its own.
// So all URLs on a circle see the same circle, and each falls back on its next capture.
func (s *search) leadsBack(target string) (bool, error) {
	if !s.isGET() {
		return false, nil // the client follows with a GET, which is another request
	}
	if looping, known := s.looping[target]; known {
		return looping, nil
	}
	looping, err := s.followChain(target)
	if s.looping == nil {
		s.looping = map[string]bool{}
	}
	s.looping[target] = looping
	return looping, err
}

func (s *search) followChain(target string) (looping bool, err error) {
	visited := []spelling{spellingOf(s.request.URL)}
	for range longestChain {
		here := spellingOf(target)
		if slices.Contains(visited, here) {
			return true, nil
		}
		if !s.followRedirects {
			return false, nil
		}
		visited = append(visited, here)
		step := &search{ctx: s.ctx, archive: s.archive, request: s.request}
		step.request.URL, _, _ = strings.Cut(target, "#")
		next, err := step.choose(step.request.URL)
		if err != nil || !next.usable() {
			return false, err
		}
		if target = step.slashRedirect(&next.capture); target == "" {
			target = next.redirect
		}
		if target == "" {
			return false, nil
		}
	}
	return true, nil
}

func (s *search) isGET() bool {
	method := s.request.Method
	return method == "" || method == http.MethodGet || method == http.MethodHead
}

// addressShown returns the URL at which a client would get a capture that was found under url.
// A relative Location leads on from there, and not from the URL that was captured.
func (s *search) addressShown(c *index.Capture, url string) string {
	if url != s.request.URL {
		return s.request.URL
	}
	return cmp.Or(s.slashRedirect(c), url)
}

// slashRedirect returns the request's URL with the capture's final slash, if that differs.
func (s *search) slashRedirect(c *index.Capture) string {
	if c.URL == s.request.URL || !s.isGET() {
		return ""
	}
	return withSlash(s.request.URL, spellingOf(c.URL).isDirectory())
}

// withSlash returns url with or without a final slash on its path, or "" if it already is so.
func withSlash(url string, wanted bool) string {
	_, _, hasPath := address.SiteOf(url)
	if !hasPath || spellingOf(url).isDirectory() == wanted {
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
