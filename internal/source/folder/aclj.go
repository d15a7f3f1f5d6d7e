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
	exact bool // The key ended in ###, so the rule covers one URL alone.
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
	_, fields, _ := strings.Cut(line[end:], "{")
	if json.Unmarshal([]byte("{"+fields), &rule) != nil {
		return rule, false
	}
	rule.key, rule.exact = strings.CutSuffix(strings.ToLower(line[:end]), "###")
	rule.Access = strings.ToLower(strings.TrimSpace(rule.Access))
	if strings.Contains(rule.key, "://") && !strings.Contains(rule.key, ")/") {
		rule.key = urlkey.Key(rule.key) // pywb would ignore a URL here, but its author meant the rule to hold.
	}
	return rule, rule.key != "" && (rule.withholds() || strings.HasPrefix(rule.Access, "allow"))
}

func (r accessRule) withholds() bool { return r.Access == "block" || r.Access == "exclude" }

func (r accessRule) dated() bool {
	return len(r.Before)+len(r.After)+len(r.Newer)+len(r.Older) > 0
}

// describe names the rule in a message, before what is said about it.
func (r accessRule) describe(what string) string {
	return fmt.Sprintf("line %d (%s %s) %s", r.line, r.Access, r.key, what)
}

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

// A ruleFile is an .aclj file that has been read.
type ruleFile struct {
	rules         []accessRule
	unenforceable []string // unenforceable describes what no block can express. Any entry makes all that the file covers private.
}

// emitLooseRules yields the rules of an .aclj file that no collection has claimed, and reports whether the file is
// an .aclj file. The rules apply to all that is surveyed or, if only the file was named, to its folder.
func (s *surveyor) emitLooseRules(name string) bool {
	if !strings.EqualFold(path.Ext(name), ".aclj") {
		return false
	}
	covered := s.root
	if name == s.root {
		covered = path.Dir(name)
	}
	if s.ruleFiles[name] == nil {
		s.emitRulesAt(name, []string{s.tree.show(covered)})
	}
	return true
}

// emitRulesAt yields the rules in a file, or in a folder of .aclj files, that apply to the covered
// folders. A file that several collections share gives its blocks once.
func (s *surveyor) emitRulesAt(place string, covered []string) {
	files, err := s.ruleFilesAt(place)
	if err != nil {
		s.withhold(place, fmt.Sprintf("this folder of rules could not be read (%v)", err), covered)
	}
	blocked := map[string]bool{} // It has the keys of the blocking rules, each with ### if it is exact.
	for _, file := range files {
		if s.ruleFiles[file] == nil {
			s.ruleFiles[file] = s.readRules(file, blocked)
		}
	}
	for _, file := range files {
		read := s.ruleFiles[file]
		for _, reason := range read.unenforceable {
			s.withhold(file, reason, covered)
		}
		for _, rule := range read.rules {
			if find, ok := ruleFind(rule, blocked); ok {
				find.Path = s.tree.show(file)
				s.emit(find)
			}
		}
		read.rules = nil
	}
}

// ruleFilesAt returns the .aclj files in a folder, or the path itself if it is not a folder.
func (s *surveyor) ruleFilesAt(place string) ([]string, error) {
	if !s.tree.isDir(place) {
		return []string{place}, nil
	}
	var files []string
	for b, err := range s.tree.batches(place) {
		if err != nil {
			return files, err
		}
		for _, entry := range b.entries {
			if strings.EqualFold(path.Ext(entry.Name()), ".aclj") && !isAppleDouble(entry.Name()) {
				files = append(files, path.Join(place, entry.Name()))
			}
		}
	}
	return files, nil
}

// readRules reads an .aclj file, and adds the keys of its blocking rules to blocked.
func (s *surveyor) readRules(file string, blocked map[string]bool) *ruleFile {
	read := &ruleFile{}
	var r logReader
	var bad nameList
	r.readFile(s.tree, file, func(line string) bool {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			return true
		}
		rule, ok := parseRule(line)
		rule.line = r.line
		switch {
		case !ok:
			bad.add(fmt.Sprintf("line %d: %.80s", r.line, line))
			return true
		case !rule.withholds():
		case rule.key[0] == '*':
			read.unenforceable = append(read.unenforceable, rule.describe("covers every URL, so it cannot be made a block"))
			return true
		case rule.exact:
			blocked[rule.key+"###"] = true
		default:
			blocked[rule.key] = true
		}
		read.rules = append(read.rules, rule)
		return true
	})
	if bad.count > 0 {
		read.unenforceable = append(read.unenforceable, bad.describe("line", "could not be read as a rule"))
	}
	for _, problem := range r.problems {
		read.unenforceable = append(read.unenforceable, problem.Message)
	}
	return read
}

// ruleFind turns a rule into a Find, and reports whether there is anything to yield. Where a rule cannot
// be followed to the letter, more is withheld, never less.
func ruleFind(rule accessRule, blocked map[string]bool) (Find, bool) {
	find := Find{Kind: Rule}
	if !rule.withholds() {
		find.Message = rule.describe("is an exception to a wider rule, which cannot be honoured: what it allows stays withheld")
		find.Lost = true
		return find, isCovered(rule, blocked)
	}
	find.Block = rule.address()
	find.BlockExact = rule.exact
	if !rule.exact {
		find.BlockKey = rule.key
	}
	switch {
	case rule.User != "":
		const format = "is for the user %q alone, which cannot be honoured: it holds for everyone"
		find.Message = rule.describe(fmt.Sprintf(format, rule.User))
	case rule.dated():
		find.Message = rule.describe("is for certain dates alone, which cannot be honoured: it holds for all")
	}
	find.Lost = find.Message != ""
	return find, true
}

// isCovered reports whether a blocking rule covers the URLs of this rule.
func isCovered(rule accessRule, blocked map[string]bool) bool {
	for end := range len(rule.key) {
		if blocked[rule.key[:end+1]] {
			return true
		}
	}
	return rule.exact && blocked[rule.key+"###"]
}
