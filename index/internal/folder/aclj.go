package folder

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"revenant/index/urlkey"
)

// An accessRule is a line of an .aclj file: a URL key or the start of one, a dash, and JSON.
type accessRule struct {
	key   string
	exact bool
	line  int

	Access string          `json:"access"`
	User   string          `json:"user"`
	Before json.RawMessage `json:"before"`
	After  json.RawMessage `json:"after"`
	Newer  json.RawMessage `json:"newer"`
	Older  json.RawMessage `json:"older"`
}

func parseRule(line string) (accessRule, bool) {
	var rule accessRule
	end := strings.IndexAny(line, " \t")
	if end < 0 {
		return rule, false
	}
	if _, fields, _ := strings.Cut(line[end:], "{"); json.Unmarshal([]byte("{"+fields), &rule) != nil {
		return rule, false
	}
	rule.key, rule.exact = strings.CutSuffix(strings.ToLower(line[:end]), "###")
	rule.Access = strings.ToLower(strings.TrimSpace(rule.Access))
	if strings.Contains(rule.key, "://") && !strings.Contains(rule.key, ")/") {
		rule.key = urlkey.Key(rule.key) // written by someone who meant it to hold
	}
	return rule, rule.key != "" && (rule.withholds() || strings.HasPrefix(rule.Access, "allow"))
}

func (r accessRule) withholds() bool { return r.Access == "block" || r.Access == "exclude" }

func (r accessRule) dated() bool { return len(r.Before)+len(r.After)+len(r.Newer)+len(r.Older) > 0 }

// address turns the rule's key back into a URL; "org,example," becomes http://*.example.org/.
func (r accessRule) address() string {
	labels, rest, _ := strings.Cut(r.key, ")")
	if strings.HasSuffix(labels, ",") {
		labels += "*"
	}
	labels, port, hasPort := strings.Cut(labels, ":")
	parts := strings.Split(labels, ",")
	slices.Reverse(parts)
	host := strings.Join(parts, ".")
	if hasPort {
		host += ":" + port
	}
	return "http://" + host + "/" + strings.TrimPrefix(rest, "/")
}

// looseRules yields the rules of an .aclj file that no collection has claimed.
func (s *surveyor) looseRules(name string) bool {
	if !strings.EqualFold(path.Ext(name), ".aclj") {
		return false
	}
	s.rulesAt(name)
	return true
}

// rulesAt yields the rules in a file, or in a folder of .aclj files. Each file is read once.
func (s *surveyor) rulesAt(place string) {
	files := []string{place}
	if s.tree.isDir(place) {
		files = nil
		for entry := range s.tree.entries(place) {
			if strings.EqualFold(path.Ext(entry.Name()), ".aclj") && !isAppleDouble(entry.Name()) {
				files = append(files, path.Join(place, entry.Name()))
			}
		}
	}
	rules := map[string][]accessRule{}
	blocked := map[string]bool{} // keys, with ### if exact
	for _, file := range files {
		if !s.ruleFiles[file] {
			s.ruleFiles[file] = true
			rules[file] = s.readRules(file, blocked)
		}
	}
	for _, file := range files {
		for _, rule := range rules[file] {
			if find, ok := judge(rule, blocked); ok {
				find.Path = s.tree.show(file)
				s.emit(find)
			}
		}
	}
}

func (s *surveyor) readRules(file string, blocked map[string]bool) []accessRule {
	var rules []accessRule
	var r logReader
	var bad tally
	r.readFile(s.tree, file, func(line string) bool {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			return true
		}
		rule, ok := parseRule(line)
		if !ok {
			bad.add(fmt.Sprintf("line %d: %.80s", r.line, line))
			return true
		}
		rule.line = r.line
		rules = append(rules, rule)
		if rule.withholds() && rule.exact {
			blocked[rule.key+"###"] = true
		} else if rule.withholds() {
			blocked[rule.key] = true
		}
		return true
	})
	if bad.count > 0 {
		s.unhonoured(file, bad.describe("line", "not in force, being no rule that can be read"))
	}
	for _, problem := range r.problems {
		s.unhonoured(file, problem.Message)
	}
	return rules
}

// judge says what becomes of a rule. Where it cannot be followed to the letter, more is
// withheld, never less.
func judge(rule accessRule, blocked map[string]bool) (Find, bool) {
	find := Find{Kind: Rule}
	fault := ""
	switch {
	case !rule.withholds():
		if !isCovered(rule, blocked) {
			return find, false
		}
		fault = "is an exception to a wider rule, which cannot be honoured: what it allows stays withheld"
	case rule.key[0] == '*':
		fault = "covers every URL, which cannot be honoured: block each site that it means"
	default:
		find.Block, find.BlockExact = rule.address(), rule.exact
		if !rule.exact {
			find.BlockKey = rule.key
		}
		if rule.User != "" {
			fault = fmt.Sprintf("is for the user %q alone, which cannot be honoured: it holds for everyone", rule.User)
		} else if rule.dated() {
			fault = "is for certain dates alone, which cannot be honoured: it holds for all"
		}
	}
	if fault != "" {
		find.Message, find.Lost = fmt.Sprintf("line %d (%s %s) %s", rule.line, rule.Access, rule.key, fault), true
	}
	return find, true
}

func isCovered(rule accessRule, blocked map[string]bool) bool {
	for end := range len(rule.key) {
		if blocked[rule.key[:end+1]] {
			return true
		}
	}
	return rule.exact && blocked[rule.key+"###"]
}
