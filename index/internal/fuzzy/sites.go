package fuzzy

import (
	_ "embed" // for sites.txt
	"slices"
	"strings"

	"revenant/index/urlkey"
)

//go:embed sites.txt
var siteRulesText string

var siteRules = parseSiteRules(siteRulesText)

// A siteRule says which arguments matter for some paths of a domain.
type siteRule struct {
	domain, path string // as in a key
	keep         bool   // names are the only arguments that matter, and not those that do not
	names        []string
}

func parseSiteRules(text string) (rules []siteRule) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		if len(fields) < 4 || fields[2] != "keep" && fields[2] != "ignore" {
			panic("sites.txt has a line that is not a rule: " + line)
		}
		domain, _, _ := strings.Cut(urlkey.Key(fields[0]), ")")
		rules = append(rules, siteRule{domain: domain, path: fields[1], keep: fields[2] == "keep", names: fields[3:]})
	}
	return rules
}

// ruleFor returns the rule for the host and path of a key, or nil.
func ruleFor(location string) *siteRule {
	host, path, _ := strings.Cut(location, ")")
	for i, rule := range siteRules {
		subdomain, isUnder := strings.CutPrefix(host, rule.domain)
		if isUnder && (subdomain == "" || subdomain[0] == ',') && strings.HasPrefix(path, rule.path) {
			return &siteRules[i]
		}
	}
	return nil
}

func (r *siteRule) ignores(name string) bool {
	return name != "__wb_method" && slices.Contains(r.names, name) != r.keep
}
