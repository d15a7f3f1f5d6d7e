package screen

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// RulesName is the name of Apache's file of rules for a folder.
	RulesName = ".htaccess"
	// MaxRulesSize is the size of the largest such file that is read.
	MaxRulesSize = 4 << 20
)

// Rules are what a file of access rules says to an anonymous visitor, who has no password, comes from no
// particular address, and follows a link in an ordinary browser.
type Rules struct {
	// Doubtful is true if some rule was not understood, so that more may be guarded than was meant.
	Doubtful bool

	access    access
	sections  []filesSection
	forbidden []*pattern // The paths of URLs that match these are refused.
	rewrites  []rewriteRule

	scopes  []iisScope // These come from a web.config.
	servers []server   // These come from the configuration of nginx or Apache.
}

// A filesSection is the rules for the files whose names it covers.
type filesSection struct {
	covers func(name string) bool
	access access
}

// UnreadableRules stands for a file that cannot be read. It guards everything.
func UnreadableRules() *Rules {
	return &Rules{Doubtful: true, access: closed}
}

// ParseRules reads an .htaccess file, a web.config, or the configuration of nginx or Apache. It tells which by
// the content.
func ParseRules(content []byte) *Rules {
	text := bytes.TrimRight(asText(content), "\x00")
	if len(content) > MaxRulesSize || bytes.IndexByte(text, 0) >= 0 {
		return UnreadableRules()
	}
	if iisStart.Match(text) {
		return parseIIS(text)
	}
	lines := lineEnds.Replace(string(text))
	r := rulesReader{Rules: &Rules{}, variables: map[string][]*directive{}}
	if nginxLine.MatchString(lines) {
		blocks, wellFormed := parseNginx(lines)
		if !wellFormed || apacheLine.MatchString(lines) {
			return UnreadableRules()
		}
		r.readNginx(blocks, nginxAccess{})
		return r.Rules
	}
	directives, wellFormed := parseDirectives(lines)
	r.findVariables(directives)
	if isServerConfiguration(directives) {
		r.readHTTPD(directives)
	} else {
		r.read(directives, &r.access)
	}
	if !wellFormed && refusesAnywhere(directives) {
		return UnreadableRules() // There is no telling what the refusal was meant to cover.
	}
	return r.Rules
}

// refusesAnywhere reports whether any line, in whatever section, refuses anonymous visitors.
func refusesAnywhere(directives []*directive) bool {
	return slices.ContainsFunc(directives, func(d *directive) bool {
		deniesAll := d.name == "deny" && d.hasArg("all")
		requires := d.name == "require" && !d.hasArg("granted", "not")
		return deniesAll || requires || refusesAnywhere(d.children)
	})
}

// forbids reports whether a server's configuration, a Redirect, a variable or a RewriteRule refuses a request.
func (r *Rules) forbids(asked request) bool {
	if serversRefuse(r.servers, asked) {
		return true
	}
	for _, forbidden := range r.forbidden {
		if slices.ContainsFunc(asked.paths, forbidden.matches) {
			return true
		}
	}
	for _, rule := range r.rewrites {
		if rule.applies(asked) {
			return rule.forbids
		}
	}
	return false
}

// A rulesReader turns directives into Rules.
type rulesReader struct {
	*Rules
	variables  map[string][]*directive // These SetEnvIf lines set each variable.
	conditions []*directive            // These RewriteCond lines await their rule.
}

// findVariables records which SetEnvIf lines set each variable.
func (r *rulesReader) findVariables(directives []*directive) {
	for _, d := range directives {
		r.findVariables(d.children)
		if !strings.HasPrefix(d.name, "setenvif") || len(d.args) < 3 {
			continue
		}
		for _, setting := range d.args[2:] {
			name, _, _ := strings.Cut(strings.ToLower(setting), "=")
			r.variables[name] = append(r.variables[name], d)
		}
	}
}

// settersOf returns the lines that set a variable by testing one part of the request.
func (r *rulesReader) settersOf(variable, part string) []*directive {
	return slices.DeleteFunc(slices.Clone(r.variables[strings.ToLower(variable)]), func(d *directive) bool {
		return !strings.EqualFold(d.arg(0), part)
	})
}

// isSetByLinks reports whether a variable is set by the Referer header. Such a variable belongs to a rule
// against hotlinking, which a visitor passes.
func (r *rulesReader) isSetByLinks(variable string) bool {
	return len(r.settersOf(variable, "referer")) > 0
}

func (r *rulesReader) read(directives []*directive, into *access) {
	for _, d := range directives {
		switch d.name {
		case "order", "allow", "deny":
			r.readHosts(d, &into.hosts)
		case "require", "<requireall", "<requireany", "<requirenone":
			into.required = into.required.either(r.requirement(d))
		case "satisfy":
			into.satisfyAny = answerOf(d.hasArg("any"))
		case "sslrequire", "sslverifyclient":
			if !d.hasArg("none", "optional", "optional_no_ca") {
				into.required = no
			}
		case "rewritecond", "rewriterule":
			r.readRewrite(d)
		case "redirect", "redirectmatch":
			r.readRedirect(d)
		default:
			r.readSection(d, into)
		}
	}
}

func (r *rulesReader) readSection(d *directive, into *access) {
	switch d.name {
	case "<ifmodule", "<ifversion", "<ifdefine":
		// The server's version and modules are unknown, so every such section is taken to apply.
		r.read(d.children, into)
	case "<limit", "<limitexcept":
		if d.hasArg("get") == (d.name == "<limit") {
			r.read(d.children, into)
		}
	case "<files", "<filesmatch":
		r.readFiles(d)
	default:
		r.readCondition(d, into)
	}
}

// readHosts reads an Order, Allow or Deny line.
func (r *rulesReader) readHosts(d *directive, hosts *hostRules) {
	hosts.given = true
	everyone := d.hasArg("all", "0.0.0.0/0")
	variable, byVariable := strings.CutPrefix(strings.ToLower(d.arg(1)), "env=")
	variable, ifUnset := strings.CutPrefix(variable, "!")
	switch {
	case d.name == "order":
		hosts.allowFirst = !strings.HasPrefix(strings.ToLower(d.arg(0)), "deny")
	case d.name == "allow" && byVariable && ifUnset:
		isSetByURL := len(r.settersOf(variable, "request_uri"))+len(r.settersOf(variable, "host")) > 0
		hosts.allowsAll = hosts.allowsAll || !isSetByURL
	case d.name == "allow":
		hosts.allowsAll = hosts.allowsAll || everyone || byVariable && r.isSetByLinks(variable)
	case byVariable && ifUnset:
		hosts.deniesAll = hosts.deniesAll || !r.isSetByLinks(variable)
	case byVariable:
		hosts.conditional = true
		r.forbidByVariable(variable)
	default:
		hosts.deniesAll = hosts.deniesAll || everyone
	}
}

// forbidByVariable refuses the paths for which a variable is set.
func (r *rulesReader) forbidByVariable(variable string) {
	for _, setter := range r.settersOf(variable, "request_uri") {
		r.forbid(setter.arg(1), setter.name == "setenvifnocase")
	}
}

func (r *rulesReader) forbid(expression string, anyCase bool) {
	r.forbidden = append(r.forbidden, r.compile(expression, anyCase))
}

// compile compiles the pattern of a refusal. One that is not understood matches everything.
func (r *rulesReader) compile(expression string, anyCase bool) *pattern {
	compiled, ok := compilePattern(expression, anyCase)
	if !ok {
		r.Doubtful = true
		compiled, _ = compilePattern("", false)
	}
	return compiled
}

// requirement evaluates a Require line, or a section of them. A negative requirement turns away only
// particular visitors, so it says nothing about an anonymous one.
func (r *rulesReader) requirement(d *directive) answer {
	outcome := unsaid
	switch kind := strings.ToLower(d.arg(0)); {
	case d.name == "<requirenone":
	case d.name == "<requireall":
		for _, child := range d.children {
			outcome = outcome.both(r.requirement(child))
		}
	case d.name != "require":
		for _, child := range d.children {
			outcome = outcome.either(r.requirement(child))
		}
	case kind == "not" && strings.EqualFold(d.arg(1), "env"):
		r.forbidByVariable(d.arg(2))
	case kind == "not":
	case kind == "all":
		outcome = answerOf(d.hasArg("granted"))
	case kind == "method":
		outcome = answerOf(d.hasArg("get"))
	default:
		outcome = answerOf(kind == "env" && r.isSetByLinks(d.arg(1)))
	}
	return outcome
}

// readFiles reads a <Files> or <FilesMatch> section.
func (r *rulesReader) readFiles(d *directive) {
	var section filesSection
	r.read(d.children, &section.access)
	if section.access == (access{}) {
		return
	}
	refuses := !section.access.admits()
	expression := d.arg(0)
	if expression == "~" {
		expression = d.arg(1)
	}
	switch {
	case d.name == "<files" && d.arg(0) != "~":
		section.covers = wildcardTest(expression, refuses)
	case refuses:
		section.covers = r.compile(expression, false).matches
	default:
		compiled, ok := compilePattern(expression, false)
		if !ok || compiled.widened {
			return
		}
		section.covers = compiled.matches
	}
	r.sections = append(r.sections, section)
}

// wildcardTest returns the test of a <Files> section. A broken wildcard matches only for a refusal.
func wildcardTest(wildcard string, refuses bool) func(name string) bool {
	wildcard = strings.ReplaceAll(wildcard, "[!", "[^")
	return func(name string) bool {
		matched, err := path.Match(wildcard, name)
		if err != nil {
			return refuses
		}
		return matched
	}
}

var (
	// visitorTest is an expression that picks out particular visitors or odd requests.
	visitorTest = regexp.MustCompile(`(?i)^\s*(?:-R |%\{(?:HTTP_USER_AGENT|HTTP:User-Agent|QUERY_STRING|REMOTE_ADDR)\}` +
		`\s*(?:==|=~|-ipmatch|-strc?match|in\b))|REFERER|REQUEST_METHOD`)
	pathTest = regexp.MustCompile(`^\s*%\{REQUEST_URI\}\s*=~\s*(?:m#([^#]*)#|/([^/]*)/)(i?)\s*$`)
)

// readCondition reads an <If> section, or one that is not known. Only a refusal in it counts.
func (r *rulesReader) readCondition(d *directive, into *access) {
	expression := strings.Join(d.args, " ")
	if len(d.children) == 0 || visitorTest.MatchString(expression) {
		return
	}
	var inner access
	r.read(d.children, &inner)
	if inner.admits() {
		return
	}
	parts := pathTest.FindStringSubmatch(expression)
	if parts != nil {
		r.forbid(parts[1]+parts[2], parts[3] != "")
		return
	}
	r.Doubtful = true
	into.hosts = hostRules{given: true, allowFirst: true, deniesAll: true}
	into.satisfyAny = no
}

// refusals are the statuses with which a Redirect refuses a request.
var refusals = setOf("401 403 404 410 gone")

func (r *rulesReader) readRedirect(d *directive) {
	if !refusals[strings.ToLower(d.arg(0))] {
		return
	}
	expression := d.arg(1)
	if d.name == "redirect" {
		expression = "^" + regexp.QuoteMeta(strings.TrimSuffix(expression, "/")) + "(/|$)"
	}
	r.forbid(expression, false)
}
