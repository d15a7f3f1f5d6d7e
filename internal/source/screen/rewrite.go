package screen

import (
	"slices"
	"strings"
)

// A rewriteRule is a RewriteRule that refuses a request, or that spares it the rules that follow.
type rewriteRule struct {
	pattern    *pattern
	negated    bool
	conditions []condition
	forbids    bool
}

// A condition is a RewriteCond, as it turns out for an anonymous visitor's request.
type condition struct {
	holds  func(request) bool
	orNext bool
}

// applies reports whether a request meets the rule's conditions and matches its pattern.
func (r rewriteRule) applies(asked request) bool {
	met := false
	for i, c := range r.conditions {
		met = met || c.holds(asked)
		if c.orNext && i < len(r.conditions)-1 {
			continue
		}
		if !met {
			return false
		}
		met = false
	}
	return r.pattern.matches(asked.relative) != r.negated
}

// refusalFlags are the flags with which a RewriteRule refuses a request.
var refusalFlags = strings.Fields("f forbidden g gone r=401 r=403 r=404")

func flagsOf(arg string) map[string]bool {
	return setOf(strings.ReplaceAll(strings.Trim(strings.ToLower(arg), "[]"), ",", " "))
}

// readRewrite reads a RewriteCond or a RewriteRule. It keeps only the rules that refuse a request, or that end
// the rewriting without a change.
func (r *rulesReader) readRewrite(d *directive) {
	if d.name == "rewritecond" {
		r.conditions = append(r.conditions, d)
		return
	}
	conditions := r.conditions
	r.conditions = nil
	flags := flagsOf(strings.Join(d.args[min(2, len(d.args)):], ","))
	var rule rewriteRule
	rule.forbids = slices.ContainsFunc(refusalFlags, func(flag string) bool { return flags[flag] })
	spares := d.arg(1) == "-" && (flags["l"] || flags["last"] || flags["end"])
	if !rule.forbids && !spares {
		return
	}
	for _, c := range conditions {
		rule.conditions = append(rule.conditions, conditionOf(c, rule.forbids))
	}
	expression, negated := strings.CutPrefix(d.arg(0), "!")
	compiled, ok := compilePattern(expression, flags["nc"] || flags["nocase"])
	// A pattern that matches too much may be used only where that refuses more, and not less.
	switch {
	case ok && (!compiled.widened || rule.forbids != negated):
		rule.pattern = compiled
		rule.negated = negated
	case rule.forbids:
		r.Doubtful = r.Doubtful || len(conditions) == 0
		rule.pattern, _ = compilePattern("", false)
	default:
		return
	}
	r.rewrites = append(r.rewrites, rule)
}

// credentials are the variables that identify a visitor. An anonymous visitor has no value in them that a rule
// could name.
var credentials = setOf(`%{remote_addr} %{remote_host} %{remote_user} %{la-u:remote_user}
	%{http_cookie} %{http:cookie} %{http:authorization}`)

// conditionOf evaluates a RewriteCond for an anonymous visitor. A condition on robots, referrers or queries
// never causes that visitor to be refused. ofRefusal says whether the condition belongs to a rule that
// refuses.
func conditionOf(d *directive, ofRefusal bool) condition {
	flags := flagsOf(d.arg(2))
	variable := strings.ToLower(d.arg(0))
	test, negated := strings.CutPrefix(d.arg(1), "!")
	c := condition{orNext: flags["or"] || flags["ornext"]}
	holds := false
	switch {
	case credentials[variable]:
		holds = negated != (test == "^$")
	case test == "-f" || test == "-d":
		holds = strings.HasSuffix(variable, "_filename}") && negated != (test == "-f")
	case variable == "%{http_referer}":
		holds = !ofRefusal
	case variable == "%{request_uri}":
		compiled, ok := compilePattern(test, flags["nc"] || flags["nocase"])
		if ok {
			c.holds = func(asked request) bool { return slices.ContainsFunc(asked.paths, compiled.matches) != negated }
			return c
		}
	}
	c.holds = func(request) bool { return holds }
	return c
}
