package screen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// nginxLine and apacheLine find a line that only that server's configuration can have.
	nginxLine  = regexp.MustCompile(`(?m)^[ \t]*(?:(?:http|events|server|location\s[^\n]*)\s*\{|(?:allow|deny)\s+\S+\s*;|auth_(?:basic|request)\s)`)
	apacheLine = regexp.MustCompile(`(?im)^[ \t]*(?:<\w|require\s|order\s|deny\s+from\s|rewriterule\s|redirect(?:match)?\s)`)
	nginxToken = regexp.MustCompile(`(?s)#[^\n]*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{};]|(?:\$\{\w*\}|\\.|[^\s{};])+`)

	// nginxVisitorTest is a condition that picks out particular visitors or odd requests, or looks for a file.
	nginxVisitorTest = regexp.MustCompile(`^\$(?:http_user_agent|query_string|args|remote_addr) (?:=|~)|` +
		`^\$(?:invalid_referer|http_referer|request_method|host|http_host|scheme)\b|^!-[fde] `)
	nginxPathTest = regexp.MustCompile(`^\$(?:uri|request_uri|document_uri|request_filename) ~(\*?) (.*)$`)

	// An included file is not read. These tell by its name whether it may refuse a visitor.
	guardingInclude = regexp.MustCompile(`auth|deny|allow|restrict|protect|whitelist|private|\bacl`)
	harmlessInclude = regexp.MustCompile(`mime|cgi|wsgi|php|proxy|ssl|header|cache|expire|gzip|cors`)
)

// parseNginx reads the syntax of nginx's configuration. It is well formed if every block and directive is closed.
func parseNginx(text string) (directives []*directive, wellFormed bool) {
	open := []*directive{{}}
	var words []string
	for _, token := range nginxToken.FindAllString(text, -1) {
		parent := open[len(open)-1]
		switch token[0] {
		case '#':
		case '"', '\'':
			words = append(words, strings.TrimSuffix(token[1:], token[:1]))
		case '}':
			if len(open) == 1 || len(words) > 0 {
				return nil, false
			}
			open = open[:len(open)-1]
		case ';', '{':
			if len(words) == 0 || len(open) > maxNesting {
				return nil, false
			}
			next := &directive{name: words[0], args: words[1:]}
			words = nil
			parent.children = append(parent.children, next)
			if token == "{" {
				open = append(open, next)
			}
		default:
			words = append(words, token)
		}
	}
	return open[0].children, len(open) == 1 && len(words) == 0
}

// An nginxBlock is a server or a location, with what it inherits.
type nginxBlock struct {
	nginxAccess
	stops     bool       // It answers every request with a refusal.
	forbidden []*pattern // It refuses the paths that match these.
	locations []*nginxBlock

	// These choose a location.
	modifier, prefix string
	matches          func(string) bool // nil unless it has a regular expression
}

// An nginxAccess is the part of a block that those inside it inherit.
type nginxAccess struct {
	root       string
	byAddress  answer
	logins     [3]answer // by password, by subrequest and by token
	satisfyAny bool
	closed     bool // There is a check that no visitor passes, or one that is not understood.
}

var nginxLogins = []string{"auth_basic", "auth_request", "auth_jwt"}

func (a nginxAccess) admits() bool {
	if a.satisfyAny && a.byAddress == yes {
		return !a.closed
	}
	return !a.closed && a.byAddress != no && !slices.Contains(a.logins[:], no)
}

// readNginx reads a whole configuration, or a part that is meant for the inside of a server.
func (r *rulesReader) readNginx(directives []*directive, inherited nginxAccess) {
	block := r.readNginxBlock(directives, inherited, false)
	hasServers := false
	for _, d := range directives {
		if d.name == "http" || d.name == "server" && len(d.args) == 0 {
			hasServers = true
			r.readNginx(d.children, block.nginxAccess)
		}
	}
	// A server without files that turns every request away is there for unknown hosts, or for plain HTTP.
	isCatchAll := block.stops && block.root == ""
	if !hasServers && !isCatchAll {
		r.servers = append(r.servers, server{root: block.root, refuses: block.refuses})
	}
}

func (r *rulesReader) readNginxBlock(directives []*directive, inherited nginxAccess, isLocation bool) *nginxBlock {
	b := &nginxBlock{nginxAccess: inherited}
	if slices.ContainsFunc(directives, func(d *directive) bool { return d.name == "allow" || d.name == "deny" }) {
		b.byAddress = unsaid
	}
	for _, d := range directives {
		r.readNginxDirective(d, b, isLocation)
	}
	for _, d := range directives {
		if d.name == "location" && len(d.args) > 0 {
			b.locations = append(b.locations, r.readLocation(d, b.nginxAccess))
		}
	}
	return b
}

func (r *rulesReader) readNginxDirective(d *directive, b *nginxBlock, isLocation bool) {
	switch d.name {
	case "root":
		b.root = cleanServerPath(d.arg(0))
	case "allow", "deny":
		if d.hasArg("all", "0.0.0.0/0") {
			b.byAddress = cmp.Or(b.byAddress, answerOf(d.name == "allow"))
		}
	case "auth_basic", "auth_request", "auth_jwt":
		b.logins[slices.Index(nginxLogins, d.name)] = answerOf(d.arg(0) == "off")
	case "satisfy":
		b.satisfyAny = d.arg(0) == "any"
	case "internal", "secure_link", "secure_link_secret":
		b.closed = true
	case "ssl_verify_client":
		b.closed = b.closed || d.arg(0) == "on"
	case "return":
		b.stops = b.stops || refusals[d.arg(0)] || d.arg(0) == "444"
	case "limit_except":
		b.closed = b.closed || !d.hasArg("get") && !r.readNginxBlock(d.children, nginxAccess{}, true).admits()
	case "if":
		r.readNginxCondition(d, b)
	case "include":
		name := strings.ToLower(d.arg(0))
		if guardingInclude.MatchString(name) || isLocation && !harmlessInclude.MatchString(name) {
			r.closeInDoubt(b)
		}
	default:
		if strings.HasPrefix(d.name, "access_by_") || strings.HasPrefix(d.name, "auth_") && !strings.HasPrefix(d.name, "auth_basic_") &&
			!strings.HasPrefix(d.name, "auth_request_") && d.name != "auth_delay" {
			r.closeInDoubt(b)
		}
	}
}

func (r *rulesReader) closeInDoubt(b *nginxBlock) {
	r.Doubtful = true
	b.closed = true
}

// readNginxCondition reads an "if". Only a refusal in it counts.
func (r *rulesReader) readNginxCondition(d *directive, b *nginxBlock) {
	condition := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(strings.Join(d.args, " "), "("), ")"))
	if !r.readNginxBlock(d.children, nginxAccess{}, false).stops || nginxVisitorTest.MatchString(condition) {
		return
	}
	if parts := nginxPathTest.FindStringSubmatch(condition); parts != nil {
		b.forbidden = append(b.forbidden, r.compile(parts[2], parts[1] != ""))
		return
	}
	r.closeInDoubt(b)
}

var locationModifier = regexp.MustCompile(`^(=|\^~|~\*?)? ?(.*)$`)

func (r *rulesReader) readLocation(d *directive, inherited nginxAccess) *nginxBlock {
	b := r.readNginxBlock(d.children, inherited, true)
	if parts := locationModifier.FindStringSubmatch(strings.Join(d.args, " ")); parts != nil {
		b.modifier = parts[1]
		b.prefix = parts[2]
	}
	if strings.HasPrefix(b.modifier, "~") {
		b.matches = r.sectionTest(b.prefix, b.modifier == "~*", b.stops || !b.admits())
	}
	return b
}

// refuses reports whether a server refuses the path of a URL.
func (b *nginxBlock) refuses(asked string) bool {
	chosen, _ := b.locate(asked)
	return b.turnsAway(asked) || chosen.turnsAway(asked) || !chosen.admits()
}

func (b *nginxBlock) turnsAway(asked string) bool {
	return b.stops || slices.ContainsFunc(b.forbidden, func(p *pattern) bool { return p.matches(asked) })
}

// locate chooses a location as nginx does: an exact one, else the first regular expression that matches, else the
// longest prefix. The choice is final if no regular expression of an outer block can overrule it.
func (b *nginxBlock) locate(asked string) (chosen *nginxBlock, final bool) {
	var longest *nginxBlock
	for _, l := range b.locations {
		switch {
		case l.modifier == "=" && l.prefix == asked:
			return l, true
		case l.modifier == "=" || l.matches != nil || !strings.HasPrefix(asked, l.prefix):
		case longest == nil || len(l.prefix) > len(longest.prefix):
			longest = l
		}
	}
	chosen = b
	if longest != nil {
		chosen, final = longest.locate(asked)
		if final || longest.modifier == "^~" {
			return chosen, final
		}
	}
	for _, l := range b.locations {
		if l.matches != nil && l.matches(asked) {
			chosen, _ = l.locate(asked)
			return chosen, true
		}
	}
	return chosen, false
}
