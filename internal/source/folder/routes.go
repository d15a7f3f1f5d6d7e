package folder

import (
	"path"
	"slices"

	"revenant/internal/source/screen"
)

// A route is a path by which a folder is reached, with the access rules along it. A folder that is reached
// through a symbolic link has two routes, and its files are private if either makes them so.
type route struct {
	dir   string // dir is the path from the site's folder.
	place screen.Place
}

func (r route) enter(name string) route {
	return route{dir: path.Join(r.dir, name), place: r.place.Enter(name)}
}

func enterAll(routes []route, name string) []route {
	entered := make([]route, len(routes))
	for i, r := range routes {
		entered[i] = r.enter(name)
	}
	return entered
}

// routeTo returns the route to a folder in the site, with the rules of every folder above it but
// without its own.
func (w *walker) routeTo(dir string) route {
	site := w.site
	var r route
	for _, step := range slices.Backward(slices.Collect(selfAndParents(dir))) {
		switch {
		case step == ".":
		case step != site.dir && isWithin(step, site.dir):
			r = r.enter(path.Base(step))
		default:
			r.place = r.place.Pass(path.Base(step))
		}
		if step == site.top {
			r.place = r.place.AsRoot()
		}
		r = w.withServerSettings(step, r)
		if step != dir {
			r = w.withRulesOf(step, r)
		}
	}
	return r
}

// withRulesOf adds the rules of a folder that the walk is not listing.
func (w *walker) withRulesOf(dir string, r route) route {
	for _, own := range usualRulesNames {
		name := path.Join(dir, own)
		if _, exists := w.site.tree.kindOf(name); exists {
			r.place = r.place.With(w.readRules(name))
		}
	}
	return r
}

// withRules adds the rules that were found in the listing of a folder.
func (w *walker) withRules(namer *urlNamer, routes []route) []route {
	for _, own := range namer.rules {
		rules := w.readRules(path.Join(namer.dir, own))
		routes = slices.Clone(routes)
		for i := range routes {
			routes[i].place = routes[i].place.With(rules)
		}
	}
	return routes
}

// readRules reads a file of access rules. Those that links lead back to are read only once.
func (w *walker) readRules(name string) *screen.Rules {
	if w.rules[name] != nil {
		return w.rules[name]
	}
	rules := screen.UnreadableRules()
	content, err := w.site.tree.readRegular(name, screen.MaxRulesSize+1)
	if err == nil {
		rules = screen.ParseRules(content)
	}
	if rules.Doubtful {
		w.doubtful.add(w.site.tree.show(name))
	}
	if len(w.rules) < maxCachedRules || rules.Doubtful {
		w.rules[name] = rules
	}
	return rules
}

const maxCachedRules = 256

// A routedFile is a file's name in a folder that a route leads to.
type routedFile struct {
	route
	name string
}

func routedFiles(routes []route, name string) []routedFile {
	all := make([]routedFile, len(routes))
	for i, r := range routes {
		all[i] = routedFile{route: r, name: name}
	}
	return all
}

// routeToTarget returns the file that a symbolic link leads to, in its own place.
func (w *walker) routeToTarget(target string) routedFile {
	dir := path.Dir(target)
	return routedFile{route: w.withRulesOf(dir, w.routeTo(dir)), name: path.Base(target)}
}
