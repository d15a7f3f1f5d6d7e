package screen

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	iisStart = regexp.MustCompile(`(?is)^(?:<[?!].*)?<(?:configuration|system\.web|location\s+path)`)
	// iisGuard finds the settings by which a web.config can refuse a visitor.
	iisGuard = regexp.MustCompile(`(?i)<(?:authorization|security|httpHandlers|handlers|rewrite|deny)\b`)

	// IIS refuses these by default.
	iisSegments = setOf("bin app_browsers app_code app_data app_globalresources app_localresources app_webreferences")
	iisEndings  = setOf(`.asa .asax .ascx .browser .config .cs .cshtml .csproj .ldb .licx .master .mdf .resources .resx
		.sitemap .skin .vb .vbhtml .vbproj .webinfo`)
)

// An element is a part of a web.config. Its methods take names in any letter case.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []*element `xml:",any"`
}

func (e *element) is(name string) bool { return strings.EqualFold(e.XMLName.Local, name) }

func (e *element) text(name string) string {
	for _, a := range e.Attributes {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (e *element) keyword(name string) string { return strings.ToLower(e.text(name)) }

// lists reports whether an attribute's list, which is separated by commas, has any of the words.
func (e *element) lists(name string, words ...string) bool {
	for item := range strings.SplitSeq(e.keyword(name), ",") {
		if slices.Contains(words, strings.TrimSpace(item)) {
			return true
		}
	}
	return false
}

// find returns the elements at a path of names below this one.
func (e *element) find(names string) []*element {
	name, rest, deeper := strings.Cut(names, "/")
	var found []*element
	for _, child := range e.Children {
		switch {
		case !child.is(name):
		case deeper:
			found = append(found, child.find(rest)...)
		default:
			found = append(found, child)
		}
	}
	return found
}

// coversVisitor reports whether an authorization rule is about an anonymous visitor's GET.
func (e *element) coversVisitor() bool {
	return e.lists("users", "*", "?") && (e.text("verbs") == "" || e.lists("verbs", "get", "*"))
}

// isElsewhere reports whether a section's content lies in another file or is encrypted.
func (e *element) isElsewhere() bool {
	return e.text("configSource") != "" || e.text("configProtectionProvider") != ""
}

// These are the checks of IIS that a subfolder's settings can lift. A visitor must pass them all.
const (
	aspNetCheck = iota
	allowRuleCheck
	denyRuleCheck
	anonymousCheck
	addressCheck
	readCheck
	iisChecks
)

// An iisScope is what a web.config says of its folder, or of one <location> in it.
type iisScope struct {
	path     string // path is in lower case, and empty for the whole folder.
	checks   [iisChecks]answer
	refusals []func(file string) bool // These are never lifted. They take a path in lower case.
}

// parseIIS reads a web.config.
func parseIIS(text []byte) *Rules {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(text, []byte("?"))))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	var top element
	if err := decoder.Decode(&top); (err != nil || !top.is("configuration")) && iisGuard.Match(text) {
		return UnreadableRules()
	}
	r := rulesReader{Rules: &Rules{}}
	r.scopes = []iisScope{{refusals: []func(string) bool{isRefusedByIIS}}, r.readScope(&top)}
	for _, location := range top.find("location") {
		r.scopes = append(r.scopes, r.readScope(location))
	}
	slices.SortStableFunc(r.scopes, func(a, b iisScope) int { return cmp.Compare(len(a.path), len(b.path)) })
	return r.Rules
}

func isRefusedByIIS(file string) bool {
	return iisEndings[path.Ext(file)] || fileName{folder: path.Dir(file)}.liesIn(iisSegments)
}

func (r *rulesReader) readScope(e *element) iisScope {
	written := strings.TrimPrefix(strings.ReplaceAll(e.keyword("path"), `\`, "/"), "~")
	s := iisScope{path: path.Clean("/" + written)[1:]}
	for _, section := range e.find("system.web/authorization") {
		// The first rule that covers a visitor decides.
		if at := slices.IndexFunc(section.Children, (*element).coversVisitor); at >= 0 {
			s.checks[aspNetCheck] = answerOf(section.Children[at].is("allow"))
		}
	}
	for _, security := range e.find("system.webServer/security") {
		s.readSecurity(security)
	}
	s.readHandlers(append(e.find("system.web/httpHandlers"), e.find("system.webServer/handlers")...))
	for _, rule := range e.find("system.webServer/rewrite/rules/rule") {
		r.readIISRewrite(rule, &s)
	}
	const guards = `system.web/authorization system.webServer/security/authorization
		system.webServer/security/ipSecurity system.webServer/security/requestFiltering`
	for name := range strings.FieldsSeq(guards) {
		if slices.ContainsFunc(e.find(name), (*element).isElsewhere) {
			r.Doubtful = true
			s.refuse(func(string) bool { return true })
		}
	}
	return s
}

func (s *iisScope) refuse(covers func(file string) bool) { s.refusals = append(s.refusals, covers) }

func (s *iisScope) readSecurity(security *element) {
	for _, section := range security.find("authorization") {
		s.readAuthorization(section)
	}
	for _, anonymous := range security.find("authentication/anonymousAuthentication") {
		if enabled := anonymous.keyword("enabled"); enabled != "" {
			s.checks[anonymousCheck] = answerOf(enabled == "true")
		}
	}
	for _, addresses := range security.find("ipSecurity") {
		if unlisted := addresses.keyword("allowUnlisted"); unlisted != "" {
			s.checks[addressCheck] = answerOf(unlisted == "true")
		}
	}
	for _, tls := range security.find("access") {
		if tls.lists("sslFlags", "sslrequirecert") {
			s.refuse(func(string) bool { return true })
		}
	}
	for _, filter := range security.find("requestFiltering") {
		s.readFilter(filter)
	}
}

// readAuthorization reads the rules of IIS itself. A visitor needs a rule that allows it, and none that denies it.
func (s *iisScope) readAuthorization(section *element) {
	for _, rule := range section.Children {
		switch {
		case rule.is("clear"):
			s.checks[allowRuleCheck] = no
			s.checks[denyRuleCheck] = yes
		case !rule.coversVisitor():
		case rule.is("remove") && rule.lists("users", "*"):
			s.checks[allowRuleCheck] = no
		case rule.is("remove"):
			s.checks[denyRuleCheck] = yes
		case rule.keyword("accessType") == "allow":
			s.checks[allowRuleCheck] = yes
		default:
			s.checks[denyRuleCheck] = no
		}
	}
}

func (s *iisScope) readFilter(filter *element) {
	for _, hidden := range filter.find("hiddenSegments/add") {
		s.refuse(func(file string) bool { return strings.Contains("/"+file+"/", "/"+hidden.keyword("segment")+"/") })
	}
	for _, denied := range filter.find("denyUrlSequences/add") {
		s.refuse(func(file string) bool { return strings.Contains("/"+file, denied.keyword("sequence")) })
	}
	for _, endings := range filter.find("fileExtensions") {
		listed := map[string]answer{}
		for _, entry := range endings.find("add") {
			listed[entry.keyword("fileExtension")] = answerOf(entry.keyword("allowed") != "false")
		}
		unlisted := answerOf(endings.keyword("allowUnlisted") != "false")
		s.refuse(func(file string) bool { return cmp.Or(listed[path.Ext(file)], unlisted) == no })
	}
}

func (s *iisScope) readHandlers(sections []*element) {
	for _, section := range sections {
		if section.text("accessPolicy") != "" {
			s.checks[readCheck] = answerOf(section.lists("accessPolicy", "read"))
		}
		for _, handler := range section.find("add") {
			kind := handler.keyword("type")
			if !strings.Contains(kind, "httpforbiddenhandler") && !strings.Contains(kind, "httpnotfoundhandler") {
				continue
			}
			for wildcard := range strings.SplitSeq(handler.keyword("path"), ",") {
				covers := wildcardExpression("(^|/)", strings.TrimLeft(wildcard, " ~/"))
				s.refuse(regexp.MustCompile(covers).MatchString)
			}
		}
	}
}

// wildcardExpression translates a pattern in which * stands for any text, and which reaches to the end.
func wildcardExpression(start, wildcard string) string {
	return start + strings.ReplaceAll(regexp.QuoteMeta(wildcard), `\*`, ".*") + "$"
}

// iisVisitorInput is the input of a condition that picks out particular visitors or odd requests.
var iisVisitorInput = regexp.MustCompile(`^\{(?:http_user_agent|query_string|remote_addr)\}$`)

// readIISRewrite reads a rule of the URL Rewrite module. Its conditions are taken to hold, unless they are about
// robots, hotlinks or the like.
func (r *rulesReader) readIISRewrite(rule *element, s *iisScope) {
	isRefusal := func(action *element) bool {
		return action.keyword("type") == "abortrequest" || action.keyword("type") == "customresponse" && refusals[action.text("statusCode")]
	}
	sparesVisitor := func(condition *element) bool {
		input := condition.keyword("input")
		return input == "{http_referer}" || input == "{request_method}" || iisVisitorInput.MatchString(input) && condition.keyword("negate") != "true"
	}
	if rule.keyword("enabled") == "false" || !slices.ContainsFunc(rule.find("action"), isRefusal) {
		return
	}
	for _, conditions := range rule.find("conditions") {
		tests := conditions.find("add")
		others := slices.DeleteFunc(slices.Clone(tests), sparesVisitor)
		if len(others) < len(tests) && (len(others) == 0 || conditions.keyword("logicalGrouping") != "matchany") {
			return
		}
	}
	for _, match := range rule.find("match") {
		expression := match.text("url")
		if syntax := rule.keyword("patternSyntax"); syntax == "wildcard" || syntax == "exactmatch" {
			expression = wildcardExpression("^", expression)
		}
		if match.keyword("negate") != "true" {
			s.refuse(r.compile(expression, true).matches)
			continue
		}
		spared, ok := compilePattern(expression, true)
		s.refuse(func(file string) bool { return !ok || spared.widened || !spared.matches(file) })
	}
}

// iisGuards reports whether the web.config files refuse a file, which has its whole path.
func (p Place) iisGuards(whole string) bool {
	var checks [iisChecks]answer
	for _, rules := range p.rules {
		for _, scope := range rules.scopes {
			file := strings.ToLower(whole[rules.start:])
			if scope.path != "" && !strings.HasPrefix(file+"/", scope.path+"/") {
				continue
			}
			inScope := strings.TrimPrefix(file, scope.path+"/")
			for _, refuses := range scope.refusals {
				if refuses(file) || refuses(inScope) {
					return true
				}
			}
			for i, said := range scope.checks {
				checks[i] = cmp.Or(said, checks[i])
			}
		}
	}
	return slices.Contains(checks[:], no)
}
