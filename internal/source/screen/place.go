package screen

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"revenant/internal/privacy"
)

// A Place is a folder, with all that it inherits from those above it. Its methods return changed
// copies. The zero Place is the top of a file system.
type Place struct {
	dir    string         // dir is empty, or ends in a slash.
	root   int            // dir[:root] is the folder that the site's host stands for.
	reason privacy.Reason // reason is why the name of a folder on the way makes all beneath it private.
	rules  []placedRules  // The outermost come first.
}

// placedRules are a file of rules, and the length of its folder's path.
type placedRules struct {
	*Rules
	start int
}

// Pass returns the place of a subfolder on the way to a site. Unlike in Enter, its name makes nothing private.
func (p Place) Pass(name string) Place {
	p.dir += name + "/"
	return p
}

// Enter returns the place of a subfolder inside a site.
func (p Place) Enter(name string) Place {
	p.reason = cmp.Or(p.reason, FolderName(name))
	return p.Pass(name)
}

// AsRoot marks the place as the one from which the paths of URLs start.
func (p Place) AsRoot() Place {
	p.root = len(p.dir)
	return p
}

// With adds a file of rules that lies in the folder.
func (p Place) With(rules *Rules) Place {
	p.rules = append(slices.Clip(p.rules), placedRules{Rules: rules, start: len(p.dir)})
	return p
}

// File returns the reason for which a file in this place is private, whatever it holds.
func (p Place) File(name string) privacy.Reason {
	reason := cmp.Or(p.reason, nameReason(name))
	if reason == privacy.None && p.guards(name) {
		return privacy.Guarded
	}
	return reason
}

// guards reports whether the rules refuse a file of this folder. It applies those of .htaccess files in
// Apache's order: first those of each folder, and then those of the <Files> sections.
func (p Place) guards(name string) bool {
	if len(p.rules) == 0 {
		return false
	}
	whole := p.dir + name
	if p.iisGuards(whole) {
		return true
	}
	var merged access
	for _, rules := range p.rules {
		merged = merged.overriddenBy(rules.access)
	}
	for _, rules := range p.rules {
		asked := request{
			whole:    whole,
			relative: whole[rules.start:],
			paths:    []string{"/" + whole[p.root:]},
		}
		if rules.start < p.root {
			asked.paths = append(asked.paths, "/"+asked.relative)
		}
		if rules.forbids(asked) {
			return true
		}
		for _, section := range rules.sections {
			if section.covers(name) {
				merged = merged.overriddenBy(section.access)
			}
		}
	}
	return !merged.admits()
}

// A request is an anonymous visitor's request for a file, as one file of rules sees it.
type request struct {
	whole    string   // whole is the file's path from the top of the file system.
	relative string   // relative is the file's path from the folder of the rules.
	paths    []string // The URL had one of these paths.
}

// serverNames are the words by which a .conf file is known to be a web server's.
var serverNames = []string{"nginx", "apache", "httpd", "vhost"}

// IsRulesName reports whether a file's name is that of access rules, which ParseRules reads.
func IsRulesName(name string) bool {
	if strings.EqualFold(name, RulesName) || strings.EqualFold(name, "web.config") {
		return true
	}
	if !strings.EqualFold(path.Ext(name), ".conf") {
		return false
	}
	name = strings.ToLower(name)
	isDefault := name == "default.conf" || name == "000-default.conf" || name == "default-ssl.conf" || name == "site.conf"
	return isDefault || slices.ContainsFunc(serverNames, func(server string) bool { return strings.Contains(name, server) })
}
