package screen

import (
	"cmp"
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

// placedRules are an .htaccess file, and the length of its folder's path.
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

// With adds the rules of the folder's own .htaccess file.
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

// guards reports whether the .htaccess files refuse a file of this folder. It applies the rules in Apache's
// order: first those of each folder, and then those of the <Files> sections.
func (p Place) guards(name string) bool {
	if len(p.rules) == 0 {
		return false
	}
	whole := p.dir + name
	var merged access
	for _, rules := range p.rules {
		merged = merged.overriddenBy(rules.access)
	}
	for _, rules := range p.rules {
		asked := request{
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

// A request is an anonymous visitor's request for a file, as one .htaccess file sees it.
type request struct {
	relative string   // relative is the file's path from the folder of the .htaccess file.
	paths    []string // The URL had one of these paths.
}

// IsRulesName reports whether a file's name is that of Apache's rules for its folder.
func IsRulesName(name string) bool {
	return strings.EqualFold(name, RulesName)
}
