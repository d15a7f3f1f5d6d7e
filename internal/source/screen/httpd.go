package screen

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// serverDirectives may stand in Apache's own configuration, but not in an .htaccess file.
var serverDirectives = setOf("<virtualhost documentroot serverroot servername listen includeoptional")

// withoutConditions replaces each section such as <IfModule> by its content.
func withoutConditions(directives []*directive) []*directive {
	var flat []*directive
	for _, d := range directives {
		if d.name == "<ifmodule" || d.name == "<ifversion" || d.name == "<ifdefine" {
			flat = append(flat, withoutConditions(d.children)...)
		} else {
			flat = append(flat, d)
		}
	}
	return flat
}

func isServerConfiguration(directives []*directive) bool {
	return slices.ContainsFunc(withoutConditions(directives), func(d *directive) bool { return serverDirectives[d.name] })
}

// readHTTPD reads Apache's own configuration.
func (r *rulesReader) readHTTPD(directives []*directive) {
	var shared, hosts []*directive
	for _, d := range withoutConditions(directives) {
		if d.name == "<virtualhost" {
			hosts = append(hosts, d)
		} else {
			shared = append(shared, d)
		}
	}
	if len(hosts) > maxServers {
		*r.Rules = *UnreadableRules()
		return
	}
	r.servers = append(r.servers, r.readVirtualHost(shared))
	for _, host := range hosts {
		r.servers = append(r.servers, r.readVirtualHost(slices.Concat(shared, withoutConditions(host.children))))
	}
}

// maxServers bounds the virtual hosts in one file, each of which reads the shared directives again.
const maxServers = 256

// A pathSection is a <Directory> or a <Location>.
type pathSection struct {
	*Rules
	order int // Sections apply in this order, and otherwise as they were written.
	// covers takes the path of a URL, and returns the length of the part that names the section's folder.
	covers func(asked string) (start int, ok bool)
}

func (r *rulesReader) readVirtualHost(directives []*directive) server {
	root := documentRoot(directives)
	var general []*directive
	var sections []pathSection
	for _, d := range directives {
		switch strings.TrimSuffix(d.name, "match") {
		case "<directory", "<location":
			sections = append(sections, r.readPathSection(d, root))
		case "<proxy": // It guards the proxy, and no file.
		default:
			general = append(general, d)
		}
	}
	slices.SortStableFunc(sections, func(a, b pathSection) int { return cmp.Compare(a.order, b.order) })
	outermost := r.readPart(general)
	return server{root: root, refuses: func(asked string) bool {
		dir, name := path.Split(asked)
		place := Place{dir: dir, root: len("/"), rules: []placedRules{{Rules: outermost}}}
		for _, section := range sections {
			if start, ok := section.covers(asked); ok {
				place.rules = append(place.rules, placedRules{Rules: section.Rules, start: start})
			}
		}
		return place.guards(name)
	}}
}

// readPart reads some directives as if they were an .htaccess file.
func (r *rulesReader) readPart(directives []*directive) *Rules {
	part := rulesReader{Rules: &Rules{}, variables: r.variables}
	part.read(directives, &part.access)
	r.Doubtful = r.Doubtful || part.Doubtful
	return part.Rules
}

// documentRoot returns the last DocumentRoot. Without one, it is the deepest <Directory> that is named like a root.
func documentRoot(directives []*directive) string {
	var named, likely string
	for _, d := range directives {
		dir := cleanServerPath(d.arg(0))
		switch name := path.Base(dir); {
		case d.name == "documentroot":
			named = dir
		case d.name == "<directory" && len(dir) > len(likely) && (rootFolders[name] || name == "www" || name == "html"):
			likely = dir
		}
	}
	return cmp.Or(named, likely)
}

func (r *rulesReader) readPathSection(d *directive, root string) pathSection {
	const afterDirectories, afterExpressions = 1 << 20, 1 << 21
	s := pathSection{Rules: r.readPart(d.children), order: afterExpressions}
	refuses := !s.access.admits() || len(s.sections)+len(s.forbidden)+len(s.rewrites) > 0
	isLocation := strings.HasPrefix(d.name, "<location")
	if isLocation {
		root = ""
	}
	if strings.HasSuffix(d.name, "match") || d.arg(0) == "~" {
		if !isLocation {
			s.order = afterDirectories
		}
		matches := r.sectionTest(d.arg(max(0, len(d.args)-1)), false, refuses)
		s.covers = func(asked string) (int, bool) {
			dir := root + path.Dir(asked)
			return len("/"), isLocation && matches(asked) || !isLocation && (matches(dir) || matches(dir+"/"))
		}
		return s
	}
	written := cleanServerPath(d.arg(0))
	if !isLocation {
		s.order = len(written)
	}
	s.covers = func(asked string) (int, bool) {
		// Every configuration closes the whole disk, and opens the document root in this file or another.
		if written == "" && !isLocation {
			return 0, false
		}
		if length, ok := matchFolders(written, root+asked); ok {
			return min(len(asked), max(length-len(root), 0)+len("/")), true
		}
		// A folder outside the document root may have been served through an Alias, or be named by a variable.
		liesOutside := !isLocation && (root == "" || !strings.HasPrefix(written, root+"/"))
		at := strings.Index(asked, "/"+path.Base(written)+"/")
		return at + len(path.Base(written)) + len("//"), refuses && liesOutside && at >= 0
	}
	return s
}

// sectionTest compiles the expression that chooses a section. In doubt, a refusal applies and a grant does not.
func (r *rulesReader) sectionTest(expression string, anyCase, refuses bool) func(string) bool {
	if refuses {
		return r.compile(expression, anyCase).matches
	}
	compiled, ok := compilePattern(expression, anyCase)
	return func(text string) bool { return ok && !compiled.widened && compiled.matches(text) }
}

// matchFolders reports whether a path starts with some names, which may have wildcards, and how long that start is.
func matchFolders(wildcard, whole string) (length int, ok bool) {
	steps := strings.Split(whole, "/")
	count := strings.Count(wildcard, "/") + 1
	if count > len(steps) {
		return 0, false
	}
	start := strings.Join(steps[:count], "/")
	matched, _ := path.Match(wildcard, start) // A broken wildcard is compared as it stands.
	return len(start), matched || wildcard == start
}
