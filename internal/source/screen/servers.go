package screen

import (
	"path"
	"slices"
	"strings"
)

// A server is one virtual host in a configuration of nginx or Apache.
type server struct {
	root string // root is its document root on the old machine, or empty.
	// refuses takes the path of a URL.
	refuses func(asked string) bool
}

// serversRefuse reports whether a configuration refuses a request. It does not say which of its servers the site
// was. So those count whose document root is named like a folder above the file, or failing that all of them.
func serversRefuse(servers []server, asked request) bool {
	if len(servers) == 0 {
		return false
	}
	whole := "/" + asked.whole
	rootName := func(s server) string { return "/" + path.Base(s.root) + "/" }
	isNamed := func(s server) bool { return s.root != "" && strings.Contains(whole, rootName(s)) }
	anyNamed := slices.ContainsFunc(servers, isNamed)
	for _, s := range servers {
		paths := []string{asked.paths[0]}
		switch {
		case isNamed(s):
			_, below, _ := strings.Cut(whole, rootName(s))
			if len(below) < len(asked.paths[0]) { // The document root lies inside the site's folder.
				paths = append(paths, "/"+below)
			}
		case anyNamed && s.root != "":
			continue
		}
		if len(asked.relative) < len(asked.paths[0]) { // The configuration may lie in a document root of its own.
			paths = append(paths, "/"+asked.relative)
		}
		if slices.ContainsFunc(paths, s.refuses) {
			return true
		}
	}
	return false
}

// cleanServerPath spells a path of the old machine with slashes, and without a final one.
func cleanServerPath(written string) string {
	return strings.TrimRight(strings.ReplaceAll(written, `\`, "/"), "/")
}
