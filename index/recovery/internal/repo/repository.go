// Package repo talks to web archives, politely: it lists their copies by CDX or TimeMap, fetches
// one unchanged, and tells an archived answer from the archive's own.
package repo

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"revenant/index/urlkey"
)

// A Repository is a web archive.
type Repository struct {
	Name    string // a short name, or else its address without a password
	TimeMap bool   // it lists one URL at a time
	Host    string

	address string // the base of the Internet Archive's routes, or a TimeMap prefix
	user    *url.Userinfo
}

var (
	public = map[string]string{
		"ia":         "https://web.archive.org",
		"archive-it": "https://wayback.archive-it.org/all/timemap/link/",
		"arquivo":    "https://arquivo.pt/wayback/timemap/link/",
		"loc":        "https://webarchive.loc.gov/all/timemap/link/",
		"vefsafn":    "https://wayback.vefsafn.is/wayback/timemap/link/",
	}
	closed = map[string]string{"g": "Google", "google": "Google", "y": "Yahoo", "yahoo": "Yahoo", "ls": "Live Search", "live": "Live Search"}
)

const choices = "use ia, archive-it, arquivo, loc, vefsafn, or the URL of a web archive"

// Parse reads a list of names and addresses, with commas between them.
func Parse(list string) ([]Repository, error) {
	var all []Repository
	for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		r, err := parse(text)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(other Repository) bool { return other.address == r.address }) {
			all = append(all, r)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("no repository is named: " + choices)
	}
	return all, nil
}

func parse(text string) (Repository, error) {
	name := strings.ToLower(text)
	if engine, found := closed[name]; found {
		return Repository{}, fmt.Errorf("%q was the cache of %s, which is closed: %s", text, engine, choices)
	}
	if address, found := public[name]; found {
		r, err := parse(address)
		r.Name = name
		return r, err
	}
	address, marked := strings.CutPrefix(text, "timemap:")
	u, err := url.Parse(urlkey.Normalize(address))
	if err != nil || !strings.ContainsAny(address, ".:") || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Repository{}, fmt.Errorf("%q is not a repository: %s", text, choices)
	}
	r := Repository{Host: u.Host, user: u.User, TimeMap: marked || strings.Contains(strings.ToLower(u.RequestURI()), "timemap")}
	u.User, u.Fragment = nil, ""
	r.address = strings.TrimRight(u.String(), "/")
	switch {
	case !r.TimeMap:
		r.address = strings.TrimSuffix(strings.TrimSuffix(r.address, "/cdx/search/cdx"), "/web")
	case u.RawQuery == "":
		r.address += "/"
	}
	r.Name = r.address
	return r, nil
}

// A Copy is a capture that a repository lists.
type Copy struct {
	Repository string // its name
	URL        string
	Time       time.Time
	Status     int    // 0 if the listing does not say
	MIME       string // empty if the listing does not say
	Digest     string
	Memento    string // its address, if that came from a TimeMap
}

// A Cause is why a repository gave no answer.
type Cause int

// The causes.
const (
	Absent  Cause = iota // it does not have the thing, or will never give it
	Refused              // a 401 or 403, which may be meant for us and not for the page
	Failed               // it may do better later
	Paused               // it was not asked
)

// A Fault is a repository's failure, after which a recovery goes on. Any other error ends it.
type Fault struct {
	Cause  Cause
	Detail string

	throttled  bool
	retryAfter time.Duration
}

func (f *Fault) Error() string { return f.Detail }

func fault(cause Cause, format string, args ...any) *Fault {
	return &Fault{Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// tidy returns a listed URL as a browser would ask for it: listings often add the default port.
func tidy(listed string) string {
	scheme, rest, _ := strings.Cut(urlkey.Normalize(listed), "://")
	host, path, _ := strings.Cut(rest, "/")
	port := ":80"
	if scheme == "https" {
		port = ":443"
	}
	path, _, _ = strings.Cut(path, "#")
	return urlkey.Escape(scheme + "://" + strings.TrimSuffix(host, port) + "/" + path)
}
