package screen

import (
	"fmt"
	"regexp"
	"strings"
)

// A pattern is one of Apache's regular expressions. Go's regexp package has no lookaround, which the rules
// that come with common programs use, so each negative lookahead is compiled and tested separately.
type pattern struct {
	// marked has an empty group in the place of each negative lookahead.
	marked     *regexp.Regexp
	lookaheads map[int]*regexp.Regexp // The key is the number of the empty group.
	// others matches by the alternatives that have no negative lookahead.
	others *regexp.Regexp
	// widened is true if something was left out, so that the pattern may match more than Apache's.
	widened bool
}

const (
	noCharacter = `[^\x00-\x{10FFFF}]`
	// maxExpression is the longest line that Apache reads in an .htaccess file.
	maxExpression = 8 << 10
)

var (
	lookaround = regexp.MustCompile(`^\(\?<?[=!]`)
	// longRepeat is beyond Go's limit, and longer than any path.
	longRepeat = regexp.MustCompile(`\{\d{4,},?\d*\}`)
	possessive = regexp.MustCompile(`([^\\][*+?])\+`)
	spellings  = strings.NewReplacer(`\\`, `\\`, `(?>`, `(?:`, `\Z`, `$`, `\h`, `\s`, `\0`, `\x00`)
)

// compilePattern translates one of Apache's expressions into Go's syntax, and reports whether it could.
func compilePattern(expression string, anyCase bool) (*pattern, bool) {
	if len(expression) > maxExpression {
		return nil, false
	}
	expression = spellings.Replace(expression)
	expression = longRepeat.ReplaceAllString(expression, "{1000}")
	expression = possessive.ReplaceAllString(expression, "$1")
	flags := ""
	if anyCase || strings.HasPrefix(strings.TrimPrefix(expression, "^"), "(?i") {
		flags = "(?i)"
	}
	p := &pattern{lookaheads: map[int]*regexp.Regexp{}}
	marked, others, lookaheads := p.cutLookarounds(expression)
	var err error
	p.marked, err = regexp.Compile(flags + marked)
	if err != nil {
		return nil, false
	}
	for name, lookahead := range lookaheads {
		compiled, err := regexp.Compile(flags + "^(?:" + lookahead + ")")
		if err != nil {
			p.widened = true
			continue
		}
		p.lookaheads[p.marked.SubexpIndex(name)] = compiled
	}
	p.others, err = regexp.Compile(flags + others)
	return p, err == nil
}

// cutLookarounds takes the lookarounds out of an expression. It returns the sources of the fields marked and
// others, and the negative lookahead that each named group of marked stands for.
func (p *pattern) cutLookarounds(expression string) (marked, others string, lookaheads map[string]string) {
	lookaheads = map[string]string{}
	for expression != "" {
		length := tokenLength(expression)
		if !strings.HasPrefix(expression, "(?") || !lookaround.MatchString(expression) {
			marked += expression[:length]
			others += expression[:length]
			expression = expression[length:]
			continue
		}
		length = groupLength(expression)
		lookahead, isNegative := strings.CutPrefix(expression[:length], "(?!")
		expression = expression[length:]
		// After a repeat, or inside one, a lookahead is tried at more places than the one that is marked.
		mayMove := strings.ContainsAny(marked[max(0, len(marked)-1):], "*+?}") || strings.HasPrefix(expression, ".)")
		if !isNegative || mayMove {
			p.widened = true
			continue
		}
		name := fmt.Sprintf("lookahead%d", len(lookaheads))
		lookaheads[name] = strings.TrimSuffix(lookahead, ")")
		marked += "(?P<" + name + ">)"
		others += noCharacter
	}
	return marked, others, lookaheads
}

// tokenLength returns the length of the escape, class or byte with which an expression starts.
func tokenLength(expression string) int {
	switch expression[0] {
	case '\\':
		return min(2, len(expression))
	case '[':
		for end := 2; end < len(expression); end++ {
			if expression[end] == ']' && expression[end-1] != '\\' {
				return end + 1
			}
		}
	}
	return 1
}

// groupLength returns the length of the group with which an expression starts.
func groupLength(expression string) int {
	depth := 0
	for at := 0; at < len(expression); at += tokenLength(expression[at:]) {
		switch expression[at] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return at + 1
		}
	}
	return len(expression)
}

func (p *pattern) matches(text string) bool {
	if len(p.lookaheads) == 0 {
		return p.marked.MatchString(text)
	}
	for _, groups := range p.marked.FindAllStringSubmatchIndex(text, -1) {
		if !p.isRuledOut(text, groups) {
			return true
		}
	}
	return p.others.MatchString(text)
}

// isRuledOut reports whether a negative lookahead rejects the match that has these group positions.
func (p *pattern) isRuledOut(text string, groups []int) bool {
	for group, lookahead := range p.lookaheads {
		if group > 0 && groups[2*group] >= 0 && lookahead.MatchString(text[groups[2*group]:]) {
			return true
		}
	}
	return false
}
